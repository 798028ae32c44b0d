"""The time-series linear search: a window slides over the target, one frame at a time."""

from typing import NamedTuple

import numpy as np
from numba import njit

from vcd.methods.minhash.heap import add_frame, drop_frame, empty_window, settle

#: A copy may play this many times faster or slower. Without a bound, eq. 12 gives a query that
#: does not move a window of one frame, and a target that does not move a window without end.
SPEED_LIMIT = 2.0


class Query(NamedTuple):
    """What the scan knows of Q."""

    in_signature: np.ndarray  # for each word of the codebook, 1 if it is in S_Q
    frames: int  # n_Q
    points: int  # |H_Q|
    distance: int  # d_Q, eq. 11


class Target(NamedTuple):
    """Videos end to end. No window reaches from one into the next."""

    signatures: np.ndarray  # S_t, eq. 7, a row for each frame
    points_before: np.ndarray  # running sums over the frames, so |H_W| is one subtraction
    distance_before: np.ndarray  # and so is d_W, which is eq. 13
    bounds: np.ndarray  # each video's first frame, then the end of the last


class Rules(NamedTuple):
    k: int
    threshold: float  # theta_MH, or theta_CC when it is transformed
    estimate_length: bool
    transform_threshold: bool


@njit(cache=True, inline="always")
def window_end(query: Query, distance_before: np.ndarray, first: int, end: int, stop: int) -> int:
    """Eq. 12: where the window from `first` has moved as far as the query.

    `end` is where the previous window ended, which is seldom far off; `stop` ends the video.
    """
    shortest = min(stop, first + int(np.ceil(query.frames / SPEED_LIMIT)))
    longest = min(stop, first + int(query.frames * SPEED_LIMIT))
    goal = distance_before[first] + query.distance
    end = min(max(end, shortest), longest)
    while end < longest and distance_before[end] <= goal:
        end += 1
    while end > shortest and distance_before[end - 1] > goal:
        end -= 1
    return end


@njit(cache=True, inline="always")
def threshold_for(rules: Rules, query_points: int, window_points: int) -> float:
    """Eq. 18: the resemblance at which the containment (eq. 14) reaches the threshold."""
    if not rules.transform_threshold:
        return rules.threshold
    shared = rules.threshold * max(1, min(query_points, window_points))
    return shared / max(1.0, query_points + window_points - shared)


@njit(cache=True, inline="always")
def last_window(query: Query, first: int, stop: int) -> int:
    """Where a video's last window starts: the fastest copy fits there, or nothing else does."""
    return max(first, stop - int(np.ceil(query.frames / SPEED_LIMIT)))


@njit(cache=True)
def scan(query: Query, target: Target, rules: Rules) -> np.ndarray:
    """For each frame, the end of the window that starts there if it resembles Q, else 0."""
    signatures, points_before, distance_before, bounds = target
    passed = np.zeros(len(signatures), np.int64)
    window = empty_window(len(query.in_signature), rules.k)
    query_size = query.in_signature.sum()
    held_first = held_end = 0
    for video in range(len(bounds) - 1):
        start, stop = bounds[video], bounds[video + 1]
        for first in range(start, min(stop, last_window(query, start, stop) + 1)):
            end = min(stop, first + query.frames)
            if rules.estimate_length:
                end = window_end(query, distance_before, first, held_end, stop)
            for frame in range(held_end, end):
                add_frame(window, signatures, frame)
            for frame in range(held_first, first):
                drop_frame(window, signatures, frame)
            for frame in range(end, held_end):
                drop_frame(window, signatures, frame)
            held_first, held_end = first, end
            size, shared = settle(window), 0
            for slot in range(size):
                shared += query.in_signature[window.slots[slot]]
            # Eq. 6. The larger signature has k words unless both sequences have fewer.
            similarity = shared / max(size, query_size, 1)
            points = points_before[end] - points_before[first]
            if similarity >= threshold_for(rules, query.points, points):
                passed[first] = end
    return passed
