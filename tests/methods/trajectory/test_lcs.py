from itertools import combinations, pairwise

import numpy as np
import pytest

from vcd.methods.trajectory.lcs import UNPAIRED, lcs_paths


def pairings(rows, columns):
    """Every common subsequence, as a list of cells."""
    for length in range(min(rows, columns) + 1):
        for these in combinations(range(rows), length):
            for those in combinations(range(columns), length):
                yield list(zip(these, those, strict=True))


def total(cells, end, gains, skip_cost):
    """The gains, less a cost for each unit skipped since the top or the left edge."""
    stops = [*cells, (end[0] + 1, end[1] + 1)]
    skipped = min(stops[0]) + sum(c - a + d - b - 2 for (a, b), (c, d) in pairwise(stops))
    return sum(gains[cell] for cell in cells) - skip_cost * skipped


@pytest.mark.parametrize("skip_cost", [0.0, 0.15, 1.0])
def test_every_path_is_the_best_common_subsequence_for_its_end(skip_cost):
    rng = np.random.default_rng(1)
    for _ in range(60):
        rows, columns = rng.integers(1, 6, 2)
        similarity, threshold = rng.random((rows, columns), np.float32), rng.choice([0, 0.3, 0.7])
        gains = np.where(similarity > threshold, similarity, 0)
        ends = [(rows - 1, j) for j in range(columns)] + [(i, columns - 1) for i in range(rows - 1)]

        for end, path in zip(ends, lcs_paths(similarity, threshold, skip_cost), strict=True):
            cells = [(row, column) for row, column in enumerate(path) if column != UNPAIRED]
            allowed = list(pairings(end[0] + 1, end[1] + 1))
            best = max(total(other, end, gains, skip_cost) for other in allowed)
            assert cells in allowed
            assert total(cells, end, gains, skip_cost) == pytest.approx(best, abs=1e-5)
