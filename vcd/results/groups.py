"""Which videos are versions of one another, as far as their matches tell."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vcd.match import Box, Match
from vcd.settings.dedup import DedupSettings
from vcd.spans import Span, length, outside, united

Pair = tuple[str, str]

_SAME_LENGTH = 0.5  # seconds
_SPEEDS = 0.9, 1.1
_LEAST_PICTURE = 0.3  # by area; a wide picture between bars on an upright screen fills 0.32


class Member(NamedTuple):
    seconds: float
    pixels: int
    modified: float
    is_damaged: bool = False
    ignored: Sequence[Span] = ()
    is_preferred: bool = False

    def counted(self, spans: Sequence[Span]) -> float:
        return length(rest for span in united(spans) for rest in outside(span, self.ignored))

    @property
    def counted_seconds(self) -> float:
        return self.counted([(0.0, self.seconds)])


@dataclass
class Groups:
    """Every video of a group is a duplicate of its first, so a chain of overlaps joins nothing.

    `held` are pairs in which one was shown to hold all of the other, whatever their matches cover.
    """

    members: Mapping[str, Member]
    matches: Mapping[Pair, list[Match]]
    settings: DedupSettings
    held: Collection[Pair] = ()
    #: Each video's duplicates.
    alike: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    #: Each group under its first video. A video with no duplicate is a group of its own.
    groups: dict[str, list[str]] = field(default_factory=dict)
    #: For each first video, those that a chain links it to, but no match of their own.
    linked: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.plain = {
            pair: plain
            for pair, matches in self.matches.items()
            if (plain := [match for match in matches if self._is_plain(pair, match)])
        }
        self._shown = {
            (own, other): self.members[own].counted([match.spans[side] for match in plain])
            for pair, plain in self.plain.items()
            for side, (own, other) in enumerate([pair, pair[::-1]])
        }
        for a, b in self.plain:
            if self._repeats(a, b) or self._repeats(b, a) or (a, b) in self.held:
                self.alike[a].add(b)
                self.alike[b].add(a)
        left = set(self.members)
        for first in sorted(self.members, key=self.precedence):
            if first in left:
                self.groups[first] = [first, *sorted(self.alike[first] & left, key=self.precedence)]
                self.linked[first] = sorted(self._chained(first, left) - {*self.groups[first]})
                left.difference_update(self.groups[first])

    def precedence(self, key: str) -> tuple:
        """The likeliest to hold the others comes first. A source is older than its copies."""
        own = self.members[key]
        return -round(own.counted_seconds), own.is_damaged, -own.pixels, own.modified, key

    def share(self, key: str, other: str) -> float:
        """Of the video's length, that the other shows."""
        return min(1.0, self._shown[key, other] / max(self.members[key].counted_seconds, 1e-9))

    def doubtful(self) -> list[Pair]:
        """Groups that share much. The rest may be black, or so still that no match covers it."""
        return [
            (a, b)
            for a, b in self.plain
            if a in self.groups
            and b in self.groups
            and min(self.share(a, b), self.share(b, a)) >= max(self.settings.least_share, 0.5)
        ]

    def _chained(self, first: str, among: set[str]) -> set[str]:
        reached, waiting = {first}, [first]
        while waiting:
            further = (self.alike[waiting.pop()] & among) - reached
            reached |= further
            waiting += further
        return reached

    def _is_plain(self, pair: Pair, match: Match) -> bool:
        """Small insets, mirror images, reversals and time lapses are works of their own."""
        # Two songs may share a cover, so a still picture counts only if the lengths agree too.
        ours, theirs = (self.members[key].seconds for key in pair)
        if match.still and abs(ours - theirs) > _SAME_LENGTH:
            return False
        if match.backwards:
            return False
        is_upright = not match.mirrored and abs(match.rotation or 0) < 5
        areas = ((box or Box()).area for box in (match.query_box, match.video_box))
        return is_upright and min(areas) >= _LEAST_PICTURE and _SPEEDS[0] < match.speed < _SPEEDS[1]

    def _repeats(self, key: str, other: str) -> bool:
        lacking = self.members[key].counted_seconds - self._shown[key, other]
        return (
            self.share(key, other) >= self.settings.least_covered
            and lacking <= self.settings.most_uncovered_seconds
            and self.share(other, key) >= self.settings.least_share
        )
