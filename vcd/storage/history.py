"""Recognising today's matches among the earlier ones, so that `first_seen` stays put."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import datetime
from itertools import product
from operator import itemgetter

from vcd.match import SIDES, TIMES
from vcd.media.identity import sampled_id
from vcd.storage.schemas import Row

_times = itemgetter(*TIMES)


def _contents(row: Row) -> Hashable:
    """By the sample, which stays when an id of format 1 gains its digest or is put right."""
    return tuple((sampled_id(row[f"{side}_id"]), row.get(f"{side}_programme")) for side in SIDES)


def _files(row: Row) -> Hashable:
    return _contents(row), row["query"], row["video"]


def _exactly(row: Row) -> Hashable:
    return _files(row), _times(row)


def name_programmes(earlier: list[Row], files: list[Row]) -> None:
    """Rows from before a file was known to have several programmes are of its largest."""
    largest = {
        sampled_id(file["content_id"]): number
        for file in files
        if (number := file.get("largest_programme"))
    }
    for row, side in product(earlier if largest else [], SIDES):
        if row.get(f"{side}_programme") is None:
            row[f"{side}_programme"] = largest.get(sampled_id(row[f"{side}_id"]))


def carried_on(
    matches: list[Row], shown: list[Row], history: list[Row], now: datetime
) -> list[Row]:
    """Set each match's `first_seen`, and return the new history.

    `shown` is the last `matches` table, which is ahead of `history` if a run died between them.
    """
    earlier = {_exactly(row): row for row in history}
    earlier |= {_exactly(row): row | {"gone_since": None} for row in shown}
    new, left = _inherit(matches, list(earlier.values()), _exactly)
    new, left = _inherit(new, left, _files)  # other settings move a match's ends a little
    # A file has moved only if it left in this run. Otherwise it is a fresh upload.
    gone = [row for row in left if row["gone_since"]]
    new, left = _inherit(new, [row for row in left if not row["gone_since"]], _contents)
    for row in new:
        row["first_seen"] = now
    return [*matches, *(row | {"gone_since": now} for row in left), *gone]


def _inherit(
    matches: list[Row], earlier: list[Row], key: Callable[[Row], Hashable]
) -> tuple[list[Row], list[Row]]:
    """Pair off rows of one key and occurrence. Returns what is left of each list."""
    unclaimed = defaultdict(list)
    for row in earlier:
        unclaimed[key(row)].append(row)
    new = []
    for match in matches:
        rows = unclaimed.get(key(match), [])
        same = (n for n, row in enumerate(rows) if _is_same_occurrence(match, row))
        if (number := next(same, None)) is None:
            new.append(match)
        else:
            match["first_seen"] = rows.pop(number)["first_seen"]
    return new, [row for rows in unclaimed.values() for row in rows]


def _is_same_occurrence(a: Row, b: Row) -> bool:
    def overlaps(start: str, end: str) -> bool:
        shared = min(a[end], b[end]) - max(a[start], b[start])
        return 2 * shared >= min(a[end] - a[start], b[end] - b[start])

    return overlaps("video_start", "video_end") and overlaps("query_start", "query_end")
