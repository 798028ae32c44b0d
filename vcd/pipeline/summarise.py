"""Reading a run's `Summary` off its tables, a row group at a time."""

from collections import Counter
from datetime import datetime
from heapq import nlargest
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vcd.results.verdicts import REJECTED
from vcd.results.wall_clock import is_broadcast
from vcd.storage.schemas import Row
from vcd.storage.table import Table

_BEST, _LEADING, _PROBLEMS = 20, 10, 10  # rows in a summary


def of_files(files: Table) -> dict[str, Any]:
    statuses: Counter[str] = Counter()
    problems: list[Row] = []
    for rows in files.select("path", "status", "reason", "seconds").groups():
        statuses.update(rows["status"].to_pylist())
        # Sidecars need no attention, but a query that is a video and was skipped does.
        matters = pc.or_(pc.not_equal(rows["status"], "skipped"), rows["seconds"].is_valid())
        problems += rows.filter(pc.and_(matters, rows["reason"].is_valid())).to_pylist()
        problems = sorted(problems, key=lambda row: row["status"] != "failed")[:_PROBLEMS]
    return {
        "read": statuses["ok"] + statuses["partial"],
        **{status: statuses[status] for status in ("partial", "failed", "skipped")},
        "problems": [(row["path"], row["reason"]) for row in problems],
    }


def of_matches(matches: Table, started: datetime) -> dict[str, Any]:
    count, new, best = 0, 0, matches.schema.empty_table()
    for rows in matches.groups():
        count += len(rows)
        new += pc.sum(pc.equal(rows["first_seen"], started)).as_py()
        shown = rows.filter(pc.not_equal(rows["verdict"].fill_null(""), REJECTED))
        best = _best_of(pa.concat_tables([best, _best_of(shown)]))
    return {"matches": count, "new_matches": new, "best": best.to_pylist()}


def of_claims(claims: Table) -> dict[str, Any]:
    count, largest = 0, claims.schema.empty_table()
    for rows in claims.groups():
        rows = rows.filter(pc.not_equal(rows["verdict"].fill_null(""), REJECTED))
        count += len(rows)
        largest = pa.concat_tables([largest, rows]).sort_by([("seconds", "descending")])[:_LEADING]
    return {"claims": count, "largest_claims": largest.to_pylist()}


def of_airings(airings: Table) -> dict[str, Any]:
    statuses: Counter[str] = Counter()
    notable: list[Row] = []
    for rows in map(pa.Table.to_pylist, airings.groups()):
        statuses.update(row["status"] for row in rows)
        notable = nlargest(_BEST, [*notable, *filter(is_broadcast, rows)], _notability)
    return {"airings": dict(statuses), "notable_airings": sorted(notable, key=_due)}


def of_repeats(repeats: Table) -> dict[str, Any]:
    count, firsts = 0, dict[int, Row]()
    for rows in repeats.groups():
        count = max(count, pc.max(rows["repeat"]).as_py())
        for row in rows.filter(pc.less_equal(rows["repeat"], _LEADING)).to_pylist():
            firsts.setdefault(row["repeat"], row)
    return {"repeats": count, "top_repeats": [firsts[number] for number in sorted(firsts)]}


def _due(airing: Row) -> datetime:
    return airing["aired_at"] or airing["booked_at"]


def _notability(airing: Row) -> tuple[bool, bool, datetime]:
    """A schedule may run on past the recordings, and that is the least news."""
    return airing["status"] != "not recorded", airing["status"] != "whole", _due(airing)


def of_groups(groups: Table) -> dict[str, Any]:
    count = files = size = 0
    for rows in groups.select("group", "keep", "bytes").groups():
        spare = rows["bytes"].filter(pc.invert(rows["keep"]))
        count = max(count, pc.max(rows["group"]).as_py())
        files, size = files + len(spare), size + (pc.sum(spare).as_py() or 0)
    return {"groups": count, "spare_files": files, "spare_bytes": size}


def _best_of(rows: pa.Table) -> pa.Table:
    order = pc.sort_indices(rows, [("best", "descending"), ("score", "descending")])
    return rows.take(order[:_BEST])
