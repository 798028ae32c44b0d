"""Which of two videos of the same pictures holds more of their detail.

The finest band misleads, since blocks, dither and jagged enlarging all add to it. But every lossy
encoding and every shrinking takes energy from the band of features a few pixels wide, and an
encoder takes it from faint textures first. Sharpening raises faint and strong alike.
"""

from itertools import pairwise
from typing import NamedTuple, Self

import cv2
import numpy as np

_BLURS = (0.6, 1.2, 2.4, 4.8)  # pixels; a band lies between two
_FINEST, _FINE, _MIDDLE = range(3)
_CELL = 16  # pixels
_CLASSES = np.geomspace(0.01, 3000, 56)  # of cells, by their energy in the two coarsest bands
_CLIPPED = 12, 245  # grey levels, beyond which a cell can show no noise
_FLAT_CELLS, _FAINT_ENERGY, _STRONG_ENERGY = 0.2, 0.15, 0.5  # shares


class Advantage(NamedTuple):
    """How far the first is ahead. But for the last two, in powers of two of energy."""

    finest: float
    fine: float
    middle: float
    faint: float  # the middle band, in faint textures
    strong: float  # and at strong edges
    certainty: float  # the middle band's excess over its error: 0 for equals, 1 for a plain loss
    grain: float  # the excess in flat places, in squared grey levels

    def __neg__(self) -> Advantage:
        return Advantage(*(-value for value in self))

    @property
    def has_lost_resolution(self) -> bool:
        """Whether the second is cut off above some frequency, as no sharpening would explain."""
        is_steep = self.finest > 0.8 and self.fine > 3.5 * self.middle
        return self.middle > 0 and (is_steep or (self.finest > 2.5 and self.certainty < 2.5))

    @property
    def may_be_noise(self) -> bool:
        """Whether the first is further ahead in flat places than lost detail would explain."""
        return self.grain > max(0.5, 100 * self.middle)

    @property
    def may_be_ringing(self) -> bool:
        """Whether the first is ahead at strong edges only, as older codecs leave a picture."""
        return self.middle > 0 and max(self.faint, self.fine) < 0

    @property
    def may_be_sharpened(self) -> bool:
        # The less noise lies between the two, the more the faint textures must tell.
        is_suspect = self.faint < np.interp(self.certainty, (2, 4), (0.7, 1.7)) * self.strong
        return bool(self.middle > 0.03 and is_suspect and not self.has_lost_resolution)


class Detail:
    """Sums over the frames that are added."""

    def __init__(self) -> None:
        self._cells = np.zeros(len(_CLASSES) + 1)
        self._energies = np.zeros((3, 3, len(self._cells)))  # band; own, other's, shared; class
        self._tones = np.zeros(5)  # of the cells' means: count, two sums, two sums of squares

    def __iadd__(self, other: Detail) -> Self:
        self._cells += other._cells
        self._energies += other._energies
        self._tones += other._tones
        return self

    def add(self, own: np.ndarray, other: np.ndarray) -> None:
        """Two aligned grey frames of one size."""
        grid = max(own.shape[1] // _CELL, 1), max(own.shape[0] // _CELL, 1)

        def means(image: np.ndarray) -> np.ndarray:
            whole = image[: grid[1] * _CELL, : grid[0] * _CELL]
            return cv2.resize(whole, grid, interpolation=cv2.INTER_AREA).ravel().astype(float)

        ours, theirs = _blurs(own), _blurs(other)
        bands = (
            map(cv2.subtract, *blurs, strict=True)
            for blurs in pairwise(zip(ours, theirs, strict=True))
        )
        energies = np.array([[means(a * a), means(b * b), means(a * b)] for a, b in bands])
        tones = np.array([means(ours[0]), means(theirs[0])])
        counts = (tones[0] > _CLIPPED[0]) & (tones[0] < _CLIPPED[1])
        classes = _CLASSES.searchsorted(energies[_MIDDLE:, :2].sum(axis=(0, 1)))[counts]
        np.add.at(self._cells, classes, 1)
        np.add.at(self._energies.T, classes, energies[: _MIDDLE + 1, :, counts].T)
        self._tones += [tones.shape[1], *tones.sum(axis=1), *(tones**2).sum(axis=1)]

    def advantage(self) -> Advantage:
        if not self._cells.any():
            return Advantage(*[0.0] * len(Advantage._fields))
        count, sums, squares = self._tones[0], self._tones[1:3], self._tones[3:]
        spreads = squares - sums**2 / count + count
        gain = np.sqrt(spreads[0] / spreads[1])  # more contrast is not more detail
        own, other, shared = self._energies.swapaxes(0, 1) * [[[1]], [[gain**2]], [[gain]]]
        flat = _share(self._cells, 0, _FLAT_CELLS)
        grain = (own - other) @ flat / (self._cells @ flat)
        excess = (own - other - grain[:, None] * self._cells)[_MIDDLE]
        both = (own + other)[_MIDDLE] + 1e-3 * self._cells

        def ahead(classes: np.ndarray) -> float:
            return float(2 / np.log(2) * (excess @ classes) / (both @ classes))

        finest, fine, _ = np.log2((own.sum(axis=1) + 1) / (other.sum(axis=1) + 1)).tolist()
        return Advantage(
            finest,
            fine,
            ahead(np.ones(len(both))),
            ahead(_share(both, 0, _FAINT_ENERGY)),
            ahead(_share(both, _STRONG_ENERGY, 1)),
            float(excess.sum() / (both - 2 * shared[_MIDDLE]).sum()),
            float(grain[_FINEST] + grain[_FINE]),
        )


def _blurs(grey: np.ndarray) -> list[np.ndarray]:
    blurs: list[np.ndarray] = [grey.astype(np.float32)]
    for before, sigma in pairwise((0, *_BLURS)):
        more = (sigma**2 - before**2) ** 0.5
        blurs.append(cv2.GaussianBlur(blurs[-1], (2 * round(2.6 * more) + 1,) * 2, more))
    return blurs


def _share(amounts: np.ndarray, start: float, end: float) -> np.ndarray:
    """How much of each class lies between these shares of the running total."""
    edges = np.cumsum([0, *amounts]).clip(start * amounts.sum(), end * amounts.sum())
    return np.diff(edges) / np.maximum(amounts, 1e-9)
