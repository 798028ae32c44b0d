"""One open video: its facts, and its pictures at whatever times are asked for."""

import math
import os
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from vcd.media.decoder import Decoder, Picture, Request
from vcd.media.inventory import read_streams, sound_tracks
from vcd.media.picture import Painter, Size, scaled_size
from vcd.media.probe import Probe
from vcd.media.resync import lay_bridges
from vcd.media.sampling import sample_times
from vcd.media.shortcuts import HARMLESS, shortcuts
from vcd.media.source import ByteSource, nothing
from vcd.media.streams import Streams
from vcd.media.survey import survey
from vcd.spans import Span

_SLACK = 1e-3  # seconds; Matroska rounds its times to this
_INSTANT = 1e-6
_EARLY = 0.1  # seconds for which the first picture is shown before its time
_PATIENCE = 0.25  # seconds; where stamps are in decoding order, a keyframe is shown after its own
_HIGH_SPEED, _THINNED_RATE = 75, 60  # frames a second

Pictures = Iterator[tuple[float, Picture]]


class Frame(NamedTuple):
    time: float
    image: np.ndarray  # uint8, grey or BGR; upright, with square pixels


class Video:
    """Raises `VideoError` or `NotVideo` for what a file holds, and `OSError` for its storage.

    A `probe` kept from an earlier opening saves the pass over the file. `heartbeat` is called
    often while reading makes progress. `damage` grows as decoding meets more. Of a broadcast
    with several programmes, the largest is read unless `programme` or `probe` names another.
    Only the first `size` bytes are read.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        probe: Probe | None = None,
        heartbeat: Callable[[], None] = nothing,
        *,
        programme: int | None = None,
        size: int | None = None,
    ) -> None:
        self.path, self.heartbeat = os.fspath(path), heartbeat
        self._source = ByteSource(self.path, heartbeat, size)
        self._decoder: Decoder | None = None
        try:
            self.probe = probe or survey(self._source, programme)
        except BaseException:
            self.close()
            raise
        lay_bridges(self._source, self.probe.bridges)
        self.damage: list[Span] = list(self.probe.damage)
        self._painter = Painter(self.probe.orientation)
        self._painted: tuple[Picture, tuple[Size, bool], np.ndarray] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._decoder:
            self._decoder.close()
        self._source.close()

    @cached_property
    def streams(self) -> Streams:
        with closing(self.new_source()) as source:
            return read_streams(source, self.probe)

    @cached_property
    def sound_tracks(self) -> list[int]:
        """The numbers of `streams.sound`, at less cost."""
        with closing(self.new_source()) as source:
            return sound_tracks(source, self.probe)

    def new_source(self) -> ByteSource:
        """For the caller to close. A decoder may be in the middle of the video's own."""
        source = ByteSource(self.path, self.heartbeat, self._source.size)
        lay_bridges(source, self.probe.bridges)
        return source

    def sample(self, start: float, end: float, *, gap: float, pixels: int) -> Iterator[Frame]:
        """Grey frames in [start, end), about `gap` seconds apart, chosen as cheap to decode."""
        size = scaled_size(self.probe.width, self.probe.height, pixels)
        times, resume = [], math.inf
        for time in sample_times(self.probe, gap):
            if time >= end:
                resume = time
                break
            if time >= start:
                times.append(time)
        patience = min(_PATIENCE, gap / 5)
        for time, picture in self._at(times, resume, shortcuts(self.probe, size), patience):
            if time < picture.until + self.probe.step:  # or else it is frozen by damage
                # A picture that stays long on screen is sampled more than once.
                begun = start <= picture.time < end and time - picture.time < gap / 5
                yield Frame(picture.time if begun else time, self._paint(picture, size, False))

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
        """Every frame on screen in [start, end), or the one on screen at each tick k / rate.

        Without a rate, high-speed video is thinned to 60 frames a second.
        """
        size = scaled_size(self.probe.width, self.probe.height, pixels)
        options = shortcuts(self.probe, size) if rough else HARMLESS
        start, end = max(start, self.probe.start - _EARLY, 0), min(end, self.probe.seconds)
        if start >= end:
            return
        if rate is not None:
            pictures = self._at(_ticks(start, end, rate), end, options)
        elif self.probe.frame_rate > _HIGH_SPEED:
            times = [start, *_ticks(start + _SLACK, end - _SLACK, _THINNED_RATE)]
            pictures = _distinct(self._at(times, end, options))
        else:
            pictures = self._every(start, end, options)
        for time, picture in pictures:
            yield Frame(time, self._paint(picture, size, colour))

    def pictures(self, start: float, end: float) -> Iterator[Picture]:
        """Every picture on screen in [start, end), unpainted, and decoded with no shortcut."""
        start, end = max(start, self.probe.start, 0), min(end, self.probe.seconds)
        return (picture for _, picture in self._every(start, end, {}))

    def _every(self, start: float, end: float, options: dict[str, str]) -> Pictures:
        request, time = Request(lambda *_: True), start + _INSTANT
        while time < end:
            picture = self._decoding(options).picture_at(time, request, then=time)
            if picture is None or picture.time >= end:
                return
            if picture.until > time:
                yield max(picture.time, 0.0), picture
                time = picture.until + _INSTANT
            else:  # pictures are missing here
                time += max(self.probe.step / 2, _SLACK)

    def _at(
        self, times: Sequence[float], resume: float, options: dict[str, str], patience: float = 0.0
    ) -> Pictures:
        """The picture on screen at each time. A later call may go on from `resume`."""

        def wants(begins: float, ends: float) -> bool:
            following = bisect_left(times, begins - _SLACK)
            return ends > resume or (following < len(times) and times[following] + _SLACK < ends)

        request = Request(wants, patience)
        for time, then in zip(times, [*times[1:], resume], strict=False):
            picture = self._decoding(options).picture_at(time + _SLACK, request, then + _SLACK)
            if picture and picture.time <= time + max(_EARLY, patience) + _SLACK:
                yield time, picture

    def _decoding(self, options: dict[str, str]) -> Decoder:
        if self._decoder and self._decoder.options != options:
            self._decoder.close()
            self._decoder = None
        self._decoder = self._decoder or Decoder(self._source, self.probe, options, self.damage)
        return self._decoder

    def enlarged(self, pixels: int) -> np.ndarray:
        """The frame that was last given, in grey, at up to this many pixels."""
        assert self._painted
        picture, (width, height) = self._painted[0], (self.probe.width, self.probe.height)
        size = scaled_size(width, height, min(pixels, width * height))
        return self._painter.paint(picture.frame, picture.pixel_shape, size, False)

    def _paint(self, picture: Picture, size: Size, colour: bool) -> np.ndarray:
        """A picture that stays on screen is painted once, and given as the same array."""
        last, look = self._painted, (size, colour)
        if last is None or last[0].frame is not picture.frame or last[1] != look:
            image = self._painter.paint(picture.frame, picture.pixel_shape, size, colour)
            last = self._painted = picture, look, image
        return last[2]


def _ticks(start: float, end: float, rate: float) -> list[float]:
    first, beyond = (math.ceil(time * rate - _INSTANT) for time in (start, end))
    return [tick / rate for tick in range(first, beyond)]


def _distinct(pictures: Pictures) -> Pictures:
    last = None
    for _, picture in pictures:
        if picture.time != last:
            last = picture.time
            yield max(last, 0.0), picture
