"""A stretch of video, decoded a second at a time as it is asked for."""

import math
from bisect import bisect_right
from collections import OrderedDict
from weakref import WeakKeyDictionary

import numpy as np

from vcd.media.picture import Size, quick_pixels
from vcd.media.video import Frame, Video
from vcd.methods.geometric.align import detail
from vcd.spans import Span

PIXELS = 40_000
OVERRUN = 60.0  # seconds that a copy is followed past the stretch that was searched
KEPT_SECONDS = 60  # at least, or as many as hold KEPT_FRAMES
KEPT_FRAMES = 3000
KEPT_DETAILS = 600
LONGEST_RUN_UP = 10
LARGE = 20 * PIXELS  # in a smaller picture, the errors of rough decoding would drown faint motion

#: The seconds of each open video that were last used. The next candidate often needs them too.
_decoded: WeakKeyDictionary[Video, OrderedDict[int, list[Frame]]] = WeakKeyDictionary()


class Reel:
    def __init__(self, video: Video, searched: Span, negative: bool = False) -> None:
        self.video, self.negative = video, negative
        self.start = max(float(searched[0]) - OVERRUN, video.probe.start)
        self.end = min(float(searched[1]) + OVERRUN, video.probe.seconds)
        self.period = min(1 / video.probe.frame_rate, 1.0)
        self.aspect = video.probe.width / video.probe.height
        self.keyframe_gap = video.probe.seconds / len(video.probe.keyframes)
        self._is_large = video.probe.width * video.probe.height >= LARGE
        self._pixels = quick_pixels(video.probe.width, video.probe.height, PIXELS)
        self._seconds = _decoded.setdefault(video, OrderedDict())
        self._most_seconds = max(KEPT_SECONDS, KEPT_FRAMES * self.period)
        self._details: dict[tuple[float, Size], np.ndarray] = {}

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

    def detail(self, frame: Frame, size: Size) -> np.ndarray:
        key = frame.time, size
        if key not in self._details:
            if len(self._details) == KEPT_DETAILS:
                del self._details[next(iter(self._details))]
            self._details[key] = detail(~frame.image if self.negative else frame.image, size)
        return self._details[key]

    def _second(self, second: int) -> list[Frame]:
        if second not in self._seconds:
            for earlier in range(self._run_up(second), second + 1):
                frames = self.video.frames(
                    earlier, earlier + 1, pixels=self._pixels, rough=self._is_large
                )
                self._seconds[earlier] = list(frames)
            while len(self._seconds) > self._most_seconds:
                self._seconds.popitem(last=False)
        self._seconds.move_to_end(second)
        return self._seconds[second]

    def _run_up(self, second: int) -> int:
        """The decoder must pass the frames since the last keyframe anyway, so keep them."""
        keyframes = self.video.probe.keyframes["time"]
        position = np.searchsorted(keyframes, second, side="right")
        first = math.ceil(keyframes[position - 1]) if position else second
        first = max(first, second - LONGEST_RUN_UP, min(second, math.floor(self.start)))
        return max(
            (known + 1 for known in range(first, second) if known in self._seconds), default=first
        )
