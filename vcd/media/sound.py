"""The samples of a sound track, on the picture's clock."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, cast

import av
import numpy as np

from vcd.media.damage import note
from vcd.media.side_track import timed_packets
from vcd.media.source import nothing
from vcd.media.video import Video
from vcd.spans import Span, gap_between

_JITTER = 0.03  # seconds by which a stamp may be off while the samples still run on
_LONGEST_OVERLAP = 1.0  # seconds; where recordings are joined, a little sound is covered up
_EIGHT_BITS = ("pcm_u8", "pcm_s8")
_LOUDEST = 16.0  # times full scale; only garbage decodes to more


class Block(NamedTuple):
    time: float
    samples: np.ndarray  # float32, channels by samples; full scale is 1


class Sound:
    """The sound track with that `Stream.number`. The attributes tell what reading has met."""

    def __init__(self, video: Video, number: int, heartbeat: Callable[[], None] = nothing) -> None:
        self._video, self._number, self._heartbeat = video, number, heartbeat
        self.damage: list[Span] = []
        self.is_lossless = False
        self._bytes, self._seconds = 0, 0.0

    @property
    def bit_rate(self) -> float:
        return 8 * self._bytes / self._seconds if self._seconds else 0.0

    def blocks(self, rate: int, start: float = 0.0, end: float = math.inf) -> Iterator[Block]:
        """What the track holds of [start, end), in blocks of up to a second that follow on.

        Gaps, and packets that cannot be decoded, are silence. The number of channels is the
        track's own, and changes where it does.
        """
        reached, beyond = round(start * rate), end * rate
        has_begun = False
        for at, samples in self._resampled(rate, start):
            while has_begun and reached < min(at, beyond):
                self._heartbeat()
                count = math.ceil(min(at - reached, beyond - reached, rate))
                yield Block(reached / rate, np.zeros((len(samples), count), np.float32))
                reached += count
            if has_begun and at < reached - _LONGEST_OVERLAP * rate and reached > start * rate + 1:
                note(self.damage, at / rate, (at + samples.shape[1]) / rate)
            has_begun, reached = True, max(reached, at)
            if reached >= beyond:
                return
            samples = samples[:, reached - at : math.ceil(min(beyond - at, samples.shape[1]))]
            if samples.size:
                yield Block(reached / rate, samples)
                reached += samples.shape[1]

    def _resampled(self, rate: int, start: float) -> Iterator[tuple[int, np.ndarray]]:
        """Samples, and the place of their first on a clock that ticks at `rate`."""
        for (begins, *_), run in groupby(self._runs(start), itemgetter(0)):
            at = round(begins * rate)
            for frame in _converted(map(itemgetter(1), run), rate):
                samples = frame.to_ndarray().reshape(frame.samples, -1).T.copy()
                if not np.abs(samples).max() < _LOUDEST:
                    note(self.damage, at / rate, (at + frame.samples) / rate)
                    samples[~(np.abs(samples) < _LOUDEST)] = 0
                yield at, samples
                at += frame.samples

    def _runs(self, start: float) -> Iterator[tuple[tuple, av.AudioFrame]]:
        """Each frame, after the start and format of the unbroken run that it belongs to."""
        run: tuple = ()
        following = -math.inf
        for time, frame in self._frames(start):
            form = frame.sample_rate, frame.layout.name, frame.format.name
            if form != run[1:] or (time is not None and abs(time - following) > _JITTER):
                if run and time is not None:
                    self._note_if_lost((following, time))
                following = following if time is None else time
                run = (following, *form)
            following += frame.samples / frame.sample_rate
            self._seconds += frame.samples / frame.sample_rate
            yield run, frame

    def _note_if_lost(self, gap: Span) -> None:
        """A gap is damage where the picture is damaged too: the demuxer has dropped packets."""
        near = (gap_between(gap, span) < _LONGEST_OVERLAP for span in self._video.probe.damage)
        if gap[0] + _JITTER < gap[1] and any(near):
            note(self.damage, *gap)

    def _frames(self, start: float) -> Iterator[tuple[float | None, av.AudioFrame]]:
        """Only the first frame of a packet has a time."""
        decoder, time = None, 0.0
        for packet, time in timed_packets(self._video, self._number, self._heartbeat, start):
            self._heartbeat()
            self._bytes += packet.size
            decoder = cast(av.AudioStream, packet.stream).cctx
            tick, frames = float(packet.time_base), None
            if decoder:
                if not decoder.is_open:
                    decoder.thread_count = 1
                    decoder.options = {"err_detect": "crccheck+explode"}
                    is_exact = decoder.codec.lossless and not decoder.codec.lossy
                    self.is_lossless = is_exact and decoder.name not in _EIGHT_BITS
                packet.pts = packet.dts = round(time / tick)
                with suppress(av.FFmpegError):
                    frames = decoder.decode(packet)
            if (frames is None or packet.is_corrupt) and time >= start:  # seeking upsets decoders
                note(self.damage, time, time + ((packet.duration or 0) * tick or _JITTER))
            for number, frame in enumerate(frames or ()):
                # The decoder moves the stamp on by the priming samples that it drops.
                yield None if number else time if frame.pts is None else frame.pts * tick, frame
        if decoder and self._seconds:
            with suppress(av.FFmpegError):
                yield from ((None, frame) for frame in decoder.decode(None))
        elif self._bytes:
            note(self.damage, start, time)


def _converted(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[av.AudioFrame]:
    resampler = av.AudioResampler("flt", rate=rate, frame_size=rate, threads=1)
    for frame in frames:
        frame.pts = None
        yield from resampler.resample(frame)
    yield from resampler.resample(None)
