"""Reading two sound tracks side by side, a few seconds at a time, aligned to the sample."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from vcd.differences.spectra import CELL, MARGIN, RATE, Hearing, Spectra, best_lag, hear
from vcd.match import Match
from vcd.media.sound import Sound
from vcd.spans import Span

_WINDOW = 40 * CELL  # samples that share one lag and one mix of channels
_MOST_LAG = round(0.65 * RATE)  # of the sound against the line of the pictures
_BETTER = 0.9  # of the noise, for another lag or speed to be taken
_DRIFT, _LEAST_GAIN = RATE // 500, 0.1  # samples; noise
_LINE_ERROR, _SPEED_ERROR = 0.2, 3e-4
_TRIAL_WINDOWS = 3
# Sound is played at another speed when film goes to television, and back.
_FILM_RATIOS = (1001 / 1000, 25 / 24, 25 / 24 * 1001 / 1000)
_USUAL_SPEEDS = (1.0, *_FILM_RATIOS, *(1 / ratio for ratio in _FILM_RATIOS))

Sounds = tuple[Sound | None, Sound | None]  # the query's and the video's; None is silence


class Window(NamedTuple):
    """Times are on the track's own clock."""

    start: float
    step: float  # seconds in a cell
    shared: Span  # where both tracks have samples, as far as they have been read
    spectra: Spectra
    hearing: Hearing


Pair = tuple[Window, Window]


def windows(sounds: Sounds, match: Match, reaches: tuple[Span, Span]) -> Iterator[list[Pair]]:
    """Along one piece of the line, until each side's reach is covered or its track has ended.

    Each step gives the pairs that were tried, with the one that fits best last.
    """
    return _windows(sounds, match, reaches, _speed(sounds, match))


def _speed(sounds: Sounds, match: Match) -> float:
    """The measured value is too rough for sound, so the usual ones near it are tried."""
    error = _LINE_ERROR / (match.query_end - match.query_start) + _SPEED_ERROR
    speeds = [s for s in _USUAL_SPEEDS if abs(s / match.speed - 1) <= error] or [match.speed]

    def noise_at(speed: float) -> float:
        trial = islice(_windows(sounds, match, match.spans, speed), _TRIAL_WINDOWS)
        return sum(_noise(tried[-1]) for tried in trial) * (_BETTER if speed == 1 else 1)

    return min(speeds, key=noise_at) if len(speeds) > 1 and all(sounds) else speeds[0]


def _windows(
    sounds: Sounds, match: Match, reaches: tuple[Span, Span], speed: float
) -> Iterator[list[Pair]]:
    rates = RATE, round(RATE * speed)
    middles = [sum(span) / 2 * rate for span, rate in zip(match.spans, rates, strict=True)]
    shift = round(middles[1] - middles[0])  # from a sample of the query to one of the video
    starts = [max(span[0], 0) * rate for span, rate in zip(reaches, rates, strict=True)]
    first = round(min(starts[0], starts[1] - shift)) - _MOST_LAG
    ours = _Reader(sounds[0], rates[0], first - MARGIN)
    theirs = _Reader(sounds[1], rates[1], first + shift - _MOST_LAG - MARGIN)

    def compared(at: int, lag: int) -> Pair:
        moved = shift + lag
        spectra = ours.spectra(at), theirs.spectra(at + moved)
        start = max(ours.extent[0], theirs.extent[0] - moved)
        end = min(ours.extent[1], theirs.extent[1] - moved)
        query, video = (
            Window((at + by) / rate, CELL / rate, ((start + by) / rate, (end + by) / rate), *rest)
            for by, rate, rest in zip(
                (0, moved), rates, zip(spectra, hear(*spectra), strict=True), strict=True
            )
        )
        return query, video

    lag, usual_noise = 0, 0.0
    for at in count(first, _WINDOW):
        pair = compared(at, lag)
        tried = [pair]
        if all(w.spectra.sounding.any() for w in pair) and (
            _noise(pair) > 2 * usual_noise or any(w.hearing.unheard.any() for w in pair)
        ):
            around = theirs.read(at + shift - _MOST_LAG, _WINDOW + 2 * _MOST_LAG)
            found = best_lag(ours.read(at, _WINDOW), around) - _MOST_LAG
            if found != lag and _is_better(better := compared(at, found), pair, found - lag):
                lag = found
                # The lag may have changed late in the window before.
                tried += [compared(at - _WINDOW, lag), better] if at > first else [better]
            usual_noise = _noise(tried[-1])
        yield tried
        done = at + _WINDOW - _MOST_LAG
        if ours.is_past(done, reaches[0][1]) and theirs.is_past(done + shift, reaches[1][1]):
            return


def _is_better(new: Pair, old: Pair, move: int) -> bool:
    """A steady tone fits at any lag, so a long move must gain much."""
    return _noise(new) < _BETTER * _noise(old) - (_LEAST_GAIN if abs(move) > _DRIFT else 0)


def _noise(pair: Pair) -> float:
    return pair[0].hearing.noise + pair[1].hearing.noise + 1e-5


class _Reader:
    """Samples by their number, for as long as they are asked for roughly in order."""

    def __init__(self, sound: Sound | None, rate: int, first: int) -> None:
        self.extent = math.inf, -math.inf  # of the samples met so far
        self._rate, self._has_ended = rate, False
        self._blocks = sound.blocks(rate, max(first, 0) / rate) if sound else iter(())
        self._kept: deque[tuple[int, np.ndarray]] = deque()

    def spectra(self, first: int) -> Spectra:
        return Spectra(self.read(first - MARGIN, _WINDOW + 2 * MARGIN))

    def read(self, first: int, size: int) -> np.ndarray:
        while not self._has_ended and self.extent[1] < first + size:
            if block := next(self._blocks, None):
                at = round(block.time * self._rate)
                self._kept.append((at, block.samples))
                self.extent = min(self.extent[0], at), at + block.samples.shape[1]
            self._has_ended = block is None
        while self._kept and self._kept[0][0] < first - 2 * _WINDOW:
            self._kept.popleft()
        samples = np.zeros((max((len(s) for _, s in self._kept), default=1), size), np.float32)
        for at, kept in self._kept:
            part = kept[:, max(first - at, 0) : max(first + size - at, 0)]
            samples[: len(part), max(at - first, 0) :][:, : part.shape[1]] = part
        return samples

    def is_past(self, sample: int, seconds: float) -> bool:
        return sample >= seconds * self._rate or (self._has_ended and sample >= self.extent[1])
