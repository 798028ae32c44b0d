"""The maximum-sum segment, which bounds a copy in more than one method."""

import numpy as np


def max_sum_segment(values: np.ndarray) -> tuple[int, int]:
    """The shortest slice, as (start, stop), with the largest sum. Empty if nothing is positive."""
    sums = np.concatenate([[0.0], np.cumsum(values, dtype=np.float64)])
    stop = int(np.argmax(sums - np.minimum.accumulate(sums)))
    return stop - int(np.argmin(sums[stop::-1])), stop
