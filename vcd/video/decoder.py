"""Decoding just enough to have the picture that is on screen at a given time."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import av
from av.video.frame import PictureType

from vcd.video import packets
from vcd.video.damage import note
from vcd.video.limits import MAX_PIXELS
from vcd.video.packets import Timed
from vcd.video.probe import Probe, Span
from vcd.video.source import Source
from vcd.video.track import Track

#: Whether the picture that is on screen from one time until another will be asked for.
Wanted = Callable[[float, float], bool]

_MOST_IN_FLIGHT = 64
_WORTH_A_SEEK = 30.0  # seconds, where keyframes have proved false


class Picture(NamedTuple):
    frame: av.VideoFrame
    time: float
    until: float


class Decoder:
    def __init__(
        self, source: Source, probe: Probe, options: dict[str, str], damage: list[Span]
    ) -> None:
        self.options = options
        self._source, self._probe, self._damage = source, probe, damage
        self._key_times = probe.keyframes["time"].copy()
        self._false_keys: set[int] = set()
        self._packets: Iterator[Timed] = iter(())
        self._in_flight: dict[int, tuple[float, float]] = {}
        self._ready: deque[Picture] = deque()
        self._fed = -1  # the number of the last packet read
        self._complete_from = math.inf  # no picture that is on screen from here on was passed over
        self._drained = True
        self._open()

    def close(self) -> None:
        self._track.close()

    def keyframe_before(self, time: float) -> int:
        keyframe = max(int(self._key_times.searchsorted(time, "right")) - 1, 0)
        while keyframe in self._false_keys:
            keyframe -= 1
        return keyframe

    def picture_at(self, time: float, wanted: Wanted, then: float) -> Picture | None:
        """The last picture that begins by `time`, or else the first; `then` is asked for next."""
        ready = self._ready
        if not self._can_go_on_to(time):
            self._start_before(time, wanted, then)
        while True:
            while len(ready) > 1 and ready[1].time <= time:
                ready.popleft()
            if len(ready) > 1 or (ready and ready[0].until > time) or self._drained:
                self._complete_from = max(
                    self._complete_from, min(time, ready[0].time) if ready else time
                )
                return ready[0] if ready else None
            self._feed(time, wanted, then)

    def _open(self) -> None:
        self._track = Track(self._source, self._probe.track)
        self._untouched = True
        self._context = self._track.stream.codec_context
        self._context.thread_count = 1
        self._context.options = {"max_pixels": str(MAX_PIXELS), **self.options}
        self._context.open()  # now, since some decoders keep the `skip_frame` they are opened with

    def _can_go_on_to(self, time: float) -> bool:
        if time < self._complete_from:
            return False
        if self._ready and time < self._ready[-1].until:
            return True
        return not self._drained and not self._worth_seeking(time)

    def _worth_seeking(self, time: float) -> bool:
        keyframe = self.keyframe_before(time)
        if self._false_keys and self._ready:
            return self._key_times[keyframe] > self._ready[-1].time + _WORTH_A_SEEK
        return self._probe.keyframes["number"][keyframe] > self._fed + 1

    def _start_before(self, time: float, wanted: Wanted, then: float) -> None:
        """Start at the last keyframe that really yields a picture by `time`."""
        while True:
            keyframe = self.keyframe_before(time)
            self._seek(keyframe)
            self._complete_from = time
            if keyframe == 0:
                return
            give_up = self._fed + _MOST_IN_FLIGHT
            while not self._ready and not self._drained and self._fed < give_up:
                self._feed(time, wanted, then)
            if self._ready and self._is_sound_start(self._ready[0], time):
                return
            self._false_keys.add(keyframe)

    def _is_sound_start(self, picture: Picture, time: float) -> bool:
        if self._probe.intra:
            return True
        frame = picture.frame
        whole = frame.key_frame or frame.pict_type == PictureType.I or self._probe.codec == "h264"
        return whole and picture.time <= time

    def _seek(self, keyframe: int) -> None:
        probe = self._probe
        found = None
        if keyframe or not self._untouched:
            found = packets.seek(self._track, probe, keyframe)
            if found is None:
                self.close()
                self._open()
        found = found or packets.from_start(self._track, probe, keyframe)
        self._packets = packets.timed(found, self._track.tick, probe, keyframe)
        self._context.flush_buffers()
        self._in_flight.clear()
        self._ready.clear()
        self._fed = int(probe.keyframes["number"][keyframe]) - 1
        self._began = float(self._key_times[keyframe])
        self._untouched = self._drained = False

    def _feed(self, time: float, wanted: Wanted, then: float) -> None:
        timed = next(self._packets, None)
        if timed is None:
            self._decode(None)
            return
        probe = self._probe
        packet, self._fed, begins, ends = timed
        if ends > time and wanted(begins, ends):
            self._context.skip_frame = "DEFAULT"
        elif probe.intra:
            return
        elif probe.ordered:
            self._context.skip_frame = "DEFAULT" if packet.is_keyframe else "NONREF"
        self._in_flight[timed.number] = (begins, ends)
        packet.pts = timed.number
        self._decode(timed)
        # Rather than feed the decoder until it lets go of the picture, empty it.
        if probe.ordered and begins <= time < ends and not self._false_keys:
            if then == math.inf or self._worth_seeking(then):
                self._decode(None)

    def _decode(self, timed: Timed | None) -> None:
        self._drained = timed is None
        try:
            frames = self._context.decode(timed and timed.packet)
        except av.FFmpegError:
            frames = []
            if timed and timed.time > self._began:
                note(self._damage, timed.time, timed.until)
        self._source.heartbeat()
        flight = self._in_flight
        most = _MOST_IN_FLIGHT
        if not self._probe.ordered:
            most = self._context.reorder_depth + len(frames)
        while timed and len(flight) > most:
            del flight[next(iter(flight))]
        for frame in frames:
            # Where stamps are in the order of decoding, pictures take them in turn.
            number = frame.pts if self._probe.ordered else next(iter(flight), None)
            if number in flight:
                picture = Picture(frame, *flight.pop(number))
                if frame.is_corrupt:
                    note(self._damage, picture.time, picture.until)
                if not self._ready or picture.time > self._ready[-1].time:
                    self._ready.append(picture)
