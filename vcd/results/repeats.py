"""What is worth reporting of a video's matches with itself."""

from collections.abc import Iterable
from dataclasses import replace

from vcd.match import Match
from vcd.spans import gap_between

_SAME_MOMENT = 1.0  # seconds
_SAME_SHOWING = 3.0  # seconds between two parts of a picture that may have been held throughout


def repeats_among(matches: Iterable[Match]) -> list[Match]:
    """Each with its earlier showing as the query, so that finding it both ways gives one row."""
    ordered = (swapped(m) if m.video_start < m.query_start else m for m in matches)
    return [_up_to_its_turn(match) for match in ordered if not _is_trivial(match)]


def _is_trivial(match: Match) -> bool:
    """The spans of a loop overlap too, but a whole turn apart."""
    gap = gap_between(*match.spans)
    if match.still:
        return gap < _SAME_SHOWING
    offset = min(match.video_start - match.query_start, match.video_end - match.query_end)
    return gap < 0 and offset < _SAME_MOMENT and not match.backwards


def _up_to_its_turn(match: Match) -> Match:
    """What is played there and back matches itself backwards from end to end."""
    if not match.backwards or gap_between(*match.spans) >= 0:
        return match
    turn = (match.query_start + match.video_end * match.speed) / (1 + match.speed)
    return match.part(match.query_start, turn)


def swapped(match: Match) -> Match:
    # Mirroring and then turning is its own inverse.
    rotation = match.rotation
    if rotation and not match.mirrored:
        rotation = 180 - (180 + rotation) % 360
    return replace(
        match,
        query_start=match.video_start,
        query_end=match.video_end,
        video_start=match.query_start,
        video_end=match.query_end,
        rotation=rotation,
        query_box=match.video_box,
        video_box=match.query_box,
    )
