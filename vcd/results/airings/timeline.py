"""A channel's recordings as one time line, in seconds since 1970."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from vcd.media.timing import Dropout
from vcd.results.programme import Sides
from vcd.results.recordings import NAME_ERROR
from vcd.spans import Span, duration, length, outside, united

#: Seconds by which the clocks of two files may disagree.
CLOCK_ERROR = 2.5


class ChannelFile(NamedTuple):
    channel: str
    path: str
    video: Sides
    recorded_at: datetime
    time_source: str
    start: float  # its first picture
    dropouts: list[Dropout]
    is_searched: bool  # or else some of it waits for the next run


class Segment(NamedTuple):
    """A part of a file that was recorded without a break."""

    zero: float  # plus a time in the file gives the time on air
    start: float  # in the file
    end: float
    path: str
    video: Sides
    time_source: str
    is_searched: bool
    after: str | None  # the path of the channel's last file, if this is the first part of its own

    @property
    def on_air(self) -> Span:
        return self.zero + self.start, self.zero + self.end

    def gaps_before(self, following: Segment) -> list[float]:
        """What may be missing between them: what the clocks say, or else nothing."""
        gap = following.on_air[0] - self.on_air[1]
        is_rough = following.after == self.path and CLOCK_ERROR < abs(gap) <= NAME_ERROR
        return [gap, 0.0] if is_rough else [gap]


def segments_of(files: Iterable[ChannelFile]) -> Iterator[Segment]:
    last_paths: dict[int | None, str] = {}  # by programme
    for file in sorted(files, key=lambda each: (each.recorded_at, each.path)):
        zero, start, video = file.recorded_at.timestamp(), file.start, file.video.either
        after, last_paths[video.number] = last_paths.get(video.number), file.path
        facts = file.path, file.video, file.time_source, file.is_searched
        for at, seconds, skipped in [*file.dropouts, Dropout(video.seconds, 0.0, False)]:
            if at > start:
                yield Segment(zero, start, at, *facts, after)
                after = None
            zero, start = zero + seconds * skipped, max(start, at + seconds * (not skipped))


class Timeline:
    def __init__(self, segments: Iterable[Segment]) -> None:
        self.segments = sorted(segments, key=lambda each: (each.on_air, each.path))
        self._starts = [each.on_air[0] for each in self.segments]
        self._longest = max((duration(each.on_air) for each in self.segments), default=0.0)

    def around(self, span: Span, reach: float = 0.0) -> list[Segment]:
        first = bisect_left(self._starts, span[0] - reach - self._longest)
        near = self.segments[first : bisect_right(self._starts, span[1] + reach)]
        return [each for each in near if each.on_air[1] >= span[0] - reach]

    def neighbour(self, segment: Segment, direction: int) -> Segment | None:
        """The one that carries the channel on after it (1), or before it (-1)."""
        side = direction > 0
        edge = segment.on_air[side]
        beyond = (
            other
            for other in self.around((edge, edge), NAME_ERROR)
            if direction * (other.on_air[side] - edge) > 0
            and direction * (other.on_air[not side] - segment.on_air[not side]) > 0
            and other.video.either.number == segment.video.either.number
        )
        return min(beyond, key=lambda other: abs(other.on_air[not side] - edge), default=None)

    def gap_beside(self, segment: Segment, direction: int) -> float:
        """At most."""
        if not (other := self.neighbour(segment, direction)):
            return math.inf
        first, second = (segment, other)[::direction]
        gap = first.gaps_before(second)[0]
        # A name lacks fractions of a second, and a file shows nothing before its first keyframe.
        return gap if first.path == second.path else max(gap, second.start) + 1

    def unsearched(self, span: Span) -> float:
        """How many of these seconds nothing is known of."""
        known = united(each.on_air for each in self.around(span) if each.is_searched)
        return length(outside(span, known))
