"""Whether two aligned videos move alike. A shared logo, set or camera only looks alike."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from vcd.methods.geometric.align import inverse, overlap, warp
from vcd.methods.geometric.compiled import compiled
from vcd.methods.geometric.pairing import TILE, Pairing, Sighting

FLICKER = 0.06  # the change in a tile's detail that an encoder makes on its own


class Motion(NamedTuple):
    agreement: float  # the correlation of the two changes, from -1 to 1
    amount: float  # about how many tiles changed wholly, on the side that changed more


@compiled
def tile_products(a: np.ndarray, b: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The means of a * b, a * a and b * b over each tile."""
    sums = np.zeros((3, a.shape[0] // TILE, a.shape[1] // TILE), np.float32)
    for y in range(a.shape[0]):
        for x in range(a.shape[1]):
            if inside[y, x]:
                sums[0, y // TILE, x // TILE] += a[y, x] * b[y, x]
                sums[1, y // TILE, x // TILE] += a[y, x] * a[y, x]
                sums[2, y // TILE, x // TILE] += b[y, x] * b[y, x]
    return sums / np.float32(TILE * TILE)


class Overlay(NamedTuple):
    """A leading frame's detail, and its partner's laid over it."""

    own: np.ndarray
    other: np.ndarray
    inside: np.ndarray
    transform: np.ndarray

    @classmethod
    def of(cls, pairing: Pairing, sighting: Sighting) -> Self:
        lead, follow, transform = pairing.lead, pairing.follow, sighting.transform
        other = warp(follow.of(sighting.partner), transform, lead.size)
        return cls(
            lead.of(sighting.frame), other, overlap(transform, lead.size, follow.size), transform
        )

    def changes_since(self, last: Self) -> np.ndarray:
        """The tile products of the two sides' changes.

        If the transform moved, it made one side follow the other, which proves nothing. So the
        changes are taken as seen from whichever side moved less.
        """
        changes = tile_products(
            self.own - last.own, self.other - last.other, self.inside * last.inside
        )
        size = self.own.shape[::-1]
        drift = inverse(last.transform) @ self.transform
        if abs(drift / drift[2, 2] - np.eye(3)).max() * max(size) < 0.5:
            return changes
        own, other, inside = (warp(picture, drift, size) for picture in last[:3])
        carried = tile_products(self.own - own, self.other - other, self.inside * (inside > 0.99))
        return min(changes, carried, key=lambda products: products[1:].sum())


def uncovered(looks: np.ndarray) -> np.ndarray:
    """1 for the tiles that look alike on average, 0 for those that something covers."""
    both, first, second = (cv2.blur(plane, (2, 2)) for plane in looks)
    return (both + 0.02 > 0.45 * (first + second) / 2).astype(np.float32)


def flicker_of(changes: np.ndarray) -> float:
    """A noisy copy flickers all over, and only changes well above that are motion."""
    unshared = (changes[1] + changes[2] - 2 * changes[0]).ravel()
    unshared = unshared[unshared > 0]
    usual = np.sort(unshared)[len(unshared) * 2 // 3] if len(unshared) else 0.0
    return min(max(FLICKER, 2 * float(usual)), 3 * FLICKER)


@compiled
def _weighted_sums(
    changes: np.ndarray, counted: np.ndarray, flicker: float
) -> tuple[float, float, float]:
    both = first = second = 0.0
    for y in range(counted.shape[0]):
        for x in range(counted.shape[1]):
            change = max(changes[1, y, x], changes[2, y, x])
            weight = counted[y, x] * min(1.0, max(0.0, change / flicker - 1) / 2)
            both += weight * changes[0, y, x]
            first += weight * changes[1, y, x]
            second += weight * changes[2, y, x]
    return both, first, second


def motion_of(changes: np.ndarray, counted: np.ndarray, flicker: float) -> Motion:
    both, first, second = _weighted_sums(changes, counted, flicker)
    # Half way between the two means, so that one side at rest counts against.
    norm = ((first * second) ** 0.5 + (first + second) / 2) / 2
    return Motion(both / (norm + 1e-6), max(first, second))
