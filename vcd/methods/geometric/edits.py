"""Tell a transform in users' terms: rectangles, mirroring and rotation."""

from itertools import pairwise

import numpy as np

from vcd.match import Box

_CORNERS = [np.array([x, y, 1.0]) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
_EDGES = np.array([(1, 0, 0), (-1, 0, 1), (0, 1, 0), (0, -1, 1)])  # positive inside a picture


def _shared_box(outward: np.ndarray) -> Box:
    """Cut this picture's outline by each edge of the other."""
    outline = _CORNERS
    for edge in _EDGES @ outward:
        cut = []
        for a, b in pairwise(outline + outline[:1]):
            depth_a, depth_b = edge @ a, edge @ b
            if depth_a >= 0:
                cut.append(a)
            if depth_a * depth_b < 0:
                cut.append(a + (b - a) * depth_a / (depth_a - depth_b))
        outline = cut
    corners = np.array(outline or _CORNERS[:1])[:, :2].round(3)
    return Box(*corners.min(0).tolist(), *corners.max(0).tolist())


def shared_boxes(transform: np.ndarray) -> tuple[Box, Box]:
    """The part that both show: in the picture that the transform leads from, then the other."""
    return _shared_box(transform), _shared_box(np.linalg.inv(transform))


def mirroring_and_rotation(
    transform: np.ndarray, from_aspect: float, to_aspect: float
) -> tuple[bool, float]:
    """Whether to mirror left to right, and then how many degrees to turn clockwise."""
    centre = transform @ (0.5, 0.5, 1)
    linear = transform[:2, :2] - np.outer(centre[:2] / centre[2], transform[2, :2])
    linear = np.diag([to_aspect, 1]) @ linear @ np.diag([1 / from_aspect, 1])
    mirrored = bool(np.linalg.det(linear) < 0)
    (a, b), (c, d) = linear * (-1 if mirrored else 1, 1)
    degrees = round(float(np.degrees(np.arctan2(c - b, a + d))))
    return mirrored, 180.0 if abs(degrees) >= 179 else float(degrees)
