"""The line between two matched pictures, extended so that it covers the whole of each file."""

import math
from collections.abc import Sequence
from dataclasses import replace

from vcd.match import Match
from vcd.spans import Span, duration, gap_between

_SAME_LINE = 0.3  # seconds


def whole_lines(matches: Sequence[Match], seconds: tuple[float, float]) -> list[Match]:
    """Each line of the matches once, run on to the next line or to the end of a file.

    A match may stop short where little moves, or leap over a stretch. All of these is compared.
    """
    lines: list[Match] = []
    for match in sorted(matches, key=lambda match: match.query_start - match.query_end):
        match = _steadied(match, seconds)
        for number, line in enumerate(lines):
            ends = match.query_start, match.query_end
            if all(abs(line.video_time(t) - match.video_time(t)) < _SAME_LINE for t in ends):
                first, last = min(ends[0], line.query_start), max(ends[1], line.query_end)
                lines[number] = line.part(first, last)
                break
        else:
            if not any(_lies_within(match, line) for line in lines):
                lines.append(match)
    return sorted((_run_on(line, lines, seconds) for line in lines), key=lambda m: m.query_start)


def _steadied(match: Match, seconds: tuple[float, float]) -> Match:
    """Without the change of speed that only comes from the error in its ends."""
    if match.still:
        match = replace(match, query_start=0, query_end=seconds[0], video_start=0)
        return replace(match, video_end=seconds[0])
    slack = duration(match.spans[1]) - duration(match.spans[0])
    if abs(slack) > _SAME_LINE:
        return match
    return replace(
        match, video_start=match.video_start + slack / 2, video_end=match.video_end - slack / 2
    )


def _lies_within(match: Match, line: Match) -> bool:
    sides = zip(match.spans, line.spans, strict=True)
    return all(gap_between(own, other) < -duration(own) / 2 for own, other in sides)


def _run_on(line: Match, lines: list[Match], seconds: tuple[float, float]) -> Match:
    starts, ends = [], []
    for side, to_query in enumerate([float, line.query_time]):
        start, end = reach(line, lines, side)
        starts.append(to_query(max(start, 0)))
        ends.append(to_query(min(end, seconds[side])))
    return line.part(max(starts), min(ends))


def across(match: Match, side: int, span: Span) -> Span:
    """A span of the query (side 0) on the video's clock, or the reverse."""
    return match.query_span(*span) if side else match.video_span(*span)


def reach(match: Match, matches: Sequence[Match], side: int) -> Span:
    """The piece's span on one side, extended up to the pieces before and after it, if any."""
    start, end = match.spans[side]
    others = [other.spans[side] for other in matches]
    before = max((min(last, start) for first, last in others if first < start), default=-math.inf)
    after = min((max(first, end) for first, last in others if last > end), default=math.inf)
    return before, after
