"""Weigh a walk: which part of it is a copy, if any, and how sure that is."""

import numpy as np

from vcd.match import UNPROVEN_SCORE
from vcd.media.video import Frame
from vcd.methods.geometric.changes import change
from vcd.methods.geometric.copies import SHORTEST, Copy
from vcd.methods.geometric.ends import cuts_at, exact_end
from vcd.methods.geometric.lens import PLAIN
from vcd.methods.geometric.line import FASTEST, SLOWEST
from vcd.methods.geometric.retrace import refocused
from vcd.methods.geometric.steps import (
    STILL,
    Step,
    drifts,
    motion_along,
    share_at_rest,
    spread_of_motion,
    trace_of,
    uncovered_tiles,
)
from vcd.methods.geometric.stills import UNCHANGED, held, same_picture
from vcd.methods.geometric.walk import Walk
from vcd.methods.segments import max_sum_segment

SHORTEST_STILL = 1.9  # seconds
LONGEST_BLANK = 2.0  # seconds of shared black, at either end, that count as part of the copy
LEAST_MOVING = 0.7  # steps
LEAST_UNCOVERED = 0.3
LEAST_SPREAD = 0.07
LENS_DISCOUNT = 0.1  # by which a lens flatters the agreement


def best_reading(walk: Walk) -> Copy | None:
    """The plain verdict, unless another lens proves more."""
    plain = judge(walk)
    again = refocused(walk)
    other = judge(again) if again else None
    if other is None or plain is None:
        return other or plain
    enough = plain.seconds + 0.5 if plain.agreement else plain.seconds / 2
    return other if other.seconds >= enough else plain


def judge(walk: Walk) -> Copy | None:
    stretch = _best_stretch(walk, uncovered_tiles(walk.steps)[0])
    if not walk.steps[stretch]:
        return None
    counted, share = uncovered_tiles(walk.steps[stretch])
    stretch = _best_stretch(walk, counted)
    steps = walk.steps[stretch]
    if len(steps) < 2:
        return None

    agreement, moving = motion_along(steps, counted)
    is_proven = (
        moving >= LEAST_MOVING
        and agreement >= _bar(walk, stretch, moving, share)
        and share >= LEAST_UNCOVERED
        and SLOWEST < walk.line.speed < FASTEST
    )
    is_still = share_at_rest(steps, counted) > STILL
    if walk.lens != PLAIN:
        # It is a second chance, so the evidence must be whole: no clock in a corner will do.
        is_proven &= moving > 2.5 and spread_of_motion(steps, counted) > LEAST_SPREAD
        is_proven &= not _scene_goes_on(walk, stretch)
        agreement -= LENS_DISCOUNT
    elif is_still:
        return _as_still(walk, counted, is_proven, moving)
    return _copy(walk, stretch, counted, agreement, is_still) if is_proven else None


def _as_still(walk: Walk, counted: np.ndarray, is_proven: bool, moving: float) -> Copy | None:
    """Where little moves, fine detail must agree too; then motion need prove nothing."""
    _check_fine_detail(walk, counted if is_proven and moving > 3 else np.ones_like(counted))
    stretch = _best_stretch(walk, counted)
    steps = walk.steps[stretch]
    # A fixed camera rests now and then; a still lasts until the picture is replaced.
    if len(steps) < 2 or (not is_proven and _scene_goes_on(walk, stretch, still_moving=True)):
        return None
    agreement, moving = motion_along(steps, counted)
    is_proven &= moving >= LEAST_MOVING and agreement > 0
    return _copy(walk, stretch, counted, agreement if is_proven else 0.0, still=True)


def _score(agreement: float, moving: float, likeness: float) -> float:
    if not agreement:
        return UNPROVEN_SCORE * likeness
    certainty = agreement**0.6 * likeness**0.2 * moving / (moving + 0.7)
    return UNPROVEN_SCORE + (1 - UNPROVEN_SCORE) * certainty


