"""Decide from the store alone which anchors are worth decoding for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

WORTH_DECODING = 1.0
WORTH_KEEPING = 0.7  # such anchors only help to outline a scene


class Evidence(NamedTuple):
    anchors: np.ndarray
    query_span: tuple[float, float]
    video_span: tuple[float, float]


def strength(anchors: np.ndarray) -> np.ndarray:
    """Thumbnails that agree, here and in a neighbouring sample, count for more than points."""
    beside = anchors["beside"].clip(0, anchors["likeness"] + 0.1)
    looks = anchors["likeness"] + 0.4 * beside
    trust = anchors["cells"] / (anchors["cells"] + 40) * np.minimum(1, 0.5 + anchors["shared"])
    return 1.35 * looks * trust + 0.13 * np.log2(anchors["points"])


def promising_pairs(anchors: np.ndarray) -> Iterator[np.ndarray]:
    """The anchors of each query and video that has a strong one, strongest first."""
    anchors = anchors[strength(anchors) >= WORTH_KEEPING]
    anchors = anchors[np.lexsort((-strength(anchors), anchors["query"], anchors["video"]))]
    changes = np.flatnonzero(np.diff(anchors["query"]) | np.diff(anchors["video"])) + 1
    for pair in np.split(anchors, changes):
        if len(pair) and strength(pair[:1])[0] >= WORTH_DECODING:
            yield pair


def seconds_to_decode(anchors: np.ndarray) -> float:
    return sum(2.0 * len(np.unique(anchors[side] // 2)) + 4 for side in ("query_time", "video_time"))
