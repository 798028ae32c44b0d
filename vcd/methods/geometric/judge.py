"""Weigh a walk: which part of it is a copy, if any, and how sure that is."""

import numpy as np

from vcd.methods.geometric.copies import Copy
from vcd.methods.geometric.ends import cuts_at, exact_end
from vcd.methods.geometric.line import FASTEST, SLOWEST
from vcd.methods.geometric.steps import Step, motion_along, uncovered_tiles
from vcd.methods.geometric.stills import same_picture
from vcd.methods.geometric.walk import Walk
from vcd.methods.segments import max_sum_segment

SHORTEST_STILL = 2.0
SHORTEST = 1.3  # seconds
LONGEST_BLANK = 2.0  # seconds of shared black, at either end, that count as part of the copy
LOG = []


def _run_to_cut(steps: list[Step], evidence: np.ndarray) -> int:
    """How many further steps to take in: copies end at cuts, so a little doubt is passed over."""
    count = next((n for n, step in enumerate(steps) if not step.is_alike), len(steps))
    is_unbroken = all(step.likeness > 0.8 * steps[0].likeness for step in steps[:count])
    return count if is_unbroken and evidence[:count].sum() > -1.2 else 0


def _best_stretch(walk: Walk, counted: np.ndarray) -> slice:
    evidence = np.array([step.evidence(counted) for step in walk.steps])
    start, stop = max_sum_segment(evidence)
    stop += _run_to_cut(walk.steps[stop:], evidence[stop:])
    start -= _run_to_cut(walk.steps[:start][::-1], evidence[:start][::-1])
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


def _scene_goes_on(walk: Walk, stretch: slice) -> bool:
    """Whether the two still look alike beyond the stretch, though they stop moving alike."""
    beyond = walk.steps[max(0, stretch.start - 3) : stretch.start], walk.steps[stretch.stop :][:3]
    usual = np.median([step.likeness for step in walk.steps[stretch] if step.is_alike])
    return any(sum(step.likeness > 0.6 * usual for step in side) >= 2 for side in beyond)


def judge(walk: Walk) -> Copy | None:
    counted, _ = uncovered_tiles(walk.steps)
    stretch = _best_stretch(walk, counted)
    if not walk.steps[stretch]:
        return None
    counted, share = uncovered_tiles(walk.steps[stretch])
    stretch = _best_stretch(walk, counted)
    steps = walk.steps[stretch]
    if len(steps) < 2:
        return None
    agreement, moving = motion_along(steps, counted)
    goes_on = _scene_goes_on(walk, stretch)
    likeness = float(np.mean([step.likeness for step in steps if step.is_alike]))
    bar = min(0.93, 0.42 + (0.65 + 0.35 * goes_on) / (moving + 1) ** 0.6 + 0.1 * goes_on)
    is_proven = moving >= 0.7 and agreement >= bar and share >= 0.3 and SLOWEST < walk.line.speed < FASTEST
    at_rest = np.mean([step.motion(counted).amount < 0.02 for step in steps])
    is_still = bool(at_rest > 0.7)
    LOG.append(f"walk {walk.steps[0].time:.1f}-{walk.steps[-1].time:.1f} best {steps[0].time:.1f}-{steps[-1].time:.1f} -> {walk.line.at(steps[0].time):.1f} x{walk.line.speed:.2f} agree {agreement:.2f}/{bar:.2f} moving {moving:.1f} share {share:.2f} like {likeness:.2f} on {goes_on} rest {at_rest:.2f} pin {np.mean([s.is_pinned for s in steps]):.2f} res {np.median([abs(walk.line.at(s.time)-s.partner_time) for s in steps]):.3f} hi {np.quantile([s.likeness for s in steps],.9):.2f}")
    if is_still or not is_proven:
        if not is_proven and (goes_on or moving > 0.2 * len(steps)):
            return None
        _check_fine_detail(walk, counted if is_proven else np.ones_like(counted))
        stretch = _best_stretch(walk, counted)
        steps = walk.steps[stretch]
        LOG.append(f"fine {len(steps)}")
        if len(steps) < 2:
            return None

    before = walk.steps[stretch.start - 1] if stretch.start else None
    after = walk.steps[stretch.stop] if stretch.stop < len(walk.steps) else None
    lead = exact_end(walk, steps[0], before, -1), exact_end(walk, steps[-1], after, 1)
    reel = walk.pairing.follow.reel
    follow = max(walk.line.at(lead[0]), reel.start), min(walk.line.at(lead[1]), reel.end)
    if max(lead[1] - lead[0], follow[1] - follow[0]) < (SHORTEST if is_proven else SHORTEST_STILL):
        return None
    if is_proven:
        score = 0.5 + 0.5 * agreement**0.6 * likeness**0.2 * moving / (moving + 0.7)
    else:
        score = 0.5 * likeness
    transform = np.median([step.transform for step in steps if step.is_alike], axis=0)
    return Copy(lead, follow, score, transform, is_still or not is_proven, agreement * is_proven, cuts_at(walk.pairing.lead.reel, lead), cuts_at(reel, follow))
