from itertools import combinations

import numpy as np
import pytest

from vcd.methods.segments import max_sum_segment, max_sum_segments


@pytest.mark.parametrize("seed", range(4))
def test_sum_is_the_largest_and_no_part_of_the_slice_is_spare(seed):
    rng = np.random.default_rng(seed)
    for _ in range(150):
        values = rng.integers(-3, 4, rng.integers(0, 14)).astype(float)  # whole, so that sums tie
        slices = list(combinations(range(len(values) + 1), 2))
        largest = max([0, *(values[a:b].sum() for a, b in slices)])

        start, stop = max_sum_segment(values)

        assert values[start:stop].sum() == largest
        inside = [(a, b) for a, b in slices if start <= a and b <= stop and b - a < stop - start]
        assert all(values[a:b].sum() < largest for a, b in inside)


@pytest.mark.parametrize("values", [[], [0.0], [-1.0, 0.0, -2.0]])
def test_nothing_positive_gives_an_empty_slice(values):
    start, stop = max_sum_segment(np.array(values))
    assert start == stop


def test_a_dip_is_bridged_only_if_that_pays():
    assert max_sum_segment(np.array([-1, 3, -2, 3, -4, 3])) == (1, 4)


def test_rows_are_independent():
    rows = np.random.default_rng(0).integers(-3, 4, (200, 9))
    assert max_sum_segments(rows).tolist() == [list(max_sum_segment(row)) for row in rows]
