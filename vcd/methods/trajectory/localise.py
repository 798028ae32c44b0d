"""Copy segments: the max-sum segment of each path, ranked by mean similarity (section V.B)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from vcd.methods.segments import max_sum_segments
from vcd.methods.trajectory.lcs import UNPAIRED, lcs_paths
from vcd.settings.trajectory import TrajectorySettings

# A path has one segment, and the matrix must fit in memory, so a long query is taken in windows.
_WINDOW, _OVERLAP = 128, 32
_ASIDE = 2  # the nearest slices that share no step with a slice
_NOISE = 0.1  # in a similarity; keeps a few lucky cells from looking certain


class Segment(NamedTuple):
    """Units of the query, the units of the video that they are paired with, and how alike."""

    rows: np.ndarray
    columns: np.ndarray
    similarities: np.ndarray

    def score(self, padding: int) -> float:
        units = self.rows[-1] - self.rows[0] + 1
        return min(1.0, float(self.similarities.sum() / (units + padding)))


def find_segments(
    query: np.ndarray, video: np.ndarray, settings: TrajectorySettings
) -> list[Segment]:
    """The copies between two sequences of TF-IDF vectors, best first."""
    if not (query.any() and video.any()):
        return []
    finished: list[Segment] = []
    growing: list[Segment] = []
    for first in range(0, max(1, len(query) - _OVERLAP), _WINDOW - _OVERLAP):
        finished += [segment for segment in growing if segment.rows[-1] < first]
        earlier = [segment for segment in growing if segment.rows[-1] >= first]
        growing = []
        for segment in _best_segments(query[first : first + _WINDOW] @ video.T, settings):
            growing.append(_continued(earlier, segment._replace(rows=segment.rows + first)))
        finished += earlier
    return sorted(finished + growing, key=lambda segment: -segment.score(settings.padding_units))


def _best_segments(similarity: np.ndarray, settings: TrajectorySettings) -> Iterator[Segment]:
    """The paths' segments that stand out, without those that overlap a better one."""
    paths = lcs_paths(similarity, settings.match_threshold, settings.skip_cost)
    along = np.where(paths == UNPAIRED, 0, similarity[np.arange(len(similarity)), paths])
    means = along.mean(axis=1, keepdims=True).clip(settings.lowest_mean, settings.highest_mean)
    bounds = max_sum_segments(along - means)  # eq. 4 and 5
    scores, contrasts = _measure(similarity, paths, bounds, settings.padding_units)
    passed = scores > 0
    if settings.min_evidence:
        passed &= scores**2 * contrasts >= settings.min_evidence
    taken = np.zeros(similarity.shape, bool)
    for end in np.flatnonzero(passed)[np.argsort(-scores[passed], kind="stable")]:  # eq. 6
        start, stop = bounds[end]
        block = taken[start:stop, paths[end, start] : paths[end, stop - 1] + 1]
        if not block.any():
            block[:] = True
            rows = start + np.flatnonzero(paths[end, start:stop] != UNPAIRED)
            yield Segment(rows, paths[end, rows], along[end, rows])


@njit(cache=True)
def _measure(
    similarity: np.ndarray, paths: np.ndarray, bounds: np.ndarray, padding: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each segment's mean similarity (eq. 7), and its contrast with the cells on either side.

    A copy is a thin line in the matrix; two pans, or two rough seas, are a bright block. The
    contrast is the t statistic of the line's lead over its sides.
    """
    last = similarity.shape[1] - 1
    scores, contrasts = np.zeros(len(paths)), np.zeros(len(paths))
    for end in range(len(paths)):
        start, stop = bounds[end, 0], bounds[end, 1]
        total = leads = squares = 0.0
        for row in range(start, stop):
            column = paths[end, row]
            if column == UNPAIRED:
                continue
            left = column - _ASIDE if column >= _ASIDE else min(column + _ASIDE, last)
            right = column + _ASIDE if column + _ASIDE <= last else left
            lead = similarity[row, column] - (similarity[row, left] + similarity[row, right]) / 2
            total, leads, squares = total + similarity[row, column], leads + lead, squares + lead**2
        units = stop - start
        if units > 0:
            variance = squares / units - (leads / units) ** 2
            scores[end] = total / (units + padding)
            contrasts[end] = leads / np.sqrt(units * (variance + _NOISE**2))
    return scores, contrasts


def _continued(earlier: list[Segment], segment: Segment) -> Segment:
    """Join the segment to one of the last window's that shares a cell, and remove that one."""
    for number, other in enumerate(earlier):
        _, theirs, ours = np.intersect1d(other.rows, segment.rows, return_indices=True)
        shared = np.flatnonzero(other.columns[theirs] == segment.columns[ours])
        if len(shared):
            del earlier[number]
            if other.rows[-1] >= segment.rows[-1]:
                return other
            head, tail = slice(theirs[shared[0]]), slice(ours[shared[0]], None)
            parts = zip(other, segment, strict=True)
            return Segment(*(np.concatenate([a[head], b[tail]]) for a, b in parts))
    return segment
