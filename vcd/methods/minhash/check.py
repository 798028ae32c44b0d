"""The spatio-temporal check (end of section IV.B): similar frames must lie along a line."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vcd.methods.minhash.heap import NO_WORD
from vcd.methods.minhash.lines import bags, similarities, strongest_lines
from vcd.methods.minhash.scan import SPEED_LIMIT
from vcd.methods.segments import max_sum_segment

#: No match spans fewer frames than this, of either video.
FEWEST_FRAMES = 6
#: Unrelated frames seldom share this much of their words.
_FLOOR = 0.2
#: A copy's changes correlate by at least the first, and the second over the root of its frames.
_AGREEMENT, _CHANCE = 0.1, 0.8
#: Frames that on average share this much of their words with each other are a still picture.
_STILL = 0.85
_STILL_SIMILARITY, _STILL_WORDS, _STILL_SCORE = 0.8, 16, 0.5


class Segment(NamedTuple):
    """Where a copy lies, in frames."""

    query_first: float
    query_end: float
    target_first: float
    target_end: float
    score: float
    still: bool


class Check:
    """Holds one query against the stretches of target that the scan lets through."""

    def __init__(self, words: np.ndarray, vocabulary: int, min_share: float) -> None:
        self.vocabulary, self.min_share = vocabulary, min_share
        self.bags = bags(words, vocabulary)
        self.by_word = np.ascontiguousarray(self.bags.T)
        self.pictured = words[:, 0] != NO_WORD
        self.pictures = int(self.pictured.sum())

    def segments(self, words: np.ndarray, video_frames: int) -> Iterator[Segment]:
        """The copies among these consecutive frames of a video that has `video_frames` in all."""
        matrix = similarities(self.by_word, words)
        fewest = max(FEWEST_FRAMES, self._needed(video_frames, SPEED_LIMIT))
        if np.count_nonzero(matrix.max(axis=0) > _FLOOR) < fewest:
            return
        stills_seen = np.zeros(len(words), bool)
        for slope, line in strongest_lines(matrix, _FLOOR):
            i, j = self._best_part(line, matrix, words)
            if len(i) < max(self._needed(video_frames, slope), FEWEST_FRAMES / min(slope, 1)):
                continue
            score, still = _judge(self.bags[i], bags(words[j], self.vocabulary), slope)
            if score == 0 or (still and stills_seen[j].any()):
                continue
            if still:  # every line through a still picture fits: one stands for its whole showing
                showing = np.cumsum(matrix[:, i].max(axis=1) < _STILL_SIMILARITY)
                stills_seen |= showing == showing[j[len(j) // 2]]
            first, end = max(0, line[i[0]]), min(len(words), line[i[-1]] + slope)
            yield Segment(i[0], i[-1] + 1, first, end, score, still)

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


def _judge(query: np.ndarray, target: np.ndarray, slope: float) -> tuple[float, bool]:
    """The score of the frames that a line pairs (0 if they are no copy), and if they are still."""
    similarity = float(np.vdot(query, target)) / len(query)
    if all(np.sum(frames.mean(axis=0) ** 2) > _STILL for frames in (query, target)):
        is_detailed = np.count_nonzero(query) >= _STILL_WORDS * len(query)
        is_copy = is_detailed and similarity > _STILL_SIMILARITY
        return _STILL_SCORE * similarity if is_copy else 0.0, True
    # One scene at two moments fills a block of the matrix. A line stands out of the block only if
    # the same words come and go at the same time.
    lag = round(2 / min(slope, 1))
    ours, theirs = query[lag:] - query[:-lag], target[lag:] - target[:-lag]
    lengths = float(np.linalg.norm(ours) * np.linalg.norm(theirs))
    agreement = float(np.vdot(ours, theirs)) / max(lengths, 1e-6)
    if agreement < max(_AGREEMENT, _CHANCE / (len(ours) * min(slope, 1)) ** 0.5):
        return 0.0, False
    return min(1.0, (similarity * agreement) ** 0.25), False
