"""The line between two matched pictures, extended so that it covers the whole of each file."""

import math
from collections.abc import Sequence

from vcd.match import Match
from vcd.spans import Span


def spans_of(match: Match) -> tuple[Span, Span]:
    return (match.query_start, match.query_end), (match.video_start, match.video_end)


def across(match: Match, side: int, span: Span) -> Span:
    """A span of the query (side 0) on the video's clock, or the reverse."""
    convert = match.query_time if side else match.video_time
    return convert(span[0]), convert(span[1])


def reach(match: Match, matches: Sequence[Match], side: int) -> Span:
    """The piece's span on one side, extended up to the pieces before and after it, if any."""
    start, end = spans_of(match)[side]
    others = [spans_of(other)[side] for other in matches]
    before = max((min(last, start) for first, last in others if first < start), default=-math.inf)
    after = min((max(first, end) for first, last in others if last > end), default=math.inf)
    return before, after
