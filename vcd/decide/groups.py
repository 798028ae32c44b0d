"""Which videos are duplicates, and which of them to keep."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vcd.match import Box, Match
from vcd.settings.dedup import DedupSettings
from vcd.spans import Span, length, outside, united

_SAME_LENGTH = 0.5  # seconds
_SAME_SHARPNESS = 0.8  # as a ratio of pixels
_SPEEDS = 0.9, 1.1
_WHOLE_PICTURE, _LEAST_PICTURE = 0.85, 0.5  # by area


class Member(NamedTuple):
    seconds: float
    pixels: int
    size: int
    is_damaged: bool = False
    ignored: Sequence[Span] = ()

    def counted(self, spans: Sequence[Span]) -> float:
        return length(rest for span in united(spans) for rest in outside(span, self.ignored))


class Standing(NamedTuple):
    head: str  # the group's first kept video
    kept_as: str  # itself, if it is kept
    covered: float  # by `kept_as`


class _Shown(NamedTuple):
    """How much of a video another shows."""

    seconds: float
    picture: float


@dataclass
class Duplicates:
    """Every decision rests on a match between the two videos concerned, never on a chain."""

    members: Mapping[str, Member]
    matches: Mapping[tuple[str, str], list[Match]]
    settings: DedupSettings

    def __post_init__(self) -> None:
        self._shown: dict[str, dict[str, _Shown]] = defaultdict(dict)
        for (a, b), matches in self.matches.items():
            if plain := [match for match in matches if self._is_plain(a, b, match)]:
                sides = {
                    (a, b): [((m.query_start, m.query_end), m.query_box) for m in plain],
                    (b, a): [((m.video_start, m.video_end), m.video_box) for m in plain],
                }
                for (own, other), parts in sides.items():
                    seconds = self.members[own].counted([span for span, _ in parts])
                    _, box = max(parts, key=lambda part: length([part[0]]))
                    self._shown[own][other] = _Shown(seconds, _area(box))
        self._alike = {
            a: [b for b in others if self._repeats(a, b) or self._repeats(b, a)]
            for a, others in self._shown.items()
        }
        self.standings = self._decide()

    def untested(self) -> Iterator[tuple[str, str]]:
        """Kept videos with duplicates that are alike: one of the two may yet prove spare."""
        for a, others in self._alike.items():
            for b in others:
                if (ours := self.standings[a].kept_as) != (theirs := self.standings[b].kept_as):
                    yield ours, theirs

    def _decide(self) -> dict[str, Standing]:
        standings: dict[str, Standing] = {}
        for key in sorted(self.members, key=self._precedence):
            others = (other for other in self._alike.get(key, []) if other in standings)
            kept = sorted((k for k in others if standings[k].kept_as == k), key=self._precedence)
            if better := next((other for other in kept if self._can_replace(other, key)), None):
                standings[key] = Standing(standings[better].head, better, self._share(key, better))
            else:
                head = next((other for other in kept if standings[other].head == other), key)
                standings[key] = Standing(head, key, 1.0)
        return standings

    def _precedence(self, key: str) -> tuple:
        own = self.members[key]
        is_outdone = any(
            self._can_replace(other, key) and not self._can_replace(key, other)
            for other in self._alike.get(key, [])
        )
        return is_outdone, -own.seconds * is_outdone, -own.pixels, -own.size, key

    def _is_plain(self, a: str, b: str, match: Match) -> bool:
        """Insets, mirror images and time lapses are works of their own."""
        # Two songs may share a cover, so a still picture counts only if the lengths agree too.
        lengths_differ = abs(self.members[a].seconds - self.members[b].seconds) > _SAME_LENGTH
        if match.is_unproven and lengths_differ:
            return False
        is_upright = not match.mirrored and abs(match.rotation or 0) < 5
        fills = min(_area(match.query_box), _area(match.video_box)) >= _LEAST_PICTURE
        return is_upright and fills and _SPEEDS[0] < match.speed < _SPEEDS[1]

    def _length(self, key: str) -> float:
        return self.members[key].counted([(0.0, self.members[key].seconds)])

    def _share(self, key: str, other: str) -> float:
        return min(1.0, self._shown[key][other].seconds / max(self._length(key), 1e-9))

    def _repeats(self, key: str, other: str) -> bool:
        lacking = self._length(key) - self._shown[key][other].seconds
        return (
            self._share(key, other) >= self.settings.least_covered
            and lacking <= self.settings.most_uncovered_seconds
            and self._share(other, key) >= self.settings.least_share
        )

    def _can_replace(self, other: str, key: str) -> bool:
        """Whether it has all that the video has, in time and in picture, and as sharply."""
        ours, theirs = self.members[key], self.members[other]
        our_part, their_part = self._shown[key][other].picture, self._shown[other][key].picture
        return (
            self._repeats(key, other)
            and self._length(other) >= self._length(key) - _SAME_LENGTH
            and our_part >= _WHOLE_PICTURE
            and theirs.pixels * their_part >= _SAME_SHARPNESS * ours.pixels * our_part
            and (ours.is_damaged or not theirs.is_damaged)
        )


def _area(box: Box | None) -> float:
    return (box or Box()).area
