"""Weigh a walk: which part of it is a copy, if any, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from vcd.methods.geometric.ends import exact_end
from vcd.methods.geometric.motion import uncovered
from vcd.methods.geometric.reel import Span
from vcd.methods.geometric.stills import same_picture
from vcd.methods.geometric.walk import MOVING, Step, Walk
from vcd.methods.segments import max_sum_segment

SHORTEST = 0.9  # seconds
LONGEST_BLANK = 2.0  # seconds of shared black, at either end, that count as part of the copy
LOG = []


@dataclass(frozen=True)
class Copy:
    lead: Span
    follow: Span
    score: float
    transform: np.ndarray
    still: bool


def _counted(steps: list[Step]) -> tuple[np.ndarray, float]:
    """The tiles that nothing covers, and their share of the detail that both videos show."""
    looks = np.mean([step.looks for step in steps if step.looks is not None], axis=0)
    counted, shown = uncovered(looks), np.sqrt(looks[1] * looks[2])
    return counted, float((counted * shown).sum() / (shown.sum() + 1e-6))


def _best_stretch(walk: Walk, counted: np.ndarray) -> slice:
    start, stop = max_sum_segment(np.array([step.evidence(counted) for step in walk.steps]))
    shown = [n for n in range(start, stop) if walk.steps[n].is_alike]
    if not shown:
        return slice(0, 0)
    blanks = round(LONGEST_BLANK / walk.stride)
    return slice(max(start, shown[0] - blanks), min(stop, shown[-1] + 1 + blanks))


def _check_fine_detail(walk: Walk, counted: np.ndarray) -> None:
    """Look closely at each picture that is held, once, and mark the steps where it differs."""
    pairing, everywhere = walk.pairing, np.ones_like(counted)
    is_same, since = False, np.inf
    for step, after in zip(walk.steps, [*walk.steps[1:], walk.steps[-1]], strict=True):
        if not step.is_alike:
            since = np.inf
            continue
        since += walk.stride
        if since > 5 or max(step.motion(everywhere).amount, after.motion(everywhere).amount) > 0.2:
            frame = pairing.lead.reel.at(step.time)
            partner = pairing.follow.reel.at(step.partner_time)
            is_same = bool(frame and partner and same_picture(pairing, frame, partner, step.transform, counted))
            since = 0
        step.is_alike = is_same


def _motion(steps: list[Step], counted: np.ndarray) -> tuple[float, float]:
    """How well the motion agrees, and about how many steps have any."""
    agreements, amounts, _ = np.array([step.motion(counted) for step in steps]).T
    weights = amounts / (amounts + MOVING)
    return float(agreements @ weights / (weights.sum() + 1e-6)), float(weights.sum())


def _scene_goes_on(walk: Walk, stretch: slice) -> bool:
    """Whether the two still look alike beyond the stretch, though they stop moving alike."""
    beyond = walk.steps[max(0, stretch.start - 3) : stretch.start], walk.steps[stretch.stop :][:3]
    usual = np.median([step.likeness for step in walk.steps[stretch] if step.is_alike])
    return any(sum(step.likeness > 0.6 * usual for step in side) >= 2 for side in beyond)


def judge(walk: Walk) -> Copy | None:
    counted, _ = _counted(walk.steps)
    stretch = _best_stretch(walk, counted)
    if not walk.steps[stretch]:
        return None
    counted, share = _counted(walk.steps[stretch])
    stretch = _best_stretch(walk, counted)
    steps = walk.steps[stretch]
    if len(steps) < 2:
        return None
    agreement, moving = _motion(steps, counted)
    goes_on = _scene_goes_on(walk, stretch)
    likeness = float(np.mean([step.likeness for step in steps if step.is_alike]))
    bar = 0.42 + (0.15 + 0.25 * goes_on) * 3 / (moving + 1) ** 0.7 + 0.1 * goes_on
    is_proven = moving >= 0.7 and agreement >= bar and share >= 0.35
    at_rest = np.mean([step.motion(counted).amount < 0.02 for step in steps])
    is_still = bool(at_rest > 0.7)
    LOG.append(f"walk {walk.steps[0].time:.1f}-{walk.steps[-1].time:.1f} best {steps[0].time:.1f}-{steps[-1].time:.1f} -> {walk.line.at(steps[0].time):.1f} x{walk.line.speed:.2f} agree {agreement:.2f}/{bar:.2f} moving {moving:.1f} share {share:.2f} like {likeness:.2f} on {goes_on} rest {at_rest:.2f}")
    if is_still or not is_proven:
        if not is_proven and (goes_on or moving > 0.2 * len(steps)):
            return None
        _check_fine_detail(walk, counted if is_proven else np.ones_like(counted))
        stretch = _best_stretch(walk, counted)
        steps = walk.steps[stretch]
        LOG.append(f"fine {len(steps)}")
        if len(steps) < 2:
            return None

    walk.line.prefer_normal_speed()
    before = walk.steps[stretch.start - 1] if stretch.start else None
    after = walk.steps[stretch.stop] if stretch.stop < len(walk.steps) else None
    lead = exact_end(walk, steps[0], before, -1), exact_end(walk, steps[-1], after, 1)
    reel = walk.pairing.follow.reel
    follow = max(walk.line.at(lead[0]), reel.start), min(walk.line.at(lead[1]), reel.end)
    if min(lead[1] - lead[0], follow[1] - follow[0]) < SHORTEST:
        return None
    if is_proven:
        score = 0.5 + 0.5 * agreement**0.6 * likeness**0.2 * moving / (moving + 0.7)
    else:
        score = 0.5 * likeness
    transform = np.median([step.transform for step in steps if step.is_alike], axis=0)
    return Copy(lead, follow, score, transform, is_still or not is_proven)
