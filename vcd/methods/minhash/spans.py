"""Merging the overlapping windows that the scan passes, so that each frame is checked once."""

from collections.abc import Iterator

import numpy as np
from numba import njit

from vcd.methods.minhash.scan import SPEED_LIMIT

#: Frames that are checked at a time, which bounds the similarity matrix.
_BLOCK = 4096


def blocks(
    passed: np.ndarray, bounds: np.ndarray, query_frames: int
) -> Iterator[tuple[int, int, int]]:
    """As (video, first frame, end). Where a long span is cut, any copy lies whole in one block."""
    overlap = int(SPEED_LIMIT * query_frames)
    # A window resembles the query well before it lies exactly on the copy, hence the margin.
    for video, first, end in _merged(passed, bounds, query_frames // 2):
        for left in range(first, max(first + 1, end - overlap), _BLOCK):
            yield video, left, min(left + _BLOCK + overlap, end)


@njit(cache=True)
def _merged(passed: np.ndarray, bounds: np.ndarray, margin: int) -> list[tuple[int, int, int]]:
    spans = [(0, 0, 0) for _ in range(0)]  # tells Numba the type
    for video in range(len(bounds) - 1):
        start, stop = bounds[video], bounds[video + 1]
        for frame in range(start, stop):
            if not passed[frame]:
                continue
            first, end = (
                max(start, frame - margin) - start,
                min(stop, passed[frame] + margin) - start,
            )
            if len(spans) and spans[-1][0] == video and first <= spans[-1][2]:
                spans[-1] = video, spans[-1][1], max(end, spans[-1][2])
            else:
                spans.append((video, first, end))
    return spans
