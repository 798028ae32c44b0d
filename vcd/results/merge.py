"""One row for each occurrence, out of all that was reported for one query and one video."""

from collections.abc import Iterable
from dataclasses import replace

from vcd.match import Match
from vcd.spans import gap_between, united

_LARGEST_GAP = 1.0  # seconds between two pieces that still count as abutting
_LINE_SLACK = 0.5  # seconds by which two pieces of one copy may disagree where they meet
_SPEED_SLACK = 0.05  # and further seconds for each second over which they are compared
_EXACT_SLACK = 0.25  # seconds of gap or jump, where ends are exact
_LONGEST_DISSOLVE = 1.0  # seconds for which two shots may overlap


def merge_matches(matches: Iterable[Match], exact_ends: bool = False) -> list[Match]:
    """Join the pieces of each copy and drop repeats. Best first, whatever order they came in."""
    finished: list[Match] = []
    growing: list[Match] = []
    for match in sorted(matches, key=lambda match: (match.video_start, *_best_first(match))):
        reach = match.video_start - _LARGEST_GAP
        finished += [other for other in growing if other.video_end < reach]
        growing = [other for other in growing if other.video_end >= reach]
        while partner := next((m for m in growing if _are_one(m, match, exact_ends)), None):
            growing.remove(partner)
            match = _joined(partner, match)
        growing.append(match)
    return sorted(_without_repeats(finished + growing), key=_best_first)


def _best_first(match: Match) -> tuple[float, ...]:
    return -match.score, match.video_start, match.query_start, match.video_end, match.query_end


def _are_one(a: Match, b: Match, exact_ends: bool) -> bool:
    if (a.mirrored, a.backwards) != (b.mirrored, b.backwards):
        return False
    if _are_one_still(a, b):
        return True
    in_query, in_video = _overlaps(a, b)
    if exact_ends and in_video <= _LONGEST_DISSOLVE:
        return min(in_query, in_video) >= -_EXACT_SLACK and _on_one_line(a, b, _EXACT_SLACK)
    return in_video >= -_LARGEST_GAP and _on_one_line(a, b, _LINE_SLACK)


def _are_one_still(a: Match, b: Match) -> bool:
    """Any line fits a picture that is held, so the speeds of its pieces mean nothing."""
    return a.still and b.still and min(_overlaps(a, b)) > _LINE_SLACK


def _overlaps(a: Match, b: Match) -> tuple[float, float]:
    """Seconds in the query, and in the video."""
    return (
        -gap_between((a.query_start, a.query_end), (b.query_start, b.query_end)),
        -gap_between((a.video_start, a.video_end), (b.video_start, b.video_end)),
    )


def _on_one_line(a: Match, b: Match, slack: float) -> bool:
    """Whether both show the same moments of the query where they overlap or meet."""
    first, last = max(a.video_start, b.video_start), min(a.video_end, b.video_end)
    apart = a.query_time((first + last) / 2) - b.query_time((first + last) / 2)
    shorter = min(a.video_end - a.video_start, b.video_end - b.video_start)
    drift = abs(a.speed - b.speed) * shorter
    return abs(apart) <= slack and drift <= 2 * slack + _SPEED_SLACK * shorter


def _joined(a: Match, b: Match) -> Match:
    first = min(a, b, key=lambda match: match.video_start)
    last = max(a, b, key=lambda match: match.video_end)
    opening, closing = (last, first) if a.backwards else (first, last)
    query_start, query_end = opening.query_start, closing.query_end
    if _are_one_still(a, b):
        query_start, query_end = min(a.query_start, b.query_start), max(a.query_end, b.query_end)
    heavier, differing = max(a, b, key=_weight), a.sound_differences + b.sound_differences
    return replace(
        heavier,
        sound="different" if differing else heavier.sound,
        sound_differences=tuple(united(differing)),
        query_start=query_start,
        video_start=first.video_start,
        query_end=query_end,
        video_end=last.video_end,
        still=a.still and b.still,
    )


def _weight(match: Match) -> float:
    return match.score * (match.video_end - match.video_start)


def _without_repeats(matches: list[Match]) -> list[Match]:
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: (-_weight(match), *_best_first(match))):
        if not any(_mostly_inside(match, better) for better in kept):
            kept.append(match)
    return kept


def _mostly_inside(a: Match, b: Match) -> bool:
    in_query, in_video = _overlaps(a, b)
    return 2 * in_video > a.video_end - a.video_start and 2 * in_query > a.query_end - a.query_start
