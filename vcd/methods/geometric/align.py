"""Bring out the detail of pictures, and lay one over another.

A transform is a 3 x 3 matrix from one picture to the other, in fractions of each.
"""

from functools import cache

import cv2
import numpy as np

from vcd.media.picture import Size
from vcd.methods.geometric.compiled import compiled

NOISE = 2.5  # grey levels of detail below which contrast is not boosted
MARGIN = 2  # pixels inside a copy's edge that still feel what lies beyond it
_SOFT = cv2.getGaussianKernel(5, 0.9, cv2.CV_32F)


def shrink(image: np.ndarray, size: Size) -> np.ndarray:
    while image.shape[1] >= 1.8 * size[0] and image.shape[0] >= 1.8 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    if image.shape[1] > 1.8 * size[0] or image.shape[0] > 1.8 * size[1]:
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size)


def detail(image: np.ndarray, size: Size) -> np.ndarray:
    """Band-pass and even out contrast, which undoes changes of brightness, gamma and sharpness."""
    soft = cv2.sepFilter2D(shrink(image, size), cv2.CV_32F, _SOFT, _SOFT)
    band = soft - cv2.blur(soft, (7, 7))
    return band / np.sqrt(cv2.blur(band * band, (7, 7)) + NOISE**2)


def inverse(matrix: np.ndarray) -> np.ndarray:
    return cv2.invert(matrix)[1]


@cache
def _to_fractions(size: Size) -> np.ndarray:
    width, height = size
    return np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])


def _in_pixels(transform: np.ndarray, size: Size, other: Size) -> np.ndarray:
    to_pixels = np.array([[other[0], 0, -0.5], [0, other[1], -0.5], [0, 0, 1]])
    return to_pixels @ transform @ _to_fractions(size)


def warp(picture: np.ndarray, transform: np.ndarray, size: Size) -> np.ndarray:
    """The picture that `transform` leads to, on a grid of `size` in the one it leads from."""
    matrix = _in_pixels(transform, size, picture.shape[::-1])
    return cv2.warpPerspective(picture, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


@compiled
def overlap(transform: np.ndarray, size: Size, other: Size) -> np.ndarray:
    """1 where a grid of `size` lands well inside the other picture, else 0."""
    inside = np.zeros((size[1], size[0]), np.float32)
    (a, b, c), (d, e, f), (g, h, i) = transform
    for row in range(1, size[1] - 1):
        for column in range(1, size[0] - 1):
            x, y = (column + 0.5) / size[0], (row + 0.5) / size[1]
            depth = g * x + h * y + i
            u = (a * x + b * y + c) / depth * other[0] - 0.5
            v = (d * x + e * y + f) / depth * other[1] - 0.5
            inside[row, column] = (MARGIN <= u < other[0] - 1 - MARGIN) & (
                MARGIN <= v < other[1] - 1 - MARGIN
            )
    return inside


def slid(picture: np.ndarray, other: np.ndarray, transform: np.ndarray) -> np.ndarray:
    """The transform shifted to the best place within half a picture, too far for `fit`."""
    size, other_size = picture.shape[::-1], other.shape[::-1]
    inside = overlap(transform, size, other_size)
    left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
    if min(width, height) < 2:
        return transform
    wider = width + width // 2 * 2, height + height // 2 * 2
    corner = (left - width // 2) / size[0], (top - height // 2) / size[1]
    from_wider = _shift(*corner) @ np.diag([wider[0] / size[0], wider[1] / size[1], 1])
    shown = (picture * inside)[top : top + height, left : left + width]
    places = cv2.matchTemplate(warp(other, transform @ from_wider, wider), shown, cv2.TM_CCORR)
    x, y = cv2.minMaxLoc(places)[3]
    return transform @ _shift((x - width // 2) / size[0], (y - height // 2) / size[1])


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])
