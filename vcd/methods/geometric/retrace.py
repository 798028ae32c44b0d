"""A walk's first steps are taken before its line is known. Take them again, on the line."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from vcd.methods.geometric.lens import FAINT, VEILS, Lens
from vcd.methods.geometric.line import Line
from vcd.methods.geometric.pairing import LEAST_LIKENESS
from vcd.methods.geometric.polish import polished
from vcd.methods.geometric.reel import KEPT_SECONDS
from vcd.methods.geometric.steps import STILL, motion_along, share_at_rest, uncovered_tiles
from vcd.methods.geometric.stills import sharpest_change
from vcd.methods.geometric.walk import Walk


def retraced(walk: Walk) -> Walk:
    """The same walk if it was clean or hopeless; otherwise a new one, on a better line."""
    pairing, line = walk.pairing, walk.line
    alike = [step for step in walk.steps if step.is_alike]
    settled = alike[0].time - 1, alike[-1].time + 1
    if jump := line.one_side_of_a_jump(walk.seed.time):
        line, (start, end) = jump
        alike = [step for step in alike if start <= step.time <= end] or alike
    times = np.array([step.time for step in alike])
    counted, share = uncovered_tiles(alike)
    agreement, moving = motion_along(alike, counted)
    strays = np.array([abs(step.partner_time - line.at(step.time)) for step in alike])
    is_pinned = np.mean([step.is_pinned for step in alike] & (strays < 0.07)) > 0.35
    is_clean = is_pinned and agreement > 0.88 and max(strays[0], strays[-1]) < 0.06
    is_hopeless = agreement < 0.25 and moving > 3
    if not jump and (is_clean or is_hopeless or times[-1] - times[0] > KEPT_SECONDS - 10):
        line.prefer_normal_speed()
        return walk

    if 0.3 < share < 0.97:  # logos and bars pull on the transform
        pairing = pairing.without(counted)
    if share_at_rest(alike, counted) > STILL:
        _pin_to_changes(walk, line)
    elif len(alike) >= 8 and agreement > 0.4 and not (is_pinned and agreement > 0.8):
        line = polished(pairing, line, alike, is_lost=agreement > 0.6)
    line.prefer_normal_speed()
    inwardness = np.minimum(times - times[0], times[-1] - times)
    merits = [step.likeness for step in alike] + 0.01 * inwardness - strays / 2
    best = alike[merits.argmax()]
    seed = pairing.sight(best.time, line.at(best.time), 0, best.transform, afresh=True)
    if seed is None or seed.likeness <= max(0.7 * best.likeness, LEAST_LIKENESS):
        return walk
    return Walk(pairing, seed, line, walk.anchors, settled)


def refocused(walk: Walk) -> Walk | None:
    """The same line walked through another lens, if one promises to show more."""
    steps = [step for step in walk.steps if step.changes is not None]
    if len(steps) < 4:
        return None
    counted, _ = uncovered_tiles(steps)

    def agreement(lens: Lens) -> float:
        seen = [replace(s, changes=lens.focus(s.changes)) for s in steps if s.changes is not None]
        return motion_along(seen, counted)[0]

    plain, moving = motion_along(steps, counted)
    lens, line = max(VEILS, key=agreement), walk.line
    if moving < 0.25 * len(steps) and agreement(FAINT) > 0.4:
        lens, line = FAINT, polished(walk.pairing, line, steps, is_lost=False)
        line.prefer_normal_speed()
    elif plain > 0.85 or agreement(lens) < max(0.58, plain + 0.12):
        return None
    return Walk(walk.pairing, walk.seed, line, walk.anchors, walk.span, lens)


def _pin_to_changes(walk: Walk, line: Line) -> None:
    """Between slides every moment is alike, so only the changes of slide can place the line."""
    lead, follow = walk.pairing.lead.reel, walk.pairing.follow.reel
    for before, after in pairwise(walk.steps):
        time = sharpest_change(lead, (before.time + after.time) / 2, walk.stride / 2)
        if time and (other := sharpest_change(follow, line.at(time), 0.5)):
            line.add(time, other, max(lead.period, follow.period) / 2)
