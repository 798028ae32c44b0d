"""Which of several queries that match one stretch of a video is the one that it shows."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from vcd.match import programme_id
from vcd.storage.schemas import Row

_SLACK = 0.5  # seconds by which two readings of one end may differ
_CLEAR_LEANING = 0.4

#: For each pair of rows, from 1 if the video looks like the first's query to -1 for the second's.
Look = Callable[[list[tuple[Row, Row]]], list[float]]


def mark_best(rows: list[Row], look: Look) -> None:
    """Set `best` and `tied_with` in rows of `matches`."""
    for row in rows:
        row["best"], row["tied_with"] = row["verdict"] != "not a copy", None
    for row, rival in _standing_rivals(rows):
        row["best"] &= not _beats(rival, row)
    level = [(a, b) for a, b in _standing_rivals(rows) if _query(a) < _query(b)]
    for (a, b), leaning in zip(level, look(level), strict=True):
        a["best"] &= leaning > -_CLEAR_LEANING
        b["best"] &= leaning < _CLEAR_LEANING
    for row, rival in _standing_rivals(rows):
        row["tied_with"] = row["tied_with"] or rival["query"]


def _standing_rivals(rows: list[Row]) -> Iterator[tuple[Row, Row]]:
    by_video = defaultdict(list)
    for row in rows:
        if row["best"]:
            by_video[row["video"], row.get("video_programme")].append(row)
    return (pair for standing in by_video.values() for pair in _rivals(standing))


def _rivals(rows: list[Row]) -> Iterator[tuple[Row, Row]]:
    """Each row with every row of another query that spans its stretch of the video."""
    begun: list[Row] = []
    for row in sorted(rows, key=lambda row: (row["video_start"], row["query"])):
        begun = [other for other in begun if other["video_end"] > row["video_start"]]
        for other in begun:
            if _query(other) != _query(row):
                yield from ((a, b) for a, b in ((row, other), (other, row)) if _lies_in(a, b))
        begun.append(row)


def _query(row: Row) -> str:
    return programme_id(row, "query")


def _seconds(row: Row) -> float:
    return row["video_end"] - row["video_start"]


def _lies_in(row: Row, other: Row) -> bool:
    start, end = max(row["video_start"], other["video_start"]), other["video_end"]
    return min(row["video_end"], end) - start >= max(_seconds(row) - 2 * _SLACK, _seconds(row) / 2)


def _missing(row: Row) -> float:
    return row["query_seconds"] - (row["query_end"] - row["query_start"])


def _beats(rival: Row, row: Row) -> bool:
    """By explaining more of the video or, failing that, by being shown whole."""
    if abs(longer := _seconds(rival) - _seconds(row)) > _SLACK:
        return longer > 0
    less, more = sorted((_missing(rival), _missing(row)))
    return _missing(rival) == less and less <= _SLACK < more - less
