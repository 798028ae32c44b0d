"""Cutting known intros, idents and bumpers out of matches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vcd.match import Match
from vcd.spans import Span, gap_between, outside

_SHORTEST_REST = 1.0  # seconds; less is the error in the ends of the match and of the clip


def without(match: Match, in_query: Sequence[Span], in_video: Sequence[Span]) -> Iterator[Match]:
    """What is left of a match outside these stretches of its two files."""
    whole = match.video_start, match.video_end
    holes = [*in_video, *(match.video_span(*span) for span in in_query)]
    for start, end in outside(whole, holes):
        if (start, end) == whole:
            yield match
        elif end - start >= _SHORTEST_REST:
            first, last = match.query_span(start, end)
            rest = replace(match, query_start=first, query_end=last)
            yield _with_own_sound(replace(rest, video_start=start, video_end=end))


def _with_own_sound(part: Match) -> Match:
    if part.sound != "different":
        return part
    own = tuple(span for span in part.sound_differences if gap_between(span, part.spans[0]) < 0)
    return replace(part, sound="different" if own else "same", sound_differences=own)
