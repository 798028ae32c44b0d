"""Long keys for the points of archive samples, by which duplicates meet in a join.

A duplicate is upright and framed much as its original, so a point keeps its angle, its size and
roughly its place, even when the two videos were sampled a second apart.
"""

import numpy as np

from vcd.methods.geometric.features.fingerprint import ANGLE_STEPS, SIZE_STEPS, is_inset
from vcd.methods.protocol import KEY_FIELDS, Arrays

KEY = np.dtype([*KEY_FIELDS, ("code", "<u8"), *((n, "u1") for n in ("x", "y", "size", "angle"))])

_MOST_BITS = 11
_MOST_TURN, _MOST_GROWTH, _MOST_SHIFT = 3, 3, 56  # in the steps that are stored


def keys_of(arrays: Arrays) -> np.ndarray:
    """The steadiest facts lead, so a point that changed a little still sorts near its old self."""
    keys = np.empty(len(arrays["code"]), KEY)
    for name in ("code", "x", "y", "size", "angle"):
        keys[name] = arrays[name]
    keys["time"] = np.repeat(arrays["time"], arrays["count"])
    column, row = arrays["x"] >> 6, arrays["y"] >> 6
    keys["region"] = 4 * row + column
    # Many edges are level or upright, so those angles lie in the middle of their sectors.
    sector = (arrays["angle"] + ANGLE_STEPS // 8) % ANGLE_STEPS // (ANGLE_STEPS // 4)
    parts = [
        (arrays["word"][:, 0], 16),
        (arrays["side"], 1),
        (sector, 2),
        (row >> 1, 1),
        (np.minimum(arrays["size"] // SIZE_STEPS, 7), 3),
        (column >> 1, 1),
        (row & 1, 1),
        (column & 1, 1),
        (arrays["code"] >> 26, 38),
    ]
    keys["key"] = 0
    for part, bits in parts:
        keys["key"] = keys["key"] << bits | part.astype(np.uint64)
    return keys[~np.repeat(is_inset(arrays), arrays["count"])]


def agree(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    def apart(name: str) -> np.ndarray:
        return abs(a[name].astype(np.int16) - b[name])

    turn = apart("angle")
    return (
        (np.bitwise_count(a["code"] ^ b["code"]) <= _MOST_BITS)
        & (np.minimum(turn, ANGLE_STEPS - turn) <= _MOST_TURN)
        & (apart("size") <= _MOST_GROWTH)
        & (np.maximum(apart("x"), apart("y")) <= _MOST_SHIFT)
    )
