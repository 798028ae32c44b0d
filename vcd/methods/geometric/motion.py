"""Whether two aligned videos move alike. A shared logo, set or camera only looks alike."""

from typing import NamedTuple

import cv2
import numpy as np

from vcd.methods.geometric.compiled import compiled
from vcd.methods.geometric.pairing import TILE

FLICKER = 0.06  # the change in a tile's detail that an encoder makes on its own


class Motion(NamedTuple):
    agreement: float  # the correlation of the two changes, from -1 to 1
    amount: float  # about how many tiles changed wholly, on the side that changed more
    least: float  # and on the side that changed less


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


def uncovered(looks: np.ndarray) -> np.ndarray:
    """1 for the tiles that look alike on average, 0 for those that something covers."""
    both, first, second = (cv2.blur(plane, (2, 2)) for plane in looks)
    return (both + 0.02 > 0.45 * (first + second) / 2).astype(np.float32)


@compiled
def motion_of(changes: np.ndarray, counted: np.ndarray) -> Motion:
    both = first = second = 0.0
    for y in range(counted.shape[0]):
        for x in range(counted.shape[1]):
            change = max(changes[1, y, x], changes[2, y, x])
            weight = counted[y, x] * min(1.0, max(0.0, change / FLICKER - 1) / 2)
            both += weight * changes[0, y, x]
            first += weight * changes[1, y, x]
            second += weight * changes[2, y, x]
    # Half way between the two means, so that one side at rest counts against.
    norm = (np.sqrt(first * second) + (first + second) / 2) / 2
    return Motion(both / (norm + 1e-6), max(first, second), min(first, second))
