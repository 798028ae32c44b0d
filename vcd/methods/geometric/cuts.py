"""Jump cuts: those in one video that its copy does not share."""

import numpy as np

from vcd.match import Box
from vcd.methods.geometric.align import inverse
from vcd.methods.geometric.changes import Change, changes
from vcd.methods.geometric.edits import shared_boxes
from vcd.methods.geometric.line import Line
from vcd.methods.geometric.pairing import LEAST_LIKENESS, Details, Pairing
from vcd.methods.geometric.reel import Reel

CONTEXT = 0.25  # seconds on either side, against which a change must stand out
SLACK = 0.2  # seconds by which the line may be out
OVERREACH = 0.07  # seconds
LEAST_JUMP = 0.004


def _cut_between(reel: Reel, start: float, end: float, box: Box) -> Change | None:
    """A change that stands out from those around it."""
    found = changes(reel, start - CONTEXT, end + CONTEXT, box)
    if len(found) < 4 or found[0].share < 1.7 * found[1].share + LEAST_JUMP:
        return None
    return found[0] if start < found[0].after.time <= end else None


def _is_unshared(
    cut: Change, direction: int, side: Details, other: Details, time: float, transform: np.ndarray
) -> bool:
    """Whether the other video, around that time, stays with the picture on the cut's near side."""
    near, far = (cut.before, cut.after)[::direction]
    partners = [other.of(frame) for frame in other.reel.between(time - SLACK, time + SLACK)]
    template = side.template(near, transform, other)
    fits = [template.fit(partner, transform, rounds=3) for partner in partners[::direction]]
    near_likeness, transform = max(fits, key=lambda fit: fit[0], default=(0, transform))
    if near_likeness < LEAST_LIKENESS or fits[-1][0] < 0.3 * near_likeness:
        return False
    # A jump in a pan looks like a shift, so the transform is not fitted again.
    beyond = far, side.reel.at(far.time + direction * SLACK / 2) or far
    templates = [side.template(frame, transform, other) for frame in beyond]
    far_likeness = max(t.fit(partner, transform, 0)[0] for t in templates for partner in partners)
    jump = 1 - templates[0].fit(side.of(near), np.eye(3), rounds=0)[0]
    drop = 0.4 * max(jump * near_likeness, 1 - near_likeness)
    return far_likeness < min(near_likeness - drop, fits[-1][0] + jump / 10)


def jump_cut(
    pairing: Pairing, line: Line, transform: np.ndarray, near: float, far: float
) -> float | None:
    """The lead's time, from `near` to `far`, at which one video cuts and the other runs on."""
    lead, follow = pairing.lead, pairing.follow
    lead_box, follow_box = shared_boxes(transform)
    (start, end), direction = sorted((near, far)), 1 if far > near else -1
    if cut := _cut_between(lead.reel, start, end, lead_box):
        time = cut.after.time
        if _is_unshared(cut, direction, lead, follow, line.at(time), transform):
            return time
    # The partner at `far` may be a frame beyond the line, and must not be beyond a cut.
    start, end = sorted((line.at(near), line.at(far) + direction * OVERREACH))
    if cut := _cut_between(follow.reel, start, end, follow_box):
        time = line.when(cut.after.time)
        if _is_unshared(cut, direction, follow, lead, time, inverse(transform)):
            return time
    return None
