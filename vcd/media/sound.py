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
_RUN_UP = 1.2  # seconds that are decoded before those asked for; no packet is longer
_EIGHT_BITS = ("pcm_u8", "pcm_s8")
_OPPOSED = -0.5  # a correlation
_LOUDEST = 16.0  # times full scale; only garbage decodes to more


class Block(NamedTuple):
    time: float
    samples: np.ndarray  # float32, channels by samples; full scale is 1

    def mono(self) -> np.ndarray:
        """The channels' mean. One that is out of phase with the loudest would cancel it."""
        if len(self.samples) == 1:
            return self.samples[0]
        products = self.samples @ self.samples.T
        energies = products.diagonal()
        is_opposed = products[energies.argmax()] < _OPPOSED * np.sqrt(energies * energies.max())
        return (np.where(is_opposed, -1, 1) / len(products)).astype(np.float32) @ self.samples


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
                self._heartbeat()
                samples = frame.to_ndarray().reshape(frame.samples, -1).T.copy()
                if not np.abs(samples).max() < _LOUDEST:
                    note(self.damage, at / rate, (at + frame.samples) / rate)
                    samples[~(np.abs(samples) < _LOUDEST)] = 0
                yield at, samples
                at += frame.samples

    def _runs(self, start: float) -> Iterator[tuple[tuple, av.AudioFrame]]:
        """Frames of about a second, each after the start and format of its unbroken run.

        A frame costs as much to pass on as to decode, so the decoder's are joined first.
        """
        run: tuple = ()
        following, joined, waiting = -math.inf, av.AudioFifo(), 0.0
        for time, frame in self._frames(start):
            frame.pts, is_joined = None, False
            if run and (time is None or abs(time - following) <= _JITTER):
                try:
                    joined.write(frame)
                    is_joined = True
                except ValueError:  # the format has changed
                    pass
            if not is_joined:
                if rest := joined.read():
                    yield run, rest
                if run and time is not None:
                    self._note_if_lost((following, time))
                following = following if time is None else time
                run = following, frame.sample_rate, frame.layout.name, frame.format.name
                joined = av.AudioFifo()
                joined.write(frame)
            seconds = frame.samples / run[1]
            following += seconds
            self._seconds += seconds
            if (waiting := waiting + seconds) >= 1 and (whole := joined.read()):
                waiting = 0.0
                yield run, whole
        if rest := joined.read():
            yield run, rest

    def _note_if_lost(self, gap: Span) -> None:
        """A gap is damage where the picture is damaged too: the demuxer has dropped packets."""
        near = (gap_between(gap, span) < _LONGEST_OVERLAP for span in self._video.probe.damage)
        if gap[0] + _JITTER < gap[1] and any(near):
            note(self.damage, *gap)

    def _frames(self, start: float) -> Iterator[tuple[float | None, av.AudioFrame]]:
        """Only the first frame of a packet has a time."""
        decoder, time, tick = None, 0.0, None
        for packet, time in timed_packets(self._video, self._number, self._heartbeat, start):
            if time < start - _RUN_UP:
                continue
            if tick is None:
                decoder, tick = self._opened(packet), float(packet.time_base)
            self._bytes += packet.size
            packet.pts = packet.dts = round(time / tick)
            try:
                frames = decoder.decode(packet) if decoder else None
            except av.FFmpegError:
                frames = None
            if (frames is None or packet.is_corrupt) and time >= start:  # seeking upsets decoders
                note(self.damage, time, time + ((packet.duration or 0) * tick or _JITTER))
            begins: float | None = time
            for frame in frames or ():
                # The decoder moves the stamp on by the priming samples that it drops.
                stamp = frame.pts
                yield begins if begins is None or stamp is None else stamp * tick, frame
                begins = None
        if decoder and self._seconds:
            with suppress(av.FFmpegError):
                yield from ((None, frame) for frame in decoder.decode(None))
        elif self._bytes:
            note(self.damage, start, time)

    def _opened(self, packet: av.Packet) -> av.AudioCodecContext | None:
        if decoder := cast(av.AudioStream, packet.stream).cctx:
            decoder.thread_count = 1
            decoder.options = {"err_detect": "crccheck+explode"}
            is_exact = decoder.codec.lossless and not decoder.codec.lossy
            self.is_lossless = is_exact and decoder.name not in _EIGHT_BITS
        return decoder


def _converted(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[av.AudioFrame]:
    resampler = av.AudioResampler("flt", rate=rate, frame_size=rate, threads=1)
    for frame in frames:
        frame.pts = None
        yield from resampler.resample(frame)
    yield from resampler.resample(None)
