"""Find the right moment in a scene that looks the same throughout, by its motion alone."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import cv2
import numpy as np

from vcd.media.picture import Size
from vcd.media.video import Frame
from vcd.methods.geometric.align import inverse, overlap, warp
from vcd.methods.geometric.compiled import compiled
from vcd.methods.geometric.pairing import Details, Pairing, Sighting
from vcd.spans import Span

LEAD_RATE, FOLLOW_RATE = 5, 12.5
SPEEDS = 2.0 ** (np.arange(-12, 13) / 12)
#: A correlation counts neither for nor against at this share of the moment's best, which noise
#: and overlays lower for the true partner too.
CHANCE, LEAST_CHANCE = 0.6, 0.08
LEAST_SUM = 1.2


class Moment(NamedTuple):
    time: float
    other: float
    speed: float
    transform: np.ndarray


class _Take(NamedTuple):
    """One side of a scene: its ticks, and at each the transform from the seed's frame."""

    details: Details
    ticks: np.ndarray
    transforms: np.ndarray

    @classmethod
    def of(cls, details: Details, span: Span, rate: float, transform: np.ndarray) -> Self:
        ticks = np.arange(*details.reel.clip(span), 1 / rate)
        return cls(details, ticks, np.repeat(transform[None], len(ticks), axis=0))

    def steady(self, lead: Details, scenery: Frame, time: float) -> float:
        """Follow the scenery both ways from `time`. Tells how far it usually strays."""
        first = self.transforms[0].copy()
        middle = int(self.ticks.searchsorted(time))
        for numbers in (range(middle, len(self.ticks)), range(middle - 1, -1, -1)):
            last = first
            for n in numbers:
                if frame := self.details.reel.at(self.ticks[n]):
                    likeness, fitted = lead.fit(scenery, self.details, frame, last, rounds=8)
                    last = fitted if likeness > 0.5 else last
                self.transforms[n] = last
        return float(np.median(abs(self.transforms - first).max(axis=(1, 2))))

    def movements(self, rate: float, size: Size, shown: np.ndarray) -> np.ndarray:
        """For each tick, how the picture differs from the second around it, as a unit vector."""
        pictures = np.zeros((len(self.ticks), len(shown)), np.float32)
        for row, tick, transform in zip(pictures, self.ticks, self.transforms, strict=True):
            if frame := self.details.reel.at(tick):
                row[:] = warp(self.details.of(frame), transform, size).ravel()[shown]
        changes = pictures - cv2.blur(pictures, (1, round(1.4 * rate) | 1))
        changes -= changes.clip(-0.025, 0.025)  # the encoder's flicker
        changes *= cv2.erode(np.sign(abs(pictures)), np.ones((round(1.4 * rate) | 1, 1)))
        return changes / np.sqrt((changes**2).sum(1, keepdims=True) + 0.015)


@compiled
def _best_runs(gains: np.ndarray, slope: float) -> np.ndarray:
    """For each line of this slope: its best sum, and the row and column at the run's peak."""
    rows, columns = gains.shape
    lead_in = int(slope * rows) + 1
    runs = np.zeros((columns + lead_in, 3), np.float32)
    sums, peaks = np.zeros(len(runs), np.float32), np.zeros((len(runs), 2), np.float32)
    for row in range(rows):
        first = lead_in - int(slope * row + 0.5)
        for column in range(columns):
            line, gain = first + column, gains[row, column]
            if sums[line] <= 0 or gain > peaks[line, 0]:
                peaks[line, 0], peaks[line, 1] = gain, row
            sums[line] = max(sums[line], 0) + gain
            if sums[line] > runs[line, 0]:
                runs[line, 0], runs[line, 1] = sums[line], peaks[line, 1]
                runs[line, 2] = line - lead_in + slope * peaks[line, 1]
    return runs


def moments(
    pairing: Pairing, seed: Sighting, lead_span: Span, follow_span: Span, steadied: bool
) -> Iterator[Moment]:
    """Times in lead and follower that move alike; best first.

    If `steadied`, it is once the scenery is held in place, and only if it strays, as under a
    moving crop.
    """
    lead = _Take.of(pairing.lead.half, lead_span, LEAD_RATE, np.eye(3))
    follow = _Take.of(pairing.follow.half, follow_span, FOLLOW_RATE, seed.transform)
    size = lead.details.size
    shown = np.flatnonzero(overlap(seed.transform, size, follow.details.size))
    if len(shown) < 20 or len(lead.ticks) < LEAD_RATE or len(follow.ticks) < FOLLOW_RATE:
        return
    if steadied:
        takes = (lead, seed.time), (follow, seed.partner.time)
        if max(take.steady(lead.details, seed.frame, time) for take, time in takes) < 0.01:
            return
    gains = lead.movements(LEAD_RATE, size, shown) @ follow.movements(FOLLOW_RATE, size, shown).T
    gains -= np.maximum(
        np.float32(CHANCE) * gains.max(axis=1, keepdims=True), np.float32(LEAST_CHANCE)
    )
    runs = []
    for speed in SPEEDS:
        best = _best_runs(gains, speed * FOLLOW_RATE / LEAD_RATE)
        best[:, 0] *= 1.05 if speed == 1 else 1  # a tie goes to the usual speed
        sums = np.pad(best[:, 0], 1)
        is_peak = (best[:, 0] >= LEAST_SUM) & (best[:, 0] >= np.maximum(sums[:-2], sums[2:]))
        runs += [(*run, speed) for run in best[is_peak].tolist()]
    for _, row, column, speed in sorted(runs, reverse=True):
        nearest = int(np.clip(round(column), 0, len(follow.ticks) - 1))
        transform = follow.transforms[nearest] @ inverse(lead.transforms[int(row)])
        other = follow.ticks[0] + column / FOLLOW_RATE
        yield Moment(float(lead.ticks[int(row)]), float(other), float(speed), transform)
