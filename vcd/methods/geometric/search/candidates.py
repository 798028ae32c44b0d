"""Decide from the store alone which anchors are worth decoding for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vcd.spans import Span

WORTH_DECODING = 0.95
WORTH_KEEPING = 0.75  # such anchors only help to outline a scene
KEPT_EACH_MOMENT = 6


class Evidence(NamedTuple):
    anchors: np.ndarray
    query_span: Span
    video_span: Span


def strength(anchors: np.ndarray) -> np.ndarray:
    """Thumbnails that agree, here and in a neighbouring sample, count for more than points."""
    beside = anchors["beside"].clip(0, anchors["likeness"] + 0.1)
    looks = anchors["likeness"] + 0.4 * beside
    trust = anchors["cells"] / (anchors["cells"] + 40) * np.minimum(1, 0.5 + anchors["shared"])
    points = np.minimum(anchors["points"], 2 * anchors["inner_points"] + 1)
    # Chance agreements come at any angle, and most copies are square to the frame.
    parts = np.sort(abs(anchors["affine"][..., :2]), axis=-1)
    slant = np.minimum(1, 5 * (parts[..., 0] / parts[..., 1]).max(axis=-1))
    return 1.35 * looks * trust + 0.19 * np.log2(points) - 0.17 * slant


def promising_pairs(anchors: np.ndarray) -> Iterator[np.ndarray]:
    """The anchors of each pair that has a strong one, strongest first, with negatives apart."""
    anchors = anchors[strength(anchors) >= WORTH_KEEPING]
    groups = anchors["negative"], anchors["query"], anchors["video"]
    order = np.lexsort((-strength(anchors), *groups))
    changes = np.flatnonzero(np.diff(np.array(groups)[:, order]).any(0)) + 1
    for pair in np.split(anchors[order], changes):
        if len(pair) and strength(pair[:1])[0] >= WORTH_DECODING:
            yield pair[_is_among_best(pair["video_time"]) | _is_among_best(pair["query_time"] // 1)]


def _is_among_best(moments: np.ndarray) -> np.ndarray:
    """The first few of each moment. A fixed camera pairs every moment with all the others."""
    order = np.argsort(moments, kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(moments[order], moments[order])
    return ranks[np.argsort(order)] < KEPT_EACH_MOMENT


def seconds_to_decode(anchors: np.ndarray) -> float:
    return sum(
        2.0 * len(np.unique(anchors[side] // 2)) + 4 for side in ("query_time", "video_time")
    )
