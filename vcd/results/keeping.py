"""Which videos of a group are spare, and which pairs must still be compared to tell."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from vcd.results.groups import Groups, Pair

#: For a video and another that it was compared with: what it has that the other lacks.
Merits = Mapping[str, Mapping[str, list[str]]]


@dataclass
class Keeping:
    """A video is spare only if a kept one was compared with it, and it had no merit over that."""

    groups: Groups
    first: str  # of the group
    merits: Merits
    pinned: Collection[str] = ()  # never spare

    def __post_init__(self) -> None:
        videos = self.groups.groups[self.first]
        self._outdone = {
            key
            for key in videos
            for other in self.merits.get(key, ())
            if self._holds(other, key) and not self._holds(key, other)
        }
        self.kept: list[str] = []
        self.kept_as: dict[str, str] = {}
        for key in sorted(videos, key=self._precedence):
            self.kept_as[key] = self._holder(key) or key
            if self.kept_as[key] == key:
                self.kept.append(key)
        # One that was outdone may have come before its better, which was outdone too.
        for key in [key for key in self.kept if key in self._outdone]:
            if list(self.kept_as.values()).count(key) == 1 and (holder := self._holder(key)):
                self.kept_as[key] = holder
                self.kept.remove(key)

    def uncompared(self, was_searched: Callable[[str, str], bool]) -> list[Pair]:
        """The next pair for each kept video, which may have yet to be searched.

        All meet the likeliest to win, then its betters meet each other, and only then do the
        beaten meet the winner. So a group of plain copies takes about two for each.
        """
        pairs = list(self._next_pairs(was_searched))
        return [pair for pair in pairs if pair[0] not in self._outdone] or pairs

    def _next_pairs(self, was_searched: Callable[[str, str], bool]) -> Iterator[Pair]:
        for place, key in enumerate(self.kept[1:], 1):
            best, *rest = self.kept[:place]
            rest.sort(key=lambda other: other not in self.groups.alike[key])
            for other in [best, *rest][: self.groups.settings.partners]:
                is_unlike = other not in self.groups.alike[key] and was_searched(key, other)
                is_settled = is_unlike or other in self.merits.get(key, ())
                if not (is_settled or (key in self.pinned and other in self.pinned)):
                    yield key, other
                    break

    def _precedence(self, key: str) -> tuple:
        stays_anyway = not self.groups.members[key].is_preferred, key not in self.pinned
        return key in self._outdone, stays_anyway, self.groups.precedence(key)

    def _holder(self, key: str) -> str | None:
        compared = (other for other in self.merits.get(key, ()) if self.kept_as.get(other) == other)
        return min((k for k in compared if self._holds(k, key)), key=self._precedence, default=None)

    def _holds(self, other: str, key: str) -> bool:
        is_whole = not self.groups.members[other].is_damaged
        return is_whole and key not in self.pinned and not self.merits[key][other]
