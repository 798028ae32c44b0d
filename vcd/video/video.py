"""One open video: its facts, and its pictures at whatever times are asked for."""

import math
import os
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import takewhile
from typing import NamedTuple, Self

import numpy as np

from vcd.video.decoder import Decoder, Picture
from vcd.video.picture import Painter, scaled_size
from vcd.video.probe import Probe, Span
from vcd.video.sampling import sample_times
from vcd.video.source import Source, nothing
from vcd.video.survey import survey
from vcd.video.track import Track

_SLACK = 1e-3  # seconds; Matroska rounds its times to this
_EARLY = 0.1  # seconds for which the first picture is shown before its time


class Frame(NamedTuple):
    time: float
    image: np.ndarray


class Video:
    """Raises `VideoError` or `NotVideo` for what a file holds, and `OSError` for its storage."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        probe: Probe | None = None,
        heartbeat: Callable[[], None] = nothing,
    ) -> None:
        self.path = os.fspath(path)
        self._source = Source(self.path, heartbeat)
        self._decoder: Decoder | None = None
        self._painter = Painter()
        if probe is None:
            try:
                with closing(Track(self._source)) as track:
                    probe = survey(track)
            except BaseException:
                self.close()
                raise
        self.probe = probe
        self.damage: list[Span] = list(probe.damage)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._decoder:
            self._decoder.close()
        self._source.close()

    def sample(self, start: float, end: float, *, gap: float, pixels: int) -> Iterator[Frame]:
        """Grey frames about `gap` seconds apart, chosen for being cheap to decode."""
        size = scaled_size(self.probe.width, self.probe.height, pixels)
        plan = takewhile(lambda time: time < end, sample_times(self.probe, gap))
        times = [time for time in plan if time >= start]
        for time, picture in self._at(times, math.inf, rough=True):
            if picture.time - _SLACK <= time < picture.until:
                # A picture that stays long on screen is sampled more than once.
                begun = start <= picture.time < end and time - picture.time < gap / 4
                image = self._painter.paint(picture.frame, size, colour=False)
                yield Frame(picture.time if begun else time, image)

    def frames(
        self,
        start: float,
        end: float,
        *,
        pixels: int,
        rate: float | None = None,
        colour: bool = False,
        rough: bool = False,
    ) -> Iterator[Frame]:
        """Every frame on screen in [start, end), or the one on screen at each tick k / rate."""
        size = scaled_size(self.probe.width, self.probe.height, pixels)
        start, end = max(start, self.probe.start - _EARLY, 0), min(end, self.probe.seconds)
        if start >= end:
            return
        if rate is None:
            pictures = self._every(start, end, rough)
        else:
            ticks = range(math.ceil(start * rate - 1e-9), math.ceil(end * rate - 1e-9))
            pictures = self._at([tick / rate for tick in ticks], end, rough)
        for time, picture in pictures:
            yield Frame(time, self._painter.paint(picture.frame, size, colour))

    def _every(self, start: float, end: float, rough: bool) -> Iterator[tuple[float, Picture]]:
        time = start
        while time < end - 1e-6:
            picture = self._decoding(rough).picture_at(time + 1e-6, lambda *_: True, then=time)
            if picture is None or picture.time >= end:
                return
            if picture.until > time + 1e-6:
                yield max(picture.time, 0.0), picture
                time = picture.until
            else:  # pictures are missing here
                time += 1 / self.probe.frame_rate

    def _at(
        self, times: Sequence[float], resume: float, rough: bool
    ) -> Iterator[tuple[float, Picture]]:
        """The picture on screen at each time. A later call may go on from `resume`."""

        def wanted(begins: float, ends: float) -> bool:
            following = bisect_left(times, begins - _SLACK)
            return ends > resume or (following < len(times) and times[following] + _SLACK < ends)

        for time, then in zip(times, [*times[1:], resume], strict=False):
            picture = self._decoding(rough).picture_at(time + _SLACK, wanted, then + _SLACK)
            if picture and picture.time <= time + _EARLY + _SLACK:
                yield time, picture

    def _decoding(self, rough: bool) -> Decoder:
        options = {"skip_loop_filter": "all"} if rough else {}
        if self._decoder is None or self._decoder.options != options:
            if self._decoder:
                self._decoder.close()
            self._decoder = Decoder(self._source, self.probe, options, self.damage)
        return self._decoder
