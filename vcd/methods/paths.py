"""The best path through a matrix of gains, by Viterbi's algorithm.

Rows are moments of one video, and columns moments of the other. In each row the path is in no
copy, or at one column and one speed. It pays to enter a line, and a little to slip by a column.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vcd.methods.compiled import compiled, leaf

ENTERED = 2  # the other moves are slips of -1, 0 and 1 columns


class Run(NamedTuple):
    """A part of the path that keeps to one speed."""

    rows: np.ndarray
    columns: np.ndarray
    slope: float  # columns a row


class Costs(NamedTuple):
    """One of each for each slope."""

    entry: np.ndarray
    row: np.ndarray
    slip: np.ndarray


def best_runs(gains: np.ndarray, slopes: np.ndarray, costs: Costs) -> Iterator[Run]:
    """A row in no copy gains nothing."""
    advances = np.diff(np.rint(np.outer(np.arange(-1, len(gains)), slopes)), axis=0).astype(int)
    path = _best_path(gains.astype(np.float32), advances, np.array(costs, np.float32))
    rows = np.flatnonzero(path[:, 0] >= 0)
    for run in np.split(rows, np.flatnonzero(path[rows, 2]))[1:]:
        yield Run(run, path[run, 1], float(slopes[path[run[0], 0]]))


@leaf
def _advance(
    before: np.ndarray,
    gains: np.ndarray,
    entry: float,
    cost: float,
    slip: float,
    now: np.ndarray,
    moves: np.ndarray,
) -> np.float32:
    """One row at one slope. `before[n + 1]` is the total that leads straight to column n."""
    top = np.float32(-1e9)
    for n in range(len(gains)):
        left, total, right = before[n] - slip, before[n + 1], before[n + 2] - slip
        move = np.int8(-1) if left > total else np.int8(0)
        total = max(total, left)
        move = np.int8(1) if right > total else move
        total = max(total, right)
        moves[n] = np.int8(ENTERED) if entry > total else move
        now[n] = max(total, entry) + gains[n] - cost
    for n in range(len(gains)):
        top = now[n] if now[n] > top else top
    return top


@compiled
def _best_path(gains: np.ndarray, advances: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """For each row: its slope's number or -1, its column, and whether a run begins there."""
    (height, width), slopes = gains.shape, costs.shape[1]
    pad = np.abs(advances).max() + 1
    totals = np.full((2, slopes, width + 2 * pad), -1e9, np.float32)
    moves = np.empty((height, slopes, width), np.int8)
    leaders, best = np.full((height, 2), -1), np.float32(0)
    for row in range(height):
        before, now, so_far = totals[row % 2], totals[1 - row % 2], best
        for n in range(slopes):
            source, own = before[n, pad - advances[row, n] - 1 :], now[n, pad : pad + width]
            entry, cost, slip = so_far - costs[0, n], costs[1, n], costs[2, n]
            top = _advance(source, gains[row], entry, cost, slip, own, moves[row, n])
            if top > best:
                best, leaders[row, 0], leaders[row, 1] = top, n, own.argmax()
    path, slope, column = np.full((height, 3), -1), -1, 0
    for row in range(height - 1, -1, -1):
        if slope < 0:
            slope, column = leaders[row, 0], leaders[row, 1]
        if slope >= 0:
            move = moves[row, slope, column]
            path[row, 0], path[row, 1], path[row, 2] = slope, column, move == ENTERED
            column += move - advances[row, slope]
            slope = -1 if move == ENTERED else slope
    return path
