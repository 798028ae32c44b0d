"""Follow a copy through both videos from one pair of frames, until it ends."""

from dataclasses import dataclass, replace

import numpy as np

from vcd.methods.geometric.align import overlap, warp
from vcd.methods.geometric.line import Line
from vcd.methods.geometric.motion import Motion, motion_of, tile_products, uncovered
from vcd.methods.geometric.pairing import Pairing, Sighting

STRIDE = 0.4  # seconds
PATIENCE = 4.0  # how much evidence against ends a walk; one unlike step is worth 1
LEAST_LIKENESS = 0.25
MOVING = 1.0  # the amount of motion that counts half


@dataclass
class Step:
    time: float
    partner_time: float
    likeness: float
    transform: np.ndarray
    is_alike: bool
    is_blank: bool
    looks: np.ndarray | None = None
    changes: np.ndarray | None = None  # since the step before it in the walk

    def motion(self, counted: np.ndarray) -> Motion:
        return Motion(0, 0, 0) if self.changes is None else motion_of(self.changes, counted)

    def evidence(self, counted: np.ndarray) -> float:
        """For the copy if positive, against it if negative; about 1 at most."""
        if self.is_blank:
            return 0.01
        if not self.is_alike:
            return -1.0
        agreement, amount, _ = self.motion(counted)
        weight = amount / (amount + MOVING)
        return weight * float(np.clip(2.5 * (agreement - 0.35), -1, 1)) + (1 - weight) * 0.15


class Walk:
    """`steps` are in the lead's time order. `line` takes the lead's time to the follower's."""

    def __init__(self, pairing: Pairing, seed: Sighting, line: Line) -> None:
        self.pairing, self.line = pairing, line
        self.stride = max(STRIDE, pairing.lead.reel.period)
        seed = replace(seed, is_blank=False)
        self._seed, self._likenesses = seed, [seed.likeness]
        self._note(seed)
        first, laid = self._step(seed, None)
        assert first.looks is not None
        self._looks = first.looks.copy()
        later = self._go(1, laid)
        self.steps = [*reversed(self._go(-1, laid)), first, *later]

    @property
    def usual_likeness(self) -> float:
        return float(np.median(self._likenesses[-15:]))

    def _is_alike(self, sighting: Sighting) -> bool:
        return sighting.likeness > max(LEAST_LIKENESS, 0.45 * self.usual_likeness)

    def _note(self, sighting: Sighting) -> None:
        if np.isfinite(sighting.doubt):
            self.line.add(sighting.time, sighting.partner.time, sighting.doubt)

    def _sight(self, time: float, transform: np.ndarray, before: np.ndarray) -> Sighting | None:
        around = self.line.at(time)
        reach = min(2.5 * self.line.doubt(time), 0.8) if self.line.is_pinned else 0.3
        if not self.pairing.follow.reel.holds(around + np.sign(self._seed.time - time) * min(reach, 0.2)):
            return None
        sighting = self.pairing.sight(time, around, reach, transform)
        if sighting and not sighting.is_blank and sighting.likeness < 0.75 * self.usual_likeness:
            # The crop may be moving: carry its last move on, and fit again.
            again = self.pairing.sight(time, around, min(reach, 0.3), 2 * transform - before, afresh=True)
            if again and again.likeness > max(sighting.likeness + 0.1, 0.6 * self.usual_likeness):
                return again
        return sighting

    def _step(self, sighting: Sighting, last: tuple | None) -> tuple[Step, tuple | None]:
        is_alike = self._is_alike(sighting) and not sighting.is_blank
        step = Step(sighting.time, sighting.partner.time, sighting.likeness, sighting.transform, is_alike, sighting.is_blank)
        if not is_alike:
            return step, None
        lead, follow = self.pairing.lead, self.pairing.follow
        own = lead.of(sighting.frame)
        other = warp(follow.of(sighting.partner), sighting.transform, lead.size)
        inside = overlap(sighting.transform, lead.size, follow.size)
        step.looks = tile_products(own, other, inside)
        if last:
            step.changes = tile_products(own - last[0], other - last[1], inside * last[2])
        return step, (own, other, inside)

    def _go(self, direction: int, laid: tuple | None) -> list[Step]:
        steps: list[Step] = []
        time, doubts = self._seed.time, 0.0
        transform = before = self._seed.transform
        while doubts < PATIENCE:
            time += direction * self.stride
            sighting = self._sight(time, transform, before)
            if sighting is None:
                break
            step, laid = self._step(sighting, laid)
            steps.append(step)
            before = transform
            if step.looks is not None:
                self._looks += step.looks
                self._likenesses.append(step.likeness)
                self._note(sighting)
                if step.likeness > 0.7 * self.usual_likeness:
                    transform = step.transform
            evidence = step.evidence(uncovered(self._looks / len(self._likenesses)))
            doubts = max(0.0, doubts + (0.25 if step.is_blank else -evidence))
        return steps
