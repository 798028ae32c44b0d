"""Bring out the detail of pictures, and lay one over another.

A transform is a 3 x 3 matrix from one picture to the other, in fractions of each.
"""

from functools import cache

import cv2
import numpy as np

from vcd.media.picture import Size
from vcd.methods.compiled import compiled

NOISE = 2.5  # grey levels of detail below which contrast is not boosted
MARGIN = 3  # pixels inside a copy's edge that still feel what lies beyond it
TILE = 4  # pixels; agreement is judged in squares of this side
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
def _to_fractions(size: Size, stride: int) -> np.ndarray:
    return np.array([[stride, 0, 0.5], [0, stride, 0.5], [0, 0, 1]]) / np.array([*size, 1])[:, None]


@cache
def _from_fractions(shape: tuple[int, ...]) -> np.ndarray:
    return np.array([[shape[1], 0, -0.5], [0, shape[0], -0.5], [0, 0, 1]])


def warp(picture: np.ndarray, transform: np.ndarray, size: Size, stride: int = 1) -> np.ndarray:
    """The picture that `transform` leads to, on a grid of `size` in the one it leads from."""
    matrix = _from_fractions(picture.shape) @ transform @ _to_fractions(size, stride)
    taken = size[0] // stride, size[1] // stride
    return cv2.warpPerspective(
        picture, matrix, taken, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )


@compiled
def overlap(transform: np.ndarray, size: Size, other: Size) -> np.ndarray:
    """1 where a grid of `size` lands well inside the other picture, else 0."""
    inside = np.zeros((size[1], size[0]), np.float32)
    (a, b, c), (d, e, f), (g, h, i) = transform.astype(np.float32)
    half, low = np.float32(0.5), np.float32(MARGIN + 0.5)
    width, height, across = np.float32(other[0]), np.float32(other[1]), np.float32(1 / size[0])
    for row in range(MARGIN, size[1] - MARGIN):
        y, line = np.float32((row + 0.5) / size[1]), inside[row, MARGIN:-MARGIN]
        for column in range(len(line)):
            x = (np.float32(column + MARGIN) + half) * across
            depth = g * x + h * y + i
            u, v = (a * x + b * y + c) / depth * width, (d * x + e * y + f) / depth * height
            line[column] = (low <= u) & (u < width - low) & (low <= v) & (v < height - low)
    return inside


@compiled
def tile_products(a: np.ndarray, b: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The means of a * b, a * a and b * b over each tile."""
    sums = np.zeros((3, a.shape[0] // TILE, a.shape[1] // TILE), np.float32)
    for y in range(a.shape[0]):
        for x in range(a.shape[1]):
            if inside[y, x]:
                sums[0, y // TILE, x // TILE] += a[y, x] * b[y, x]
                sums[1, y // TILE, x // TILE] += a[y, x] * a[y, x]
                sums[2, y // TILE, x // TILE] += b[y, x] * b[y, x]
    return sums / np.float32(TILE * TILE)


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
