"""When two sound tracks differ along the line between their pictures, and which is the richer."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from vcd.differences.line import across, reach
from vcd.differences.sound_windows import Pair, Sounds, Window, windows
from vcd.differences.spectra import CELL, RATE
from vcd.match import Match
from vcd.media.sound import Sound
from vcd.spans import Span, duration, length, outside, united

IN_STEP = 0.25  # seconds: up to 0.12 from codecs and containers, and the error of the line
_SHORTEST = 1.9 * CELL / RATE  # seconds; a codec's faults and the cells at a cut are shorter
_MISSING_END = 1.0  # seconds
_EDGE = 0.15  # seconds beside damage or the end of a track, where a codec has not settled


class Difference(NamedTuple):
    start: float
    end: float
    other_is_silent: bool  # or has no sound track there


@dataclass
class Findings:
    """About one of the two tracks, on its own clock."""

    #: Where it has sound that is not heard in the other.
    differences: list[Difference] = field(default_factory=list)
    #: Where only the other is damaged.
    undamaged: list[Span] = field(default_factory=list)
    out_of_step: float = 0.0  # seconds that the other has only at another time in the picture
    swapped: float = 0.0  # seconds that the other has with two channels swapped
    sounding: float = 0.0  # seconds
    channels: int = 0
    # The rest is summed over the time for which both are sounding.
    together: float = 0.0  # seconds
    wide_bands: np.ndarray = field(default_factory=lambda: np.zeros(0))
    components: np.ndarray = field(default_factory=lambda: np.zeros(0))
    noise: float = 0.0  # the usual share of it that the other does not explain


def compare_sound(
    sounds: Sounds,
    matches: Sequence[Match],
    ignored: tuple[Sequence[Span], Sequence[Span]],
    heartbeat: Callable[[], None],
    enough: float = math.inf,
) -> tuple[Findings, Findings]:
    """It stops early once each track has `enough` seconds of differences in one piece."""
    sides = [_Side(sound, matches, side, ignored[side]) for side, sound in enumerate(sounds)]
    steps = (
        (match, tried)
        for match in matches
        for tried in windows(sounds, match, (reach(match, matches, 0), reach(match, matches, 1)))
    )
    for number, (match, tried) in enumerate(steps, 1):
        heartbeat()
        for side, order in zip(sides, (1, -1), strict=True):
            for pair in tried:
                side.note(*pair[::order])
                side.note_timing(pair[::order][0], _is_in_step(match, pair))
            side.measure(*tried[-1][::order])
        # Looking only at powers of two keeps the time linear.
        if number.bit_count() == 1 and all(
            _overlap(span, side.unheard()) >= enough
            for side, span in zip(sides, match.spans, strict=True)
            if side.sound
        ):
            break
    for number, side in enumerate(sides):
        other = sides[1 - number]
        side.findings.differences = side.differences()
        side.findings.out_of_step = length(side.out_of_step())
        side.findings.noise = float(np.median(side.noises or [0]))
        lost = [
            across(match, 1 - number, part)
            for match in matches
            for span in other.damage
            for part in _inside(span, reach(match, matches, 1 - number))
        ]
        holes = [*side.excused(), (-math.inf, side.shared[0]), (side.shared[1], math.inf)]
        side.findings.undamaged = _without(lost, holes)
    return sides[0].findings, sides[1].findings


def _is_in_step(match: Match, pair: Pair) -> bool:
    return abs(match.video_time(pair[0].start) - pair[1].start) < IN_STEP


class _Side:
    """What has been heard of one track so far. A moment is held if it is at any lag tried."""

    def __init__(
        self, sound: Sound | None, matches: Sequence[Match], side: int, ignored: Sequence[Span]
    ) -> None:
        self.sound, self.findings = sound, Findings()
        self.damage = sound.damage if sound else []
        self.noises: list[float] = []
        self.shared = math.inf, -math.inf  # from the first to the last time that both tracks have
        self._matched = [match.spans[side] for match in matches]
        self._ignored = ignored
        self._unheard: list[Span] = []
        self._held: list[Span] = []
        self._tone: list[Span] = []
        self._both: list[Span] = []
        self._in_step: list[Span] = []
        self._shifted: list[Span] = []

    def note(self, window: Window, other: Window) -> None:
        _extend(self._unheard, window, window.hearing.unheard)
        _extend(self._held, window, ~window.hearing.unheard)
        _extend(self._tone, window, window.hearing.unheard & window.spectra.line_up_tone())
        _extend(self._both, window, window.hearing.unheard & other.spectra.sounding)

    def note_timing(self, window: Window, is_in_step: bool) -> None:
        heard = window.spectra.sounding & ~window.hearing.unheard
        _extend(self._in_step if is_in_step else self._shifted, window, heard)

    def measure(self, window: Window, other: Window) -> None:
        spectra, findings = window.spectra, self.findings
        both = spectra.sounding & other.spectra.sounding
        if (shared := window.shared)[0] < shared[1]:
            start, end = shared[0] + _EDGE, shared[1] - _EDGE
            self.shared = min(self.shared[0], start), max(self.shared[1], end)
        findings.sounding += spectra.sounding.sum() * window.step
        findings.channels = max(findings.channels, spectra.power.shape[2])
        if both.any():
            findings.together += both.sum() * window.step
            findings.wide_bands = _sum(findings.wide_bands, spectra.wide_bands(both))
            findings.components = _sum(findings.components, spectra.components(both))
            findings.swapped += window.hearing.is_swapped * both.sum() * window.step
            self.noises.append(window.hearing.noise)

    def excused(self) -> list[Span]:
        return [*self._ignored, *((start - _EDGE, end + _EDGE) for start, end in self.damage)]

    def unheard(self) -> list[Span]:
        tone = _without(self._tone, self._matched)
        return _lasting(_without(self._unheard, [*self._held, *tone, *self.excused()]))

    def out_of_step(self) -> list[Span]:
        unmatched = outside((-math.inf, math.inf), self._matched)
        return _without(self._shifted, [*self._in_step, *unmatched, *self.excused()])

    def differences(self) -> list[Difference]:
        spans = self.unheard()
        if self.shared[0] < self.shared[1]:
            ends = (-math.inf, self.shared[0]), (self.shared[1], math.inf)
            spans = _lasting(
                _without(spans, [e for e in ends if _overlap(e, spans) < _MISSING_END])
            )
        alone = _without(spans, self._both)
        return [Difference(*span, _overlap(span, alone) > duration(span) / 2) for span in spans]


def _lasting(spans: list[Span]) -> list[Span]:
    return [span for span in spans if duration(span) >= _SHORTEST]


def _extend(spans: list[Span], window: Window, cells: np.ndarray) -> None:
    edges = window.start + window.step * np.flatnonzero(np.diff(cells, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2).tolist():
        if spans and abs(spans[-1][1] - start) < 1e-6:
            start = spans.pop()[0]
        spans.append((start, end))


def _without(spans: Sequence[Span], holes: Sequence[Span]) -> list[Span]:
    """In one sweep, as there may be very many of both."""
    kept = united(spans, 1e-6)
    gaps = deque(outside((-math.inf, math.inf), holes))
    parts: list[Span] = []
    for span in kept:
        while gaps and gaps[0][0] < span[1]:
            parts += _inside(span, gaps[0])
            if gaps[0][1] > span[1]:
                break
            gaps.popleft()
    return parts


def _inside(span: Span, other: Span) -> list[Span]:
    start, end = max(span[0], other[0]), min(span[1], other[1])
    return [(start, end)] if start < end else []


def _overlap(span: Span, spans: list[Span]) -> float:
    """`spans` are in order."""
    near = spans[max(bisect_left(spans, span[:1]) - 1, 0) : bisect_left(spans, span[1:])]
    return length(part for other in near for part in _inside(span, other))


def _sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    size = max(len(first), len(second))
    return np.pad(first, (0, size - len(first))) + np.pad(second, (0, size - len(second)))
