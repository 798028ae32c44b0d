"""Decoding just enough to have the picture that is on screen at a given time."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import av
from av.video.frame import PictureType

from vcd.media import packets
from vcd.media.damage import note
from vcd.media.packets import Timed
from vcd.media.probe import Probe
from vcd.media.source import ByteSource
from vcd.media.track import Track
from vcd.spans import Span

_MOST_IN_FLIGHT = 64  # packets
_LONGEST_DELAY = 20  # packets that a decoder may take before it gives up a picture
_FALSE_STARTS = 3  # after so many, the keyframes of a file are no longer taken at their word


class Request(NamedTuple):
    """What one run of calls for pictures, at rising times, has in common."""

    #: Whether the picture that is on screen from one time until another will be asked for.
    wants: Callable[[float, float], bool]
    #: How many seconds too late the picture at a keyframe may come and still serve.
    patience: float = 0.0


class Picture(NamedTuple):
    frame: av.VideoFrame
    pixel_shape: float
    time: float
    until: float


class Decoder:
    def __init__(
        self, source: ByteSource, probe: Probe, options: dict[str, str], damage: list[Span]
    ) -> None:
        self.options = options
        self._source, self._probe, self._damage = source, probe, damage
        self._key_times = probe.keyframes["time"].copy()
        self._run_up = 0.0  # how much earlier than the keyframes suggest decoding must start
        self._false_starts = 0  # less the good ones
        self._request: Request | None = None
        self._asked = math.inf
        self._in_flight: dict[int, Span] = {}
        self._ready: deque[Picture] = deque()
        self._open()
        self._reset(iter(()), keyframe=0)

    def close(self) -> None:
        self._track.close()

    def picture_at(self, time: float, request: Request, then: float) -> Picture | None:
        """The last picture that begins by `time`, or else the first; `then` is asked for next."""
        if not self._can_go_on(time, request):
            self._start_before(time, request, then)
        self._asked, self._request = time, request
        ready = self._ready
        while True:
            while len(ready) > 1 and ready[1].time <= time:
                ready.popleft()
            if len(ready) > 1 or (ready and ready[0].until > time) or self._drained:
                return ready[0] if ready else None
            self._feed(time, request, then)

    def _open(self) -> None:
        self._track = Track(self._source, self._probe.track)
        self._track.ignore_other_tracks()
        self._context = self._track.open_decoder(self.options)
        self._untouched = True

    def _keyframe_before(self, time: float) -> int:
        return max(int(self._key_times.searchsorted(time, "right")) - 1, 0)

    def _can_go_on(self, time: float, request: Request) -> bool:
        ready = self._ready
        if time < min(self._asked, ready[0].time if ready else math.inf):
            return False
        if request is not self._request and time < self._passed_over:
            return False
        if self._ended or (ready and time < ready[-1].until):
            return True
        return not self._drained and not self._worth_seeking(time)

    def _worth_seeking(self, time: float) -> bool:
        keyframe = self._keyframe_before(time - self._run_up)
        return self._probe.keyframes["number"][keyframe] > self._fed + 1

    def _start_before(self, time: float, request: Request, then: float) -> None:
        """Start at a keyframe that really yields a picture by `time`, going back until one does."""
        run_up = self._run_up
        while True:
            keyframe = self._keyframe_before(time - run_up)
            self._seek(keyframe)
            while not (self._ready or self._drained or self._overrun > _LONGEST_DELAY):
                self._feed(time, request, then)
            if keyframe == 0 or (self._ready and self._ready[0].time <= time + request.patience):
                break
            run_up = max(2 * run_up, time - self._key_times[keyframe] + 0.01)
        self._false_starts += 1 if run_up > self._run_up else -(self._false_starts > 0)
        if self._false_starts >= _FALSE_STARTS:
            self._run_up, self._false_starts = run_up, 0

    def _seek(self, keyframe: int) -> None:
        found = None
        if keyframe or not self._untouched:
            found = packets.seek(self._track, self._probe, keyframe)
            if found is None:
                self.close()
                self._open()
        self._reset(found or packets.from_start(self._track, self._probe, keyframe), keyframe)
        self._untouched = False

    def _reset(self, found: Iterator[av.Packet], keyframe: int) -> None:
        self._packets = packets.timed(found, self._track.tick, self._probe, keyframe)
        self._context.flush_buffers()
        self._in_flight.clear()
        self._ready.clear()
        self._fed = int(self._probe.keyframes["number"][keyframe]) - 1
        self._overrun = 0  # packets fed that are later than the time asked for
        self._passed_over = -math.inf  # pictures that end by then may not have been decoded
        self._drained = self._ended = False
        # Until a whole picture has come, errors and grey frames follow from the seek itself.
        self._whole_from = self._probe.start if keyframe == 0 or self._probe.intra else math.inf

    def _feed(self, time: float, request: Request, then: float) -> None:
        probe, timed = self._probe, next(self._packets, None)
        if timed is None:
            self._source.check()
            self._ended = True
            self._decode(None)
            return
        packet, self._fed, begins, ends = timed
        self._overrun += begins > time
        field = ends - begins if probe.fields else 0.0
        skip = probe.ordered and not (
            ends + field > time and request.wants(begins - field, ends + field)
        )
        if skip:
            self._passed_over = max(self._passed_over, ends)
            if probe.intra:
                return
        self._context.skip_frame = "NONREF" if skip else "DEFAULT"
        if ends > begins:
            self._in_flight[timed.number] = (begins, ends)
        packet.pts = timed.number
        # Rather than feed the decoder until it lets go of the last picture wanted, empty it.
        is_due = self._decode(timed) and probe.ordered and begins <= time - field < ends
        if is_due and (then == math.inf or self._worth_seeking(then)):
            self._decode(None)
            self._passed_over = math.inf

    def _decode(self, timed: Timed | None) -> bool:
        """Feed the decoder a packet, or None to empty it. Tells whether that went well."""
        self._source.heartbeat()
        self._drained = timed is None
        try:
            frames = self._context.decode(timed.packet if timed else None)
        except av.FFmpegError:
            if timed and self._in_flight.pop(timed.number, None) and timed.time >= self._whole_from:
                note(self._damage, timed.time, timed.until)
            return False
        flight, ordered = self._in_flight, self._probe.ordered
        most = _MOST_IN_FLIGHT if ordered else self._context.reorder_depth + len(frames)
        while timed and len(flight) > most:
            del flight[next(iter(flight))]
        for frame in frames:
            # Where stamps are in the order of decoding, pictures take them in turn.
            number = frame.pts if ordered else min(flight, key=flight.__getitem__, default=None)
            if number in flight:
                self._accept(frame, *flight.pop(number))
        return True

    def _accept(self, frame: av.VideoFrame, time: float, until: float) -> None:
        if self._whole_from == math.inf:
            # The H.264 decoder alone holds pictures back until they are whole.
            if not (
                frame.key_frame or frame.pict_type == PictureType.I or self._probe.codec == "h264"
            ):
                return
            self._whole_from = time
        if frame.is_corrupt and time >= self._whole_from:
            note(self._damage, time, until)
        if not self._ready or time > self._ready[-1].time:
            shape = self._probe.pixel_shape or float(self._context.sample_aspect_ratio or 1)
            self._ready.append(Picture(frame, shape, time, until))
