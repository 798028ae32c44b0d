"""Which of several matches of one stretch of a video may be what it really shows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vcd.match import Match
from vcd.spans import duration, gap_between, length

_SLACK = 0.5  # seconds by which two readings of one end may differ
A_WORD = 0.3  # seconds


class Rival(NamedTuple):
    """One of a video's matches."""

    path: str  # of the query
    query: str  # which identical files share
    query_seconds: float
    match: Match

    @property
    def seconds(self) -> float:
        return duration(self.match.spans[1])

    @property
    def missing(self) -> float:
        return self.query_seconds - duration(self.match.spans[0])


def unbeaten(rivals: Sequence[Rival]) -> list[Rival]:
    beaten = {own for own, other in _spanning(rivals) if _beats(other, own)}
    left = [each for each in rivals if each not in beaten]
    # No look at the pictures could tell two showings of a shot in one query apart.
    beaten = {max(a, b, key=_likeliest_first) for a, b in _spanning(left) if a.query == b.query}
    return [each for each in left if each not in beaten]


def level_sets(rivals: Sequence[Rival]) -> list[list[Rival]]:
    """The unbeaten that share a stretch, which only a look at the pictures can tell apart."""
    sets: dict[Rival, list[Rival]] = {}
    for pair in _spanning(rivals):
        ours, theirs = (sets.setdefault(each, [each]) for each in pair)
        if ours is not theirs:
            ours += theirs
            sets |= dict.fromkeys(theirs, ours)
    return [sorted(level, key=_by_query) for each, level in sets.items() if level[0] == each]


def beaten_by_sound(level: Sequence[Rival]) -> list[Rival]:
    """Those whose sound differs from the video's for longer than another's does."""
    heard = [rival for rival in level if rival.match.sound in ("same", "different")]
    differing = {rival: length(rival.match.sound_differences) for rival in heard}
    return [rival for rival in heard if differing[rival] > min(differing.values()) + A_WORD]


def ties(rivals: Sequence[Rival]) -> dict[Rival, Rival]:
    """For each that is level with others, the first of those."""
    return dict(reversed(list(_spanning(rivals))))


def _likeliest_first(rival: Rival) -> tuple:
    return -rival.match.score, rival.match.spans


def _by_query(rival: Rival) -> tuple:
    return rival.query, rival.match.spans


def _spanning(rivals: Sequence[Rival]) -> Iterator[tuple[Rival, Rival]]:
    """Each match with every other that spans its stretch of the video. What is only heard, such as
    a song, is no rival to what is seen meanwhile.
    """
    begun: list[Rival] = []
    for own in sorted(rivals, key=lambda each: (each.match.video_start, each.path)):
        begun = [other for other in begun if other.match.video_end > own.match.video_start]
        for other in begun:
            yield from ((a, b) for a, b in ((own, other), (other, own)) if _lies_in(a, b))
        begun.append(own)


def _lies_in(own: Rival, other: Rival) -> bool:
    if other.match.evidence == "sound" and own.match.evidence != "sound":
        return False
    shared = -gap_between(own.match.spans[1], other.match.spans[1])
    return shared >= max(own.seconds - 2 * _SLACK, own.seconds / 2)


def _beats(other: Rival, own: Rival) -> bool:
    """By being seen, by explaining more of the video or, failing that, by being shown whole."""
    if (own.match.evidence == "sound") != (other.match.evidence == "sound"):
        return own.match.evidence == "sound"
    if abs(longer := other.seconds - own.seconds) > _SLACK:
        return longer > 0
    return other.missing <= _SLACK < own.missing - other.missing
