"""The matrix of frame-to-frame similarities, and a Hough transform that finds lines in it."""

import numpy as np
from numba import njit

from vcd.methods.minhash.heap import NO_WORD
from vcd.methods.minhash.scan import SPEED_LIMIT

#: A frame with fewer words counts as having this many, because few words agree by chance.
_FEW_WORDS = 8
#: How much of a similarity votes even if its whole row or column shares it.
_PLAIN_VOTE = 0.3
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


def strongest_lines(matrix: np.ndarray, floor: float) -> list[tuple[float, np.ndarray]]:
    """Best first, each as its slope and the target frame that it gives each query frame."""
    n = matrix.shape[1]
    votes = np.maximum(matrix - floor, 0)
    # A fixed camera resembles itself at every moment: only what stands out tells when.
    shared = votes.mean(axis=0) + votes.mean(axis=1, keepdims=True) - votes.mean()
    votes -= (1 - _PLAIN_VOTE) * shared
    slopes = np.arange(int(n / SPEED_LIMIT), int(n * SPEED_LIMIT) + 1) / n
    margin = int(n * SPEED_LIMIT / 2) + 1
    sums = _hough(
        np.ascontiguousarray(np.pad(votes, [(2 * margin,) * 2, (0, 0)]).T), slopes, margin
    )
    sums[slopes == 1] *= _SAME_SPEED_BONUS
    best, lines = sums.max(axis=0), []
    while best[peak := int(best.argmax())] > 0:
        slope = float(slopes[sums[:, peak].argmax()])
        lines.append((slope, peak - margin + slope * (np.arange(n) - n // 2)))
        best[max(0, peak - n // 4) : peak + n // 4 + 1] = 0
    return lines


@njit(cache=True)
def _hough(votes: np.ndarray, slopes: np.ndarray, margin: int) -> np.ndarray:
    """The votes along each line, by its slope and by where it meets the query's middle frame."""
    n, width = len(votes), votes.shape[1] - 2 * margin
    sums = np.zeros((len(slopes), width), np.float32)
    for number, slope in enumerate(slopes):
        total = sums[number]
        for i in range(n):
            row = votes[i, margin + int(np.floor(slope * (i - n // 2) + 0.5)) :]
            for middle in range(width):
                total[middle] += row[middle]
    return sums
