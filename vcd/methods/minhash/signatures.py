"""From stored words to the signatures of frames and sequences (eq. 5, 7, 8)."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from vcd.methods.minhash.heap import NO_WORD
from vcd.methods.minhash.movement import movement
from vcd.methods.minhash.scan import Query, Target
from vcd.methods.protocol import Arrays
from vcd.settings.minhash import MinhashSettings


def frame_signatures(words: np.ndarray, g: int) -> np.ndarray:
    """Eq. 7: the g smallest distinct words of each row, padded with NO_WORD."""
    return _first_distinct(np.sort(words, axis=1), g)


@njit(cache=True)
def _first_distinct(rows: np.ndarray, g: int) -> np.ndarray:
    signatures = np.full((len(rows), g), NO_WORD, np.uint16)
    for frame in range(len(rows)):
        filled = 0
        for place in range(rows.shape[1]):
            if filled == g:
                break
            if place == 0 or rows[frame, place] != rows[frame, place - 1]:
                signatures[frame, filled] = rows[frame, place]
                filled += 1
    return signatures


def sequence_signature(words: np.ndarray, k: int) -> np.ndarray:
    """The k smallest distinct words: eq. 5 if given all the frames' words, eq. 8 if only g each."""
    return np.unique(words[words != NO_WORD])[:k]


def as_query(frames: Arrays, settings: MinhashSettings) -> Query:
    words = frames["words"][:, : settings.signature_points]
    # By eq. 8, like the windows' signatures, so that a sequence resembles itself fully.
    signatures = frame_signatures(words, settings.frame_signature)
    in_signature = np.zeros(settings.words, np.uint8)
    in_signature[sequence_signature(signatures, settings.sequence_signature)] = 1
    distance = int(movement(frames["centroids"]).sum())
    return Query(in_signature, len(words), int(np.count_nonzero(words != NO_WORD)), distance)


def as_target(videos: Sequence[Arrays], settings: MinhashSettings) -> Target:
    words = np.concatenate([video["words"][:, : settings.signature_points] for video in videos])
    bounds = _sums_before(np.array([len(video["words"]) for video in videos]))
    distances = movement(np.concatenate([video["centroids"] for video in videos]))
    distances[bounds[bounds > 0] - 1] = 0  # nothing moves from one video into the next
    return Target(
        frame_signatures(words, settings.frame_signature),
        _sums_before(np.count_nonzero(words != NO_WORD, axis=1)),
        _sums_before(distances),
        bounds,
    )


def _sums_before(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(values, dtype=np.int64)])
