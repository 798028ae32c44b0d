"""Find the right moment in a scene that looks the same throughout, by its motion alone."""

from collections.abc import Iterator

import cv2
import numpy as np

from vcd.methods.geometric.align import overlap, warp
from vcd.methods.geometric.compiled import compiled
from vcd.methods.geometric.pairing import Details, Pairing
from vcd.spans import Span

LEAD_RATE, FOLLOW_RATE = 5, 12.5
SPEEDS = 2.0 ** (np.arange(-12, 13) / 12)
#: A correlation counts neither for nor against at this share of the moment's best, which noise
#: and overlays lower for the true partner too.
CHANCE, LEAST_CHANCE = 0.6, 0.08
LEAST_SUM = 1.2


def _movements(
    details: Details, span: Span, rate: float, transform: np.ndarray | None, inside: np.ndarray
) -> np.ndarray:
    """For each tick, how the picture differs from the second around it, as a unit vector."""
    shown = np.flatnonzero(inside)
    ticks = np.arange(span[0], span[1], 1 / rate)
    pictures = np.zeros((len(ticks), len(shown)), np.float32)
    for row, tick in zip(pictures, ticks, strict=True):
        if frame := details.reel.at(tick):
            picture = details.of(frame)
            if transform is not None:
                picture = warp(picture, transform, inside.shape[::-1])
            row[:] = picture.ravel()[shown]
    changes = pictures - cv2.blur(pictures, (1, round(1.4 * rate) | 1))
    changes -= changes.clip(-0.025, 0.025)  # the encoder's flicker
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
    pairing: Pairing, lead_span: Span, follow_span: Span, transform: np.ndarray
) -> Iterator[tuple[float, float, float]]:
    """Times in lead and follower that move alike, with the speed between them; best first."""
    lead, follow = pairing.lead.half, pairing.follow.half
    lead_span, follow_span = lead.reel.clip(lead_span), follow.reel.clip(follow_span)
    inside = overlap(transform, lead.size, follow.size)
    if inside.sum() < 20 or min(end - start for start, end in (lead_span, follow_span)) < 1:
        return
    leading = _movements(lead, lead_span, LEAD_RATE, None, inside)
    gains = leading @ _movements(follow, follow_span, FOLLOW_RATE, transform, inside).T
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
        yield lead_span[0] + row / LEAD_RATE, follow_span[0] + column / FOLLOW_RATE, float(speed)
