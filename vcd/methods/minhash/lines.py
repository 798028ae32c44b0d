"""The matrix of frame-to-frame similarities, and a Hough transform that finds lines in it."""

import numpy as np
from numba import njit

from vcd.methods.minhash.heap import NO_WORD
from vcd.methods.minhash.scan import SPEED_LIMIT

#: A frame with fewer words counts as having this many, because few words agree by chance.
_FEW_WORDS = 8
#: How much of a vote is lost if its whole row or column shares it.
_DISCOUNT = 0.7
#: Another speed must beat the original one by this factor.
_SAME_SPEED_BONUS = 1.02


@njit(cache=True)
def bags(words: np.ndarray, vocabulary: int) -> np.ndarray:
    """A vector for each frame, such that a dot product is the share of words in common."""
    vectors = np.zeros((len(words), vocabulary), np.float32)
    for frame in range(len(words)):
        present = words[frame][words[frame] != NO_WORD]
        vectors[frame][present] = 1
        vectors[frame][present] = max(vectors[frame].sum(), _FEW_WORDS) ** -0.5
    return vectors


@njit(cache=True)
def similarities(query_by_word: np.ndarray, words: np.ndarray) -> np.ndarray:
    """`bags(words) @ query_by_word`, without the zeros: a row for each target frame."""
    vocabulary, query_frames = query_by_word.shape
    matrix = np.zeros((len(words), query_frames), np.float32)
    last_seen = np.full(vocabulary, -1, np.int32)
    for frame in range(len(words)):
        distinct = 0
        for place in range(words.shape[1]):
            word = words[frame, place]
            if word != NO_WORD and last_seen[word] != frame:
                last_seen[word] = frame
                distinct += 1
                for i in range(query_frames):
                    matrix[frame, i] += query_by_word[word, i]
        weight = np.float32(max(distinct, _FEW_WORDS) ** -0.5)
        for i in range(query_frames):
            matrix[frame, i] *= weight
    return matrix


@njit(cache=True)
def strongest_lines(
    matrix: np.ndarray, floor: float, least: float
) -> list[tuple[float, np.ndarray]]:
    """The lines whose similarities exceed `floor` by `least` in all, best first.

    Each is its slope, and the target frame that it gives each query frame.
    """
    frames, n = matrix.shape
    lines = [(1.0, np.empty(0)) for _ in range(0)]  # tells Numba the type
    best_votes = np.zeros(n, np.float32)
    for j in range(frames):
        for i in range(n):
            best_votes[i] = max(best_votes[i], matrix[j, i] - np.float32(floor))
    if best_votes.sum() < least:  # as for nearly all unrelated video
        return lines
    votes = np.maximum(matrix - np.float32(floor), np.float32(0))
    slopes = np.arange(int(n / SPEED_LIMIT), int(n * SPEED_LIMIT) + 1) / n
    margin = int(n * SPEED_LIMIT / 2) + 1
    best, best_slopes = _hough(_standing_out(votes, 2 * margin), slopes, margin)
    for peak in np.argsort(-best, kind="mergesort"):
        if best[peak] <= 0:
            continue
        best[max(0, peak - n // 4) : peak + n // 4 + 1] = 0
        line = peak - margin + best_slopes[peak] * (np.arange(n) - n // 2)
        total = 0.0
        for i in range(n):
            if -0.5 <= line[i] < frames - 0.5:
                total += votes[int(line[i] + 0.5), i]
        if total >= least:
            lines.append((best_slopes[peak], line))
    return lines


@njit(cache=True)
def _standing_out(votes: np.ndarray, padding: int) -> np.ndarray:
    """The votes less most of their row's and column's mean, with a padded row for each query frame.

    A fixed camera resembles itself at every moment: only what stands out tells when.
    """
    frames, n = votes.shape
    of_query, of_target = votes.sum(axis=0) / frames, votes.sum(axis=1) / n
    of_query -= of_query.mean()
    rows = np.zeros((n, frames + 2 * padding), np.float32)
    for i in range(n):
        for j in range(frames):
            rows[i, padding + j] = votes[j, i] - _DISCOUNT * (of_query[i] + of_target[j])
    return rows


@njit(cache=True)
def _hough(votes: np.ndarray, slopes: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """For each place where a line may meet the query's middle frame, the best sum and its slope."""
    n, width = len(votes), votes.shape[1] - 2 * margin
    best, best_slopes, sums = np.zeros(width), np.ones(width), np.empty(width, np.float32)
    for slope in slopes:
        sums[:] = 0
        for i in range(n):
            shift = np.uint64(margin + np.floor(slope * (i - n // 2) + 0.5))
            for middle in range(np.uint64(width)):  # unsigned, which lets the loop be vectorised
                sums[middle] += votes[i, shift + middle]
        bonus = _SAME_SPEED_BONUS if slope == 1 else 1.0
        for middle in range(width):
            if bonus * sums[middle] > best[middle]:
                best[middle], best_slopes[middle] = bonus * sums[middle], slope
    return best, best_slopes
