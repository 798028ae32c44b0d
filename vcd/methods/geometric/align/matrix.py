"""Score every frame of one stretch against every frame of another."""

import math
from typing import NamedTuple, Self

import cv2
import numpy as np

from vcd.methods.blank import is_colour_bars
from vcd.methods.geometric.align.pictures import inverse, overlap, warp
from vcd.methods.geometric.align.registration import ALIKE, FrameMatch, Pairing, noise
from vcd.spans import Span

MOST_ROWS = 32  # a second
JITTER = 0.09  # seconds that a partner may lie off its line, as when frames are dropped
BLANK_ENERGY = 0.015  # the energy of detail below which a picture shows nothing


class Window(NamedTuple):
    """The times of the rows, in the leading video, and of the columns, in the following one."""

    pairing: Pairing
    times: np.ndarray
    step: float
    partners: np.ndarray
    partner_step: float
    is_open: np.ndarray  # for each row and column, whether a track may pass there

    @classmethod
    def of(
        cls, pairing: Pairing, seed: FrameMatch, rows: Span, columns: Span, least_step: float = 0.01
    ) -> Self:
        """The seed is one of its cells."""
        lead, follow = pairing.lead, pairing.follow
        step = lead.period * math.ceil(max(1 / MOST_ROWS, least_step) / lead.period)
        partner_step = follow.period * math.ceil(least_step / follow.period)
        times = lead.times(rows, seed.time, step)
        partners = follow.times(columns, seed.partner, partner_step)
        is_open = np.ones((len(times), len(partners)), bool)
        return cls(pairing, times, step, partners, partner_step, is_open)

    def has_tried(self, time: float, partner: float) -> bool:
        row, column = abs(self.times - time).argmin(), abs(self.partners - partner).argmin()
        is_inside = self.times[0] <= time <= self.times[-1]
        is_inside &= self.partners[0] <= partner <= self.partners[-1]
        return bool(is_inside and self.is_open[row, column])


class Scores(NamedTuple):
    transforms: np.ndarray  # one for each row
    likeness: np.ndarray
    is_blank: np.ndarray  # on both sides
    tolerance: np.ndarray  # for each row, the likeness lost by noise, or by being a little late


def score(window: Window, transforms: np.ndarray) -> Scores:
    """Takes one transform for all the rows, or one for each."""
    pairing, size = window.pairing, window.pairing.other_size
    inverses = [inverse(transform) for transform in transforms]
    masks = np.array([overlap(back, size, pairing.size) for back in inverses])
    left, top, width, height = cv2.boundingRect(masks.max(axis=0).astype(np.uint8))
    # Detail is smooth, so every other pixel is plenty.
    part = tuple(
        slice(n - n % 2, n + max(side, 1), 2) for n, side in ((top, height), (left, width))
    )
    cut = tuple(slice(each.start // 2, (each.stop + 1) // 2) for each in part)
    masks = masks[:, *part].reshape(len(masks), -1)
    backs = inverses * (len(window.times) // len(inverses))
    pictures = zip(map(pairing.own, window.times.tolist()), backs, strict=True)
    rows = masks * np.array([warp(*each, size, 2)[cut] for each in pictures]).reshape(
        len(backs), -1
    )
    columns = np.array([pairing.other(time)[part] for time in window.partners.tolist()])
    columns = columns.reshape(len(columns), -1)
    areas = masks.sum(axis=1, keepdims=True) + 1
    own, other = (rows**2).sum(axis=1, keepdims=True) / areas, masks @ (columns**2).T / areas
    likeness = rows @ columns.T / areas / np.sqrt((own + 1e-3) * (other + 1e-3))
    is_blank = (own < BLANK_ENERGY) & (other < 2 * BLANK_ENERGY)
    are_bars = _are_bars(window)
    is_blank[are_bars] = likeness[are_bars] > ALIKE
    likeness[~window.is_open] = -1

    best, reach = likeness.argmax(axis=1), max(1, round(JITTER / window.partner_step))
    rows_at = np.arange(len(rows))
    beside = [likeness[rows_at, (best + n).clip(0, len(columns) - 1)] for n in (-reach, reach)]
    top = likeness[rows_at, best]
    tolerance = (top - np.maximum(*beside)) + 8 * noise(top)
    shape = (len(rows), 3, 3)
    return Scores(
        np.broadcast_to(transforms, shape), likeness, is_blank & window.is_open, tolerance
    )


def _are_bars(window: Window) -> np.ndarray:
    """Looked for twice a second."""
    every = max(1, round(0.5 / window.step))
    seen = [is_colour_bars(window.pairing.lead.at(time).image) for time in window.times[::every]]
    return np.repeat(seen, every)[: len(window.times)]
