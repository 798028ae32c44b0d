"""Bags of trajectories: the 5-bin direction histograms of each piece of a video (section IV)."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vcd.methods.trajectory.tracks import DIRECTIONS, RATE, STILL, Step

SLICE = RATE // 2
# Steps on either side that a slice also counts, since a copy's slices may fall between these.
_BEFORE, _AFTER = 2, 3
_FEWEST_STEPS = 3
# A codec moves the points of a still picture too: once at a keyframe, or by very little.
_FEWEST_MOVES, _FEWEST_PIXELS = 2, 0.4


class Bag(NamedTuple):
    start: float
    end: float
    starts_shot: bool
    trajectories: np.ndarray  # one direction histogram to a row


def direction_histograms(steps: Sequence[Step]) -> np.ndarray:
    """For each track that moves during these steps, the share of them in each direction."""
    names, tracks = np.unique(np.concatenate([step.tracks for step in steps]), return_inverse=True)
    cells = tracks * len(DIRECTIONS) + np.concatenate([step.directions for step in steps])
    counts = np.bincount(cells, minlength=len(names) * len(DIRECTIONS)).reshape(-1, len(DIRECTIONS))
    lengths = counts.sum(axis=1)
    pixels = np.bincount(tracks, np.concatenate([step.distances for step in steps]))
    moving = (lengths - counts[:, STILL] >= _FEWEST_MOVES) & (pixels >= _FEWEST_PIXELS)
    kept = moving & (lengths >= _FEWEST_STEPS)
    return (counts[kept] / lengths[kept, None]).astype(np.float32)


def subshots(steps: Iterable[Step]) -> Iterator[Bag]:
    """A bag from each keyframe to the next."""
    held: list[Step] = []
    for step in steps:
        if held and step.starts_subshot:
            yield _bag(held, held)
            held = []
        held.append(step)
    if held:
        yield _bag(held, held)


def slices(steps: Iterable[Step]) -> Iterator[Bag]:
    """A bag for each half second, counted from the start of its shot."""
    before: list[Step] = []
    ahead: list[Step] = []

    def take() -> Bag:
        nonlocal before, ahead
        own, counted = ahead[:SLICE], before + ahead
        before, ahead = own[-_BEFORE:], ahead[SLICE:]
        return _bag(own, counted)

    for step in steps:
        if step.starts_shot:
            while ahead:
                yield take()
            before = []
        ahead.append(step)
        if len(ahead) == SLICE + _AFTER:
            yield take()
    while ahead:
        yield take()


def _bag(own: Sequence[Step], counted: Sequence[Step]) -> Bag:
    end = own[-1].time + 1 / RATE
    return Bag(own[0].time, end, own[0].starts_shot, direction_histograms(counted))
