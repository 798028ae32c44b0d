"""Result tables with chosen rows, for the commands that only read them."""

import hashlib
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq

from vcd.match import TIMES, Match, programme_id
from vcd.results.verdicts import Verdicts
from vcd.storage import schemas

YESTERDAY, TODAY = datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 3, 2, tzinfo=UTC)


def match(query, video, in_query=(0, 10), in_video=(20, 30), **more):
    row = {"score": 0.9, "speed": 1.0, "still": False, "first_seen": YESTERDAY}
    for side, path, (start, end) in (("query", query, in_query), ("video", video, in_video)):
        row |= {side: path, f"{side}_start": start, f"{side}_end": end, f"{side}_seconds": 100.0}
        row[f"{side}_id"] = hashlib.sha256(path.encode()).hexdigest()[:32]
    return row | more


def file(path, role="archive", **more):
    return {"path": path, "role": role, "status": "ok", "seconds": 100.0} | more


def write_scan(out, matches, files=(), groups=()):
    named = {m[s]: role for m in matches for s, role in (("query", "query"), ("video", "archive"))}
    files = [*(file(path, role) for path, role in named.items()), *files]
    runs = [{"started": day, "finished": day, "status": "ok"} for day in (YESTERDAY, TODAY)]
    tables = {"groups": pa.Table.from_pylist(groups, schemas.GROUPS)} if groups else {}
    for name, rows in (("matches", matches), ("files", files), ("runs", runs)):
        schema = getattr(schemas, name.upper())
        table = pa.Table.from_pylist(rows, schema)
        for extra in {column for row in rows for column in row} - set(schema.names):
            table = table.append_column(extra, pa.array([row.get(extra) for row in rows]))
        tables[name] = table
    for name, table in tables.items():
        (out / name).mkdir(parents=True, exist_ok=True)
        pq.write_table(table, out / name / f"{name}.parquet")
    return str(out)


def verdict_for(judged, row):
    match = Match(*(row[name] for name in TIMES), row["score"])
    return Verdicts(judged).on(programme_id(row, "query"), programme_id(row, "video"), match)


def write_table(out, name, rows):
    """Adds a table to a scan, or replaces one."""
    (out / name).mkdir(parents=True, exist_ok=True)
    table = pa.Table.from_pylist(rows, getattr(schemas, name.upper()))
    pq.write_table(table, out / name / f"{name}.parquet")
