"""Cuts in one video, and jump cuts: those that its copy does not share."""

from itertools import pairwise

import numpy as np

from vcd.match import Box
from vcd.methods.geometric.compiled import leaf
from vcd.methods.geometric.edits import shared_boxes
from vcd.methods.geometric.line import Line
from vcd.methods.geometric.pairing import Pairing
from vcd.methods.geometric.reel import Reel
from vcd.video import Frame

WHOLE = Box()
CONTEXT = 0.25  # seconds on either side, against which a change must stand out
SLACK = 0.15  # seconds by which the line may be out
LEAST_JUMP = 0.004


def change(a: Frame, b: Frame, box: Box = WHOLE) -> float:
    """The share of the pixels in a box that differ plainly."""
    return _share_changed(a.image, b.image, *box)


@leaf
def _share_changed(
    a: np.ndarray, b: np.ndarray, left: float, top: float, right: float, bottom: float
) -> float:
    height, width = a.shape
    first, beyond = int(left * width), int(right * width) + 1
    changed, pixels = np.int32(0), 0
    for row in range(int(top * height), min(int(bottom * height) + 1, height)):
        before, after = a[row, first:beyond], b[row, first:beyond]
        for n in range(len(before)):
            changed = np.int32(
                changed + (np.uint8(max(before[n], after[n]) - min(before[n], after[n])) > 24)
            )
        pixels += len(before)
    return changed / max(pixels, 1)


def changes(reel: Reel, start: float, end: float, box: Box = WHOLE) -> list[tuple[float, float]]:
    """How much each frame differs from the one before, and its time; the largest first."""
    first = reel.at(start)
    frames = ([first] if first else []) + reel.between(start, end)
    return sorted(((change(a, b, box), b.time) for a, b in pairwise(frames)), reverse=True)


def _cut_between(
    reel: Reel, start: float, end: float, box: Box, ratio: float = 1.7
) -> tuple[float, float] | None:
    found = changes(reel, start - CONTEXT, end + CONTEXT, box)
    if len(found) < 4 or found[0][0] < ratio * found[1][0] + LEAST_JUMP:
        return None
    return found[0] if start < found[0][1] <= end else None


def _runs_on(reel: Reel, time: float, box: Box, jump: float) -> bool:
    """Whether it has no cut here, and changes hardly more than the other does in one frame.

    If it changes more, the other merely has fewer frames and is catching up.
    """
    if _cut_between(reel, time - 2 * SLACK, time + 2 * SLACK, box, ratio=1.3):
        return False
    before, after = reel.at(time - SLACK), reel.at(time + SLACK)
    return bool(before and after and change(before, after, box) < 1.15 * jump)


def jump_cut(pairing: Pairing, line: Line, transform: np.ndarray, *times: float) -> float | None:
    """The lead's time, between two times, at which one video cuts and the other runs on."""
    lead, follow = pairing.lead.reel, pairing.follow.reel
    lead_box, follow_box = shared_boxes(transform)
    start, end = sorted(times)
    if cut := _cut_between(lead, start, end, lead_box):
        size, time = cut
        return time if _runs_on(follow, line.at(time), follow_box, size) else None
    if cut := _cut_between(follow, line.at(start), line.at(end), follow_box):
        size, time = cut[0], start + (cut[1] - line.at(start)) / line.speed
        return time if _runs_on(lead, time, lead_box, size) else None
    return None
