"""One step of a walk, and what a run of steps says for or against a copy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from vcd.methods.geometric.motion import Motion, flicker_of, motion_of, uncovered

MOVING = 1.0  # the amount of motion that counts half
CHANCE = 0.35  # the agreement of motion that counts neither for nor against
AT_REST = 0.15  # the evidence of a step that looks alike and does not move
STILL = 0.7  # the share of steps at rest that makes a copy a still
TRACE = [(name, float) for name in ("time", "likeness", "agreement", "weight")]


@dataclass
class Step:
    time: float
    partner_time: float
    likeness: float
    transform: np.ndarray
    is_alike: bool
    is_blank: bool
    is_pinned: bool  # whether its partner stood out from the frames beside it
    looks: np.ndarray | None = None  # tile products of the two pictures, if they are alike
    changes: np.ndarray | None = None  # and of their changes since the step before
    cut_at: float | None = None  # the lead's time of a jump cut that the walk ends at

    @classmethod
    def cut(cls, time: float, partner_time: float, transform: np.ndarray, at: float) -> Self:
        return cls(time, partner_time, 0, transform, False, False, False, cut_at=at)

    @cached_property
    def flicker(self) -> float:
        return 0 if self.changes is None else flicker_of(self.changes)

    def motion(self, counted: np.ndarray) -> Motion:
        if self.changes is None:
            return Motion(0, 0)
        return motion_of(self.changes, counted, self.flicker)

    def evidence(self, counted: np.ndarray) -> float:
        """From -1, against the copy, to 1, for it."""
        if self.is_blank:
            return 0.01
        if not self.is_alike:
            return -1.0
        agreement, amount = self.motion(counted)
        weight = amount / (amount + MOVING)
        return weight * min(max(2.5 * (agreement - CHANCE), -weight), 1) + (1 - weight) * AT_REST


def uncovered_tiles(steps: list[Step]) -> tuple[np.ndarray, float]:
    """The tiles that nothing covers, and their share of the detail in the two videos."""
    looks = np.mean([step.looks for step in steps if step.looks is not None], axis=0)
    counted, shown = uncovered(looks), looks[1] + looks[2]
    return counted, float((counted * shown).sum() / (shown.sum() + 1e-6))


def trace_of(steps: list[Step], counted: np.ndarray) -> np.ndarray:
    """For each step: its time, its likeness, and its motion's agreement and weight."""
    seen = ((step.time, step.likeness, *step.motion(counted)) for step in steps)
    return np.array([(*row, amount / (amount + MOVING)) for *row, amount in seen], TRACE)


def motion_along(steps: list[Step], counted: np.ndarray) -> tuple[float, float]:
    """How well the motion agrees, and about how many steps have any."""
    trace = trace_of(steps, counted)
    moving = float(trace["weight"].sum())
    return float(trace["agreement"] @ trace["weight"]) / (moving + 1e-6), moving


def spread_of_motion(steps: list[Step], counted: np.ndarray) -> float:
    """About what share of the picture shows motion that agrees."""
    shared = np.sum([step.changes[0] for step in steps if step.changes is not None], axis=0)
    shared = np.maximum(shared * counted, 0)
    shown = np.any([step.looks[1] for step in steps if step.looks is not None], axis=0)
    return float(shared.sum() ** 2 / ((shared**2).sum() + 1e-9) / max(shown.sum(), 1))


def share_at_rest(steps: list[Step], counted: np.ndarray) -> float:
    return float(np.mean([step.motion(counted).amount < 0.02 for step in steps]))


def drifts(steps: list[Step]) -> bool:
    """Whether the transform changes along the way, as a moving crop's does."""
    transforms = np.array([step.transform[:2] for step in steps if step.is_alike])
    low, high = np.quantile(transforms, (0.1, 0.9), axis=0)
    return bool((high - low).max() > 0.06 * abs(high[:, :2]).max())
