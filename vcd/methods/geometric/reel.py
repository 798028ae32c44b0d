"""A stretch of video, decoded a second at a time as it is asked for."""

import math
from bisect import bisect_right
from collections import OrderedDict

import numpy as np

from vcd.video import Frame, Video
from vcd.video.probe import Span

PIXELS = 40_000
OVERRUN = 60.0  # seconds that a copy is followed past the stretch that was searched
KEPT_SECONDS = 60
LONGEST_RUN_UP = 10


class Reel:
    def __init__(self, video: Video, searched: Span, negative: bool = False) -> None:
        self.video, self.negative = video, negative
        self.start = max(float(searched[0]) - OVERRUN, video.probe.start)
        self.end = min(float(searched[1]) + OVERRUN, video.probe.seconds)
        self.period = min(1 / video.probe.frame_rate, 1.0)
        self.aspect = video.probe.width / video.probe.height
        self._seconds: OrderedDict[int, list[Frame]] = OrderedDict()
        self._last_decoded = -2

    def holds(self, time: float) -> bool:
        return self.start <= time + self.period / 2 < self.end

    def clip(self, span: Span) -> Span:
        return max(span[0], self.start), min(span[1], self.end)

    def at(self, time: float) -> Frame | None:
        """The frame that begins nearest to this time, or is on screen then."""
        if not self.holds(time):
            return None
        time += self.period / 2
        frames = self._second(math.floor(time))
        position = bisect_right(frames, time, key=lambda frame: frame.time)
        return frames[max(position - 1, 0)] if frames else None

    def between(self, start: float, end: float) -> list[Frame]:
        """Every frame that begins in [start, end]."""
        seconds = range(math.floor(max(start, self.start)), math.ceil(min(end + 1e-6, self.end)))
        frames = {frame.time: frame for second in seconds for frame in self._second(second)}
        return [frame for time, frame in frames.items() if start - 1e-6 <= time <= end + 1e-6]

    def _second(self, second: int) -> list[Frame]:
        if second not in self._seconds:
            for earlier in range(self._run_up(second), second + 1):
                frames = self.video.frames(earlier, earlier + 1, pixels=PIXELS)
                self._seconds[earlier] = [
                    Frame(time, ~image if self.negative else image) for time, image in frames
                ]
                self._seconds.move_to_end(earlier)
                self._last_decoded = earlier
            while len(self._seconds) > KEPT_SECONDS:
                self._seconds.popitem(last=False)
        self._seconds.move_to_end(second)
        return self._seconds[second]

    def _run_up(self, second: int) -> int:
        """The decoder must pass the frames since the last keyframe anyway, so keep them."""
        keyframes = self.video.probe.keyframes["time"]
        position = np.searchsorted(keyframes, second, side="right")
        first = math.ceil(keyframes[position - 1]) if position else second
        if first <= self._last_decoded < second:
            first = self._last_decoded + 1
        return max(first, second - LONGEST_RUN_UP, min(second, math.floor(self.start)))
