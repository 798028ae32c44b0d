"""Lay one picture over another, by Lucas and Kanade's method, and say how well they agree.

A transform is a 3 x 3 matrix from one picture to the other, in fractions of each.
"""

import cv2
import numpy as np

from vcd.methods.geometric.compiled import compiled
from vcd.video.picture import Size

NOISE = 2.5  # grey levels of detail below which contrast is not boosted
MARGIN = 2  # pixels inside a copy's edge that still feel what lies beyond it


def shrink(image: np.ndarray, size: Size) -> np.ndarray:
    while image.shape[1] >= 1.8 * size[0] and image.shape[0] >= 1.8 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    if image.shape[1] > 1.8 * size[0] or image.shape[0] > 1.8 * size[1]:
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size)


_SOFT = cv2.getGaussianKernel(5, 0.9, cv2.CV_32F)


def detail(image: np.ndarray, size: Size) -> np.ndarray:
    """Band-pass and even out contrast, which undoes changes of brightness, gamma and sharpness."""
    soft = cv2.sepFilter2D(shrink(image, size), cv2.CV_32F, _SOFT, _SOFT)
    band = soft - cv2.blur(soft, (7, 7))
    return band / np.sqrt(cv2.blur(band * band, (7, 7)) + NOISE**2)


def to_fractions(size: Size) -> np.ndarray:
    width, height = size
    return np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])


def to_pixels(size: Size) -> np.ndarray:
    return np.array([[size[0], 0, -0.5], [0, size[1], -0.5], [0, 0, 1]])


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _warp_pixels(picture: np.ndarray, matrix: np.ndarray, size: Size) -> np.ndarray:
    return cv2.warpPerspective(picture, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def warp(picture: np.ndarray, transform: np.ndarray, size: Size) -> np.ndarray:
    """The picture that `transform` leads to, on a grid of `size` in the one it leads from."""
    return _warp_pixels(
        picture, to_pixels(picture.shape[::-1]) @ transform @ to_fractions(size), size
    )


@compiled
def _inside(matrix: np.ndarray, size: Size, other: Size) -> np.ndarray:
    inside = np.zeros((size[1], size[0]), np.float32)
    for y in range(1, size[1] - 1):
        for x in range(1, size[0] - 1):
            depth = matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2]
            u = (matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2]) / depth
            v = (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]) / depth
            inside[y, x] = (MARGIN <= u < other[0] - 1 - MARGIN) & (
                MARGIN <= v < other[1] - 1 - MARGIN
            )
    return inside


def overlap(transform: np.ndarray, size: Size, other: Size) -> np.ndarray:
    """1 where a grid of `size` lands well inside the other picture, else 0."""
    return _inside(to_pixels(other) @ transform @ to_fractions(size), size, other)


@compiled
def _slopes(picture: np.ndarray, inside: np.ndarray, unit: float) -> np.ndarray:
    """How each pixel changes with each of a transform's eight numbers, about the centre."""
    height, width = picture.shape
    slopes = np.zeros((8, height * width), np.float32)
    for row in range(1, height - 1):
        for column in range(1, width - 1):
            x, y = (column - width / 2) / unit, (row - height / 2) / unit
            weight = inside[row, column] * unit / 2
            dx = (picture[row, column + 1] - picture[row, column - 1]) * weight
            dy = (picture[row + 1, column] - picture[row - 1, column]) * weight
            outward = dx * x + dy * y
            for n, slope in enumerate((dx * x, dx * y, dx, dy * x, dy * y, dy)):
                slopes[n, row * width + column] = slope
            slopes[6, row * width + column] = -outward * x
            slopes[7, row * width + column] = -outward * y
    return slopes


class Template:
    """The part of one picture's detail that a transform lays inside the other."""

    #: Shift is trusted most and perspective least, when the picture has little to hold on to.
    DAMPING = np.diag([4, 4, 1, 4, 4, 1, 12, 12]) * 2e-3

    def __init__(
        self,
        picture: np.ndarray,
        transform: np.ndarray,
        other: Size,
        shown: np.ndarray | float = 1.0,
    ) -> None:
        size = picture.shape[::-1]
        inside = overlap(transform, size, other) * shown
        left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
        window = np.s_[top : top + max(height, 2), left : left + max(width, 2)]
        self._picture, self._inside = picture[window].copy(), inside[window].copy()
        self.size = self._picture.shape[::-1]
        self.area = max(float(self._inside.sum()), 1.0)
        self._values = (self._picture * self._inside).ravel()
        self._squares = self._values**2
        self.energy = float(self._squares.sum()) / self.area
        self._from_window = to_fractions(size) @ _shift(left, top)
        self._to_other = to_pixels(other)
        self._solver: np.ndarray | None = None

    def _laid(self, other: np.ndarray, transform: np.ndarray) -> tuple[float, np.ndarray, float]:
        matrix = self._to_other @ transform @ self._from_window
        laid = (_warp_pixels(other, matrix, self.size) * self._inside).ravel()
        energy = float(laid @ laid) / self.area
        # What has slid out of the other picture is not held against it, up to a point.
        own = max(float(self._squares @ (laid != 0)) / self.area, 0.65 * self.energy)
        norm = ((energy + 1e-3) * (own + 1e-3)) ** 0.5
        return float(laid @ self._values) / self.area / norm, laid, energy

    def slid(self, other: np.ndarray, transform: np.ndarray) -> np.ndarray:
        """The transform shifted to the best place within half a picture, too far for `fit`."""
        width, height = self.size
        across, down = width // 2, height // 2
        matrix = self._to_other @ transform @ self._from_window @ _shift(-across, -down)
        around = _warp_pixels(other, matrix, (width + 2 * across, height + 2 * down))
        places = cv2.matchTemplate(around, self._values.reshape(height, width), cv2.TM_CCORR)
        x, y = cv2.minMaxLoc(places)[3]
        shift = _shift(x - across, y - down)
        return transform @ self._from_window @ shift @ np.linalg.inv(self._from_window)

    def fit(
        self, other: np.ndarray, transform: np.ndarray, rounds: int
    ) -> tuple[float, np.ndarray]:
        """The best correlation near `transform`, and the transform that gives it."""
        if self._solver is None:
            self._prepare()
        best, laid, energy = self._laid(other, transform)
        for _ in range(rounds):
            error = laid * np.float32((self.energy / (energy + 1e-3)) ** 0.5) - self._values
            # What the pictures do not share weakens the pull, so step further.
            step = np.append(self._solver @ error, 0).reshape(3, 3) / max(best, 0.45)
            tried = transform @ (np.eye(3) - self._from_centre @ step @ self._to_centre)
            likeness, laid, energy = self._laid(other, tried)
            gain = likeness - best
            if gain > 0:
                best, transform = likeness, tried / tried[2, 2]
            if gain < 0.002:
                break
        return best, transform

    def _prepare(self) -> None:
        width, height = self.size
        unit = (width * height) ** 0.5 / 2
        slopes = _slopes(self._picture, self._inside, unit)
        curvature = slopes @ slopes.T
        damping = self.DAMPING * (curvature[2, 2] + curvature[5, 5] + 1)
        self._solver = np.linalg.inv(curvature + damping).astype(np.float32) @ slopes
        centre = np.array([[unit, 0, width / 2], [0, unit, height / 2], [0, 0, 1]])
        self._from_centre = self._from_window @ centre
        self._to_centre = np.linalg.inv(self._from_centre)
