"""A stretch of video, decoded a second at a time as it is asked for."""

import math
from bisect import bisect_right
from collections import OrderedDict
from copy import copy
from operator import attrgetter
from weakref import WeakKeyDictionary

import numpy as np

from vcd.match import Box
from vcd.media.picture import Size, cropped, quick_pixels, scaled_size
from vcd.media.video import Frame, Video
from vcd.methods.geometric.align.pictures import detail
from vcd.spans import Span

PIXELS = 40_000
OVERRUN = 60.0  # seconds that a copy is followed past the stretch that was searched
KEPT_SECONDS = 60  # at least, or as many as hold KEPT_FRAMES
KEPT_FRAMES = 3000
KEPT_PIXELS = 25_000_000  # of detail
LONGEST_PERIOD = 5.1  # seconds between frames; any slower video is a run of stills
LONGEST_RUN_UP = 10
LARGE = 20 * PIXELS  # in a smaller picture, the errors of rough decoding would drown faint motion
_TIME = attrgetter("time")

#: The seconds of each open video that were last used. The next candidate often needs them too.
_decoded: WeakKeyDictionary[Video, OrderedDict[int, list[Frame]]] = WeakKeyDictionary()


class FrameCache:
    def __init__(self, video: Video, searched: Span, negative: bool = False) -> None:
        self.video, self.negative = video, negative
        self.start = max(float(searched[0]) - OVERRUN, video.probe.start)
        self.end = min(float(searched[1]) + OVERRUN, video.probe.seconds)
        self.period = period if (period := 1 / video.probe.frame_rate) < LONGEST_PERIOD else 1.0
        self.aspect = video.probe.width / video.probe.height
        self._is_large = video.probe.width * video.probe.height >= LARGE
        self._pixels = quick_pixels(video.probe.width, video.probe.height, PIXELS)
        size = scaled_size(video.probe.width, video.probe.height, self._pixels)
        self._nothing = np.zeros(size[::-1], np.uint8)  # shown where the file is damaged
        self._seconds = _decoded.setdefault(video, OrderedDict())
        self._most_seconds = max(KEPT_SECONDS, KEPT_FRAMES * self.period)
        self._details: dict[tuple[float, Box, Size], np.ndarray] = {}
        self.box = Box()

    def cropped(self, box: Box) -> FrameCache:
        """A view of the same frames, which shows only this part of each."""
        view = copy(self)
        view.box = box
        view.aspect *= (box.right - box.left) / (box.bottom - box.top)
        return view

    def holds(self, time: float) -> bool:
        return self.start <= time + self.period / 2 < self.end

    def clip(self, span: Span) -> Span:
        return max(span[0], self.start), min(span[1], self.end)

    def times(self, span: Span, through: float, step: float) -> np.ndarray:
        """Times a step apart, one of them `through`, at which the span has a frame."""
        start, end = self.clip(span)
        first, last = ((edge - through - self.period / 2) / step for edge in (start, end))
        return through + step * np.arange(min(math.floor(first) + 1, 0), max(math.ceil(last), 1))

    def at(self, time: float) -> Frame:
        """The frame that begins nearest to this time, or is on screen then."""
        time = min(max(time + self.period / 2, self.start), self.end - 1e-6)
        frames = self._second(math.floor(time))
        position = bisect_right(frames, time, key=_TIME)
        return frames[max(position - 1, 0)] if frames else Frame(time, self._nothing)

    def snapped(self, time: float) -> float:
        """When the frame begins, unless it has been on screen for long."""
        begins = self.at(time).time
        return begins if abs(time - begins) < self.period else time

    def picture(self, time: float) -> np.ndarray:
        return cropped(self.at(time).image, self.box)

    def detail(self, time: float, size: Size) -> np.ndarray:
        if (key := (self.at(time).time, self.box, size)) not in self._details:
            while len(self._details) * size[0] * size[1] > KEPT_PIXELS:
                del self._details[next(iter(self._details))]
            image = self.picture(time)
            self._details[key] = detail(~image if self.negative else image, size)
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
