"""The spatio-temporal check (end of section IV.B): similar frames must lie along a line."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vcd.match import UNPROVEN_SCORE
from vcd.methods.minhash.heap import NO_WORD
from vcd.methods.minhash.lines import bags, similarities, strongest_lines
from vcd.methods.minhash.scan import SPEED_LIMIT
from vcd.methods.protocol import Arrays
from vcd.methods.segments import max_sum_segment

#: No match spans fewer frames than this, of either video.
FEWEST_FRAMES = 6
#: Unrelated frames seldom share this much of their words.
_FLOOR = 0.2
#: By how much a line must exceed the floor: in all, and for each frame that it has to cover.
_LEAST_EXCESS, _EXCESS_A_FRAME = 1.5, 0.08
#: A copy's changes correlate by at least the first, and the second over the root of its frames.
_AGREEMENT, _CHANCE = 0.1, 0.8
#: How the correlation of the centroids' steps adds to that, beyond what chance gives.
_STEPS_WEIGHT, _STEPS_CHANCE = 0.2, 0.25
#: Frames that on average share this much of their words with each other are a still picture.
_STILL = 0.85
_STILL_SIMILARITY, _STILL_WORDS = 0.8, 16


class Segment(NamedTuple):
    """Where a copy lies, in frames."""

    query_first: float
    query_end: float
    target_first: float
    target_end: float
    score: float
    still: bool


class Pictures(NamedTuple):
    bags: np.ndarray
    centroids: np.ndarray


class Check:
    """Holds one query against the stretches of target that the scan lets through."""

    def __init__(self, query: Arrays, vocabulary: int, min_share: float) -> None:
        words, self.centroids = query["words"], query["centroids"]
        self.vocabulary, self.min_share = vocabulary, min_share
        self.bags = bags(words, vocabulary)
        self.by_word = np.ascontiguousarray(self.bags.T)
        self.pictured = words[:, 0] != NO_WORD
        self.pictures = int(self.pictured.sum())

    def segments(self, video: Arrays, first: int, end: int) -> Iterator[Segment]:
        """The copies among these frames of the video."""
        words, video_frames = video["words"][first:end], len(video["words"])
        matrix = similarities(self.by_word, words)
        least = max(_LEAST_EXCESS, _EXCESS_A_FRAME * self._needed(video_frames, SPEED_LIMIT))
        stills_seen = np.zeros(len(words), bool)
        for slope, line in strongest_lines(matrix, _FLOOR, least):
            i, j = self._best_part(line, matrix, words)
            if len(i) < max(self._needed(video_frames, slope), FEWEST_FRAMES / min(slope, 1)):
                continue
            target = Pictures(bags(words[j], self.vocabulary), video["centroids"][first + j])
            score, still = _judge(Pictures(self.bags[i], self.centroids[i]), target, slope)
            if score == 0 or (still and stills_seen[j].any()):
                continue
            if still:  # every line through a still picture fits: one stands for its whole showing
                showing = np.cumsum(matrix[:, i].max(axis=1) < _STILL_SIMILARITY)
                stills_seen |= showing == showing[j[len(j) // 2]]
            left, right = max(0, line[i[0]]), min(len(words), line[i[-1]] + slope)
            yield Segment(i[0], i[-1] + 1, first + left, first + right, score, still)

    def _needed(self, video_frames: int, slope: float) -> float:
        return self.min_share * min(self.pictures, video_frames / slope)

    def _best_part(
        self, line: np.ndarray, matrix: np.ndarray, words: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The query frames of the line's max-sum segment, and the target frames that they meet."""
        i = np.flatnonzero((line >= -0.5) & (line < len(words) - 0.5))
        j = np.floor(line[i] + 0.5).astype(int)
        # Where both pictures are blank, nothing speaks for a copy or against it.
        telling = self.pictured[i] | (words[j, 0] != NO_WORD)
        i, j = i[telling], j[telling]
        on_line = matrix[j, i]
        half_of_mean = on_line.sum() / max(1, 2 * len(i))
        kept = slice(*max_sum_segment(on_line - max(_FLOOR, half_of_mean)))
        return i[kept], j[kept]


def _judge(query: Pictures, target: Pictures, slope: float) -> tuple[float, bool]:
    """The score of the frames that a line pairs (0 if they are no copy), and if they are still."""
    frames = len(query.bags)
    similarity = float(np.vdot(query.bags, target.bags)) / frames
    if all(np.sum(side.bags.mean(axis=0) ** 2) > _STILL for side in (query, target)):
        is_detailed = np.count_nonzero(query.bags) >= _STILL_WORDS * frames
        is_copy = is_detailed and similarity > _STILL_SIMILARITY
        return UNPROVEN_SCORE * similarity if is_copy else 0.0, True
    # One scene at two moments fills a block of the matrix. A line stands out of the block only if
    # the same words come and go at the same time.
    lag = round(2 / min(slope, 1))
    agreement = _cosine(*(side.bags[lag:] - side.bags[:-lag] for side in (query, target)))
    # A small movement changes few words, but still shifts the centroids.
    steps = _cosine(_steps(query.centroids, lag), _steps(target.centroids, lag))
    agreement += _STEPS_WEIGHT * max(0.0, steps - _STEPS_CHANCE)
    if agreement < max(_AGREEMENT, _CHANCE / ((frames - lag) * min(slope, 1)) ** 0.5):
        return 0.0, False
    return min(1.0, (similarity * agreement) ** 0.25), False


def _steps(centroids: np.ndarray, lag: int) -> np.ndarray:
    """Where the centroids go, with long steps shortened so that one cut does not decide."""
    steps = centroids[lag:].astype(np.float32) - centroids[:-lag]
    lengths = np.linalg.norm(steps, axis=1, keepdims=True)
    return steps / (lengths + np.median(lengths) + 1e-6)


def _cosine(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.vdot(a, b) / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-6))
