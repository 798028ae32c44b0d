"""One case for each content, so that one job covers them all."""

from datetime import UTC, datetime

import pyarrow as pa
import pytest

from vcd.pipeline.history import with_history
from vcd.pipeline.run import begin
from vcd.progress import silent
from vcd.settings import Settings
from vcd.storage import schemas
from vcd.storage.folder import Folder
from vcd.storage.output import write_rows

FIRST, SECOND = (datetime(2026, 1, day, tzinfo=UTC) for day in (1, 2))


def match(video, start=10.0, **more):
    times = {"query_start": 0.0, "query_end": 5.0, "video_start": start, "video_end": start + 5}
    return {"query": "q", "query_id": "Q", "video": video, **times, **more}


#: The history, today's matches, and then each row's video, `first_seen` and `gone_since`.
CASES = {
    "a second file with the same bytes is news": (
        [match("b")],
        [match("a"), match("b")],
        [("a", "now", None), ("b", FIRST, None)],
    ),
    "an upload after a takedown is news, and the evidence stays": (
        [match("a", gone_since=SECOND)],
        [match("b")],
        [("a", FIRST, SECOND), ("b", "now", None)],
    ),
    "a file that comes back is no news": (
        [match("a", gone_since=SECOND)],
        [match("a")],
        [("a", FIRST, None)],
    ),
    "of two new paths, one is the move": (
        [match("a")],
        [match("b"), match("c")],
        [("b", FIRST, None), ("c", "now", None)],
    ),
    "a match of format 1 is of the largest programme": (
        [match("a")],
        [match("a", video_programme=n, video_is_largest=n == 7) for n in (3, 7)],
        [("a", "now", None), ("a", FIRST, None)],
    ),
    "ends may shift, but another airing is news": (
        [match("a")],
        [match("a", 10.2), match("a", 15.2)],
        [("a", FIRST, None), ("a", "now", None)],
    ),
    "a deleted file is gone": ([match("a")], [], [("a", FIRST, "now")]),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory, spark):
    out = Folder(str(tmp_path_factory.mktemp("out")))
    earlier, current = (
        [row | {"video_id": name} for name, case in CASES.items() for row in case[n]]
        for n in (0, 1)
    )
    with begin([], out, out, Settings(), silent) as run:
        write_rows(out, "history", [row | {"first_seen": FIRST} for row in earlier])
        flags = [(f"{side}_is_largest", pa.bool_()) for side in ("query", "video")]
        table = run.cluster.scratch(pa.schema([*schemas.MATCHES, *flags]))
        table.append(pa.Table.from_pylist(current, table.schema))
        rows = with_history(run, run.cluster.read(table).drop("first_seen", "rank"))
        rows = rows.orderBy("video", "video_start", "video_programme").toArrow().to_pylist()
    return [{k: "now" if v == run.started else v for k, v in row.items()} for row in rows]


@pytest.mark.parametrize("case", CASES)
def test_history(outcomes, case):
    own = [row for row in outcomes if row["video_id"] == case]
    assert [(row["video"], row["first_seen"], row["gone_since"]) for row in own] == CASES[case][2]
