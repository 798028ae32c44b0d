"""How much one video's picture changes from frame to frame."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vcd.match import Box
from vcd.media.video import Frame
from vcd.methods.geometric.compiled import compiled
from vcd.methods.geometric.reel import Reel

WHOLE = Box()


class Change(NamedTuple):
    share: float
    before: Frame
    after: Frame


def change(a: Frame, b: Frame, box: Box = WHOLE) -> float:
    """The share of the pixels in a box that differ plainly."""
    return _share_changed(a.image, b.image, *box)


@compiled
def _share_changed(
    a: np.ndarray, b: np.ndarray, left: float, top: float, right: float, bottom: float
) -> float:
    height, width = a.shape
    first, beyond = int(left * width), min(int(right * width) + 1, width)
    rows = range(int(top * height), min(int(bottom * height) + 1, height), 2)
    counts = np.zeros(beyond - first, np.uint16)  # by column, so that the loop is vectorised
    for row in rows:
        before, after = a[row, first:beyond], b[row, first:beyond]
        for n in range(len(counts)):
            counts[n] += np.uint8(max(before[n], after[n]) - min(before[n], after[n])) > 24
    return counts.sum() / max(len(rows) * len(counts), 1)


def changes(reel: Reel, start: float, end: float, box: Box = WHOLE) -> list[Change]:
    """How much each frame differs from the one before; the largest first."""
    first = reel.at(start)
    frames = ([first] if first else []) + reel.between(start, end)
    found = (Change(change(a, b, box), a, b) for a, b in pairwise(frames))
    return sorted(found, key=lambda each: -each.share)