def _bar(walk: Walk, stretch: slice, moving: float, share: float) -> float:
    """The agreement of motion that proves a copy.

    Chance agrees more easily over few steps, and with each liberty that the walk has taken.
    """
    is_picked_out = _scene_goes_on(walk, stretch)
    is_retimed, is_covered = abs(walk.line.speed - 1) > 0.1, share < 0.85
    luck = 0.65 + 0.35 * is_picked_out + 0.55 * is_retimed + 0.3 * is_covered
    floor = 0.42 + 0.1 * is_picked_out + 0.12 * drifts(walk.steps[stretch])
    floor += LENS_DISCOUNT * (walk.lens != PLAIN)
    return min(0.93, floor + luck / (moving + 1) ** 0.6)


def _copy(
    walk: Walk, stretch: slice, counted: np.ndarray, agreement: float, still: bool
) -> Copy | None:
    steps = walk.steps[stretch]
    lead_reel, follow_reel = walk.pairing.lead.reel, walk.pairing.follow.reel
    if agreement:
        before = walk.steps[stretch.start - 1] if stretch.start else None
        after = walk.steps[stretch.stop] if stretch.stop < len(walk.steps) else None
        lead = exact_end(walk, steps[0], before, -1), exact_end(walk, steps[-1], after, 1)
        lead = lead_reel.clip(lead)
        follow = follow_reel.clip((walk.line.at(lead[0]), walk.line.at(lead[1])))
        lead = walk.line.when(follow[0]), walk.line.when(follow[1])
    else:  # no moment is the right one, so give all the time that the picture is shown
        first, last = (next(s for s in run if s.is_alike) for run in (steps, steps[::-1]))
        lead = held(lead_reel, first.time, last.time)
        follow = held(follow_reel, first.partner_time, last.partner_time)
    shorter, longer = sorted((lead[1] - lead[0], follow[1] - follow[0]))
    if longer < SHORTEST or shorter < (0.1 if agreement else SHORTEST_STILL):
        return None
    transform = np.median([step.transform for step in steps if step.is_alike], axis=0)
    cuts = cuts_at(lead_reel, lead), cuts_at(follow_reel, follow)
    trace = trace_of([step for step in steps if step.is_alike], counted)
    score = _score(agreement, float(trace["weight"].sum()), float(trace["likeness"].mean()))
    return Copy(lead, follow, score, transform, still, agreement, trace, *cuts)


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


def _run_to_cut(steps: list[Step], evidence: np.ndarray) -> int:
    """How many further steps to take in: copies end at cuts, so a little doubt is passed over."""
    count = next((n for n, step in enumerate(steps) if not step.is_alike), len(steps))
    is_unbroken = all(step.likeness > 0.8 * steps[0].likeness for step in steps[:count])
    return count if is_unbroken and evidence[:count].sum() > -1.2 else 0


def _scene_goes_on(walk: Walk, stretch: slice, still_moving: bool = False) -> bool:
    """Whether the two still look alike beyond the stretch, though they stop moving alike."""
    beyond = walk.steps[: stretch.start][::-1], walk.steps[stretch.stop :]
    usual = np.median([step.likeness for step in walk.steps[stretch] if step.is_alike])
    everywhere = np.ones_like(next(step.looks[0] for step in walk.steps if step.looks is not None))

    def goes_on(step: Step) -> bool:
        is_live = not still_moving or step.motion(everywhere).amount > 0.1
        return bool(step.likeness > 0.6 * usual and is_live)

    # Movement may come in fits, but still more often than slides change.
    tests = [(3, 2), (15, 4)] if still_moving else [(3, 2)]
    return any(sum(map(goes_on, side[:n])) >= enough for side in beyond for n, enough in tests)


def _check_fine_detail(walk: Walk, counted: np.ndarray) -> None:
    """Look closely at each picture that is held, once, and mark the steps where it differs."""
    pairing, is_same = walk.pairing, False
    checked: tuple[Frame, Frame] | None = None
    for step in walk.steps:
        frame, partner = pairing.lead.reel.at(step.time), pairing.follow.reel.at(step.partner_time)
        if not (step.is_alike and frame and partner):
            continue
        if checked is None or max(map(change, checked, (frame, partner))) > UNCHANGED:
            checked = frame, partner
            is_same = same_picture(pairing, frame, partner, step.transform, counted)
        step.is_alike = is_same
