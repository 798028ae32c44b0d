"""The maximum-sum segment, which bounds a copy in more than one method."""

import numpy as np


def max_sum_segment(values: np.ndarray) -> tuple[int, int]:
    """The shortest slice, as (start, stop), with the largest sum. Empty if nothing is positive."""
    start, stop = max_sum_segments(np.asarray(values)[None])[0]
    return int(start), int(stop)


def max_sum_segments(rows: np.ndarray) -> np.ndarray:
    """The `max_sum_segment` of each row."""
    last = rows.shape[1]
    sums = np.zeros((len(rows), last + 1))
    np.cumsum(rows, axis=1, dtype=np.float64, out=sums[:, 1:])
    lowest = np.minimum.accumulate(sums, axis=1)
    stops = np.argmax(sums - lowest, axis=1)
    may_start = (sums == lowest) & (np.arange(last + 1) <= stops[:, None])
    return np.column_stack([last - np.argmax(may_start[:, ::-1], axis=1), stops])
