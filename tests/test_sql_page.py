"""Every query of docs/sql.md, in both engines."""

import re
from datetime import timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from tests.made_up_scan import TODAY, file, match, write_scan, write_table

PAGE = (Path(__file__).parents[1] / "docs/sql.md").read_text()
QUERIES = dict(re.findall(r"^## (.*?)\n.*?```sql\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
ANSWERS = {
    "Airings of each advert": [("a", 2, 2, 0, 1), ("b", 0, 1, 1, 1)],
    "Airings that were not as booked": [
        ("tv", "a", "whole", None, False),
        *(("tv", "a", status, None, True) for status in ("cut short", "silent", "unclear")),
        *(("tv", "b", status, None, True) for status in ("altered", "missed", "not recorded")),
    ],
    "Open claims": [("film", "up1", 70, 2)],
    "New matches since the last run": [("film", "up1", 0, 0.9)],
    "The most copied seconds of a work": [
        *[("a", 0, 8, 1), ("a", 8, 14, 1), ("a", 14, 15, 1), ("b", 0, 8, 1), ("b", 8, 12, 1)],
        *[("film", 20, 40, 2), ("film", 50, 80, 2), ("film", 0, 20, 1)],
    ],
    "Uploads that are mostly copied": [("up1", 0.7), ("tv", 0.52)],
    "Files that need attention": [
        ("broken", "archive", "failed", "why"),
        ("black", "query", "skipped", "why"),
    ],
    "Spare copies": [("up2", "up1", 1, 5)],
}


def airing(advert, start, seconds, **more):
    facts = {"query_seconds": 15.0, "query_covered": seconds / 15, "best": True}
    return match(advert, "tv", (0, seconds), (start, start + seconds), **facts | more)


@pytest.fixture(scope="module")
def engines(tmp_path_factory, spark):
    part = {"query_covered": 0.4, "best": True}
    matches = [
        *(airing("a", 0, 15), airing("b", 0, 12, best=False), airing("a", 15, 15, sound="silent")),
        airing("a", 40, 13.5),
        *(airing("a", 70, 8, tied_with="b"), airing("b", 70, 8, tied_with="a")),
        match("film", "up1", (0, 40), (0, 40), first_seen=TODAY, **part),
        match("film", "up1", (50, 90), (30, 70), **part),
        match("film", "up2", (20, 80), (0, 60), first_seen=TODAY, verdict="licensed", **part),
        match("film", "up3", (0, 99), (0, 99), verdict="not a copy", best=False),
    ]
    files = [
        file("broken", status="failed", reason="why", seconds=None),
        file("black", "query", status="skipped", reason="why"),
        file("notes", status="skipped", reason="why", seconds=None),
    ]
    members = [
        {"video": video, "keep": video == "up1", "kept_as": "up1", "covered": 1, "bytes": 5}
        for video in ("up1", "up2")
    ]
    out = write_scan(tmp_path_factory.mktemp("out"), matches, files, members)
    log = [("a", status) for status in ("whole", "whole", "cut short", "silent", "unclear")]
    log += [("b", status) for status in ("altered", "missed", "not recorded")]
    rows = [
        {"channel": "tv", "query": advert, "status": status, "booked_at": TODAY + timedelta(n)}
        for n, (advert, status) in enumerate(log)
    ]
    rows[0] |= {"aired_at": TODAY, "booked_at": None}
    write_table(Path(out), "airings", rows)
    copied = {"query": "film", "seconds": 70, "pieces": 2}
    claims = [copied | {"video": "up1"}, copied | {"video": "up2", "verdict": "licensed"}]
    write_table(Path(out), "claims", claims)
    session, duck = spark, duckdb.connect()
    for table in ("claims", "airings", "matches", "files", "runs", "groups"):
        session.read.parquet(f"{out}/{table}").createOrReplaceTempView(table)
        duck.sql(f"create view {table} as select * from '{out}/{table}/*.parquet'")
    return {
        "spark": lambda query: [tuple(row) for row in session.sql(query).collect()],
        "duckdb": lambda query: [
            tuple(row.values()) for row in pa.table(duck.sql(query)).to_pylist()
        ],
    }


@pytest.mark.parametrize("engine", ["spark", "duckdb"])
@pytest.mark.parametrize("title", sorted(QUERIES.keys() | ANSWERS.keys()))
def test_query(engines, engine, title):
    assert engines[engine](QUERIES[title]) == ANSWERS[title]
