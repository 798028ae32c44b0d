"""A sound track's samples and spectra at any times, each part decoded once."""

import math

import numpy as np

from vcd.media.sound import Sound
from vcd.media.video import Video
from vcd.methods.sound.spectrogram import FRAME, RATE, band_powers
from vcd.spans import Span, gap_between

_PAGE = 4 * RATE  # samples
_MOST_PAGES = 400


class SampleCache:
    def __init__(self, video: Video, track: int) -> None:
        self.seconds = video.probe.seconds
        self._sound = Sound(video, track, video.heartbeat)
        self._pages: dict[int, np.ndarray] = {}

    def is_damaged(self, span: Span) -> bool:
        """As far as it has been read."""
        return any(gap_between(span, lost) < 0 for lost in self._sound.damage)

    def bands(self, times: np.ndarray, octaves: float = 0.0) -> np.ndarray:
        """Of the frame around each time."""
        starts = np.rint(times * RATE).astype(int) - FRAME // 2
        first = int(starts.min())
        return band_powers(self.read(first, int(starts.max()) + FRAME), starts - first, octaves)

    def read(self, first: int, beyond: int) -> np.ndarray:
        """By their numbers, in mono. There is silence around the track."""
        numbers = range(first // _PAGE, math.ceil(beyond / _PAGE))
        if missing := [number for number in numbers if number not in self._pages]:
            if len(self._pages) > _MOST_PAGES:
                self._pages = {n: page for n, page in self._pages.items() if n in numbers}
            for run in np.split(np.array(missing), np.flatnonzero(np.diff(missing) > 1) + 1):
                self._decode(int(run[0]), len(run))
        samples = np.concatenate([self._pages[number] for number in numbers])
        return samples[first - numbers[0] * _PAGE :][: beyond - first]

    def _decode(self, first: int, count: int) -> None:
        samples = np.zeros(count * _PAGE, np.float32)
        start, end = max(first * _PAGE / RATE, 0.0), (first + count) * _PAGE / RATE
        for block in self._sound.blocks(RATE, start, end) if start < end else ():
            at, mono = round(block.time * RATE) - first * _PAGE, block.mono()
            samples[at : at + len(mono)] = mono[: len(samples) - at]
        self._pages |= dict(enumerate(np.split(samples, count), first))
