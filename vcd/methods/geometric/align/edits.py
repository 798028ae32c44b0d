"""Tell a transform in users' terms: rectangles, mirroring and rotation."""

from itertools import pairwise

import numpy as np

from vcd.match import Box
from vcd.methods.geometric.align.pictures import inverse

_CORNERS = [0j, 1 + 0j, 1 + 1j, 1j]
_EDGES = np.array([(1, 0, 0), (-1, 0, 1), (0, 1, 0), (0, -1, 1)])  # positive inside a picture


def _shared_box(outward: np.ndarray) -> Box:
    """Cut this picture's outline by each edge of the other."""
    outline = _CORNERS
    for across, down, inset in (_EDGES @ outward).tolist():
        cut = []
        for a, b in pairwise(outline + outline[:1]):
            depth_a = across * a.real + down * a.imag + inset
            depth_b = across * b.real + down * b.imag + inset
            if depth_a >= 0:
                cut.append(a)
            if depth_a * depth_b < 0:
                cut.append(a + (b - a) * depth_a / (depth_a - depth_b))
        outline = cut
    xs, ys = zip(*((corner.real, corner.imag) for corner in outline or [0j]), strict=True)
    return Box(round(min(xs), 3), round(min(ys), 3), round(max(xs), 3), round(max(ys), 3))


def shared_boxes(transform: np.ndarray) -> tuple[Box, Box]:
    """The part that both show: in the picture that the transform leads from, then the other."""
    return _shared_box(transform), _shared_box(inverse(transform))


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
