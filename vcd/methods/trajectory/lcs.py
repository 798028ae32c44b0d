"""The weighted longest common subsequence (eq. 3), backtracked from every end (section V.A)."""

import numpy as np
from numba import njit

UNPAIRED = -1


@njit(cache=True)
def lcs_paths(similarity: np.ndarray, threshold: float, skip_cost: float) -> np.ndarray:
    """One path for each end: the column paired with each row, or `UNPAIRED`.

    Path j ends in the last row and column j. Further paths end in the last column and in
    row 0, 1, ..., for a query that goes on after the video. A path starts on the top or the left
    edge. It gains each pair's similarity if that is above the threshold, and pays for each row or
    column that it skips; it has the highest total of all paths with its end.
    """
    rows, columns = similarity.shape
    exits = _row_exits(similarity, threshold, skip_cost)
    paths = np.full((columns + rows - 1, rows), UNPAIRED, np.int32)
    for end in range(len(paths)):
        row, column = (rows - 1, end) if end < columns else (end - columns, columns - 1)
        while row >= 0 and column >= 0:
            column = exits[row, column]
            if column >= 0:
                paths[end, row] = column
                column -= 1
            else:
                column = ~column
            row -= 1
    return paths


@njit(cache=True)
def _row_exits(similarity: np.ndarray, threshold: float, skip_cost: float) -> np.ndarray:
    """Where the best path to each cell came into its row: the column, inverted if not paired.

    Backtracking so takes one step a row, however many columns a path skips.
    """
    rows, columns = similarity.shape
    exits = np.empty((rows, columns), np.int32)
    above, totals = np.zeros(columns + 1), np.zeros(columns + 1)
    for row in range(rows):
        for column in range(columns):
            gain = similarity[row, column]
            best, way = above[column] + (gain if gain > threshold else 0.0), column
            if above[column + 1] - skip_cost > best:
                best, way = above[column + 1] - skip_cost, ~column
            if column > 0 and totals[column] - skip_cost > best:
                best, way = totals[column] - skip_cost, exits[row, column - 1]
            totals[column + 1], exits[row, column] = best, way
        above, totals = totals, above
    return exits
