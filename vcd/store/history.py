"""Recognising today's matches among the earlier ones, so that `first_seen` stays put."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import datetime
from operator import itemgetter

from vcd.match import TIMES
from vcd.store.paths import sampled_id
from vcd.store.schemas import Row

_times = itemgetter(*TIMES)


def _contents(row: Row) -> Hashable:
    return sampled_id(row["query_id"]), sampled_id(row["video_id"])


def _files(row: Row) -> Hashable:
    return _contents(row), row["query"], row["video"]


def _exactly(row: Row) -> Hashable:
    return _files(row), _times(row)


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
