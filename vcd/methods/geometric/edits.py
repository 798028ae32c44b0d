"""Tell a transform in users' terms: rectangles, mirroring and rotation."""

import cv2
import numpy as np

from vcd.match import Box

_CORNERS = np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], np.float32)


def _shared_box(inward: np.ndarray) -> Box:
    outline = cv2.perspectiveTransform(_CORNERS, inward)[0]
    _, shared = cv2.intersectConvexConvex(outline, _CORNERS[0])
    if shared is None:
        return Box(0, 0, 0, 0)
    corners = shared.reshape(-1, 2).clip(0, 1).astype(float).round(3)
    return Box(*corners.min(0).tolist(), *corners.max(0).tolist())


def shared_boxes(transform: np.ndarray) -> tuple[Box, Box]:
    """The part that both show: in the picture that the transform leads from, then the other."""
    return _shared_box(np.linalg.inv(transform)), _shared_box(transform)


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
