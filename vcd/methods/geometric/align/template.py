"""Fit one picture's detail to another's, by Lucas and Kanade's method, and say how well it fits."""

from typing import NamedTuple

import numpy as np

from vcd.methods.compiled import compiled, leaf
from vcd.methods.geometric.align.pictures import inverse

MANY_PIXELS = 2500  # of a larger picture every other pixel is plenty, since it is blurred
#: Shift is trusted most and perspective least, when the picture has little to hold on to.
DAMPING = np.array([4, 4, 1, 4, 4, 1, 12, 12]) * 2e-3


class Template(NamedTuple):
    """Samples of one picture's detail, from the part that a transform lays inside the other."""

    places: np.ndarray  # a row of x and a row of y, about their centre
    from_centre: np.ndarray  # takes those places to fractions of the picture
    to_centre: np.ndarray
    values: np.ndarray
    slopes: np.ndarray  # how each value changes with each of a transform's eight numbers
    solver: np.ndarray  # from the pull on those numbers to the step that it calls for
    energy: float

    @staticmethod
    def of(picture: np.ndarray, inside: np.ndarray) -> Template:
        places, from_centre, values, slopes, curvature, energy = _sampled(picture, inside)
        solver = inverse(curvature)
        return Template(places, from_centre, inverse(from_centre), values, slopes, solver, energy)

    def fit(
        self, other: np.ndarray, transform: np.ndarray, rounds: int
    ) -> tuple[float, np.ndarray]:
        """The best correlation near `transform`, and the transform that gives it."""
        return _fit(*self, other, transform, rounds)


@compiled
def _sampled(
    picture: np.ndarray, inside: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    height, width = picture.shape
    stride = 2 if inside.sum() > MANY_PIXELS else 1
    taken, count = np.empty((5, inside.size), np.float32), 0
    for row in range(1, height - 1):
        for column in range(1 + row % stride, width - 1, stride):
            taken[0, count], taken[1, count], taken[2, count] = column, row, picture[row, column]
            taken[3, count] = picture[row, column + 1] - picture[row, column - 1]
            taken[4, count] = picture[row + 1, column] - picture[row - 1, column]
            count += inside[row, column] > 0
    area = max(count, 1)
    values, unit = taken[2, :count].copy(), np.float32((area * stride) ** 0.5 / 2)
    centre_x, centre_y = (
        np.float32(taken[0, :count].sum() / area),
        np.float32(taken[1, :count].sum() / area),
    )
    places, slopes = np.empty((2, count), np.float32), np.empty((8, count), np.float32)
    for n in range(count):
        x, y = (taken[0, n] - centre_x) / unit, (taken[1, n] - centre_y) / unit
        dx, dy = taken[3, n] * unit / np.float32(2), taken[4, n] * unit / np.float32(2)
        places[0, n], places[1, n] = x, y
        slopes[0, n], slopes[1, n], slopes[2, n] = dx * x, dx * y, dx
        slopes[3, n], slopes[4, n], slopes[5, n] = dy * x, dy * y, dy
        slopes[6, n], slopes[7, n] = -(dx * x + dy * y) * x, -(dx * x + dy * y) * y
    curvature = np.empty((8, 8))
    for first in range(8):
        for second in range(first + 1):
            curvature[first, second] = curvature[second, first] = _dot(
                slopes[first], slopes[second]
            )
    stiffness = curvature[2, 2] + curvature[5, 5] + 1
    for n in range(8):
        curvature[n, n] += DAMPING[n] * stiffness
    from_centre = np.eye(3)
    from_centre[0, 0], from_centre[0, 2] = unit / width, (centre_x + 0.5) / width
    from_centre[1, 1], from_centre[1, 2] = unit / height, (centre_y + 0.5) / height
    return places, from_centre, values, slopes, curvature, _dot(values, values) / area


@leaf
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = np.float32(0)
    for n in range(len(a)):
        total += a[n] * b[n]
    return np.float64(total)


@compiled
def _product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Numba's own would load SciPy."""
    product = np.zeros((3, 3))
    for row in range(3):
        for column in range(3):
            for n in range(3):
                product[row, column] += a[row, n] * b[n, column]
    return product


@leaf
def _lay(
    places: np.ndarray, matrix: np.ndarray, other: np.ndarray, work: np.ndarray, cells: np.ndarray
) -> None:
    """`work[0]` becomes the other picture at each place, or 0 where that lies outside it."""
    height, width = other.shape
    laid, across, down, is_inside = work[0], work[1], work[2], work[3]
    single, flat = np.float32, other.reshape(-1)
    a, b, c = single(matrix[0, 0]), single(matrix[0, 1]), single(matrix[0, 2])
    d, e, f = single(matrix[1, 0]), single(matrix[1, 1]), single(matrix[1, 2])
    g, h, i = single(matrix[2, 0]), single(matrix[2, 1]), single(matrix[2, 2])
    last_x, last_y, half, zero = single(width - 1), single(height - 1), single(0.5), single(0)
    for n in range(len(laid)):  # kept apart from the look-ups, so that it is vectorised
        x, y = places[0, n], places[1, n]
        nearness = single(1) / (g * x + h * y + i)
        u = (a * x + b * y + c) * nearness * single(width) - half
        v = (d * x + e * y + f) * nearness * single(height) - half
        is_in = (u >= zero) & (u < last_x) & (v >= zero) & (v < last_y)
        u, v = u if is_in else zero, v if is_in else zero
        left, top = np.int32(u), np.int32(v)
        across[n], down[n], is_inside[n] = u - single(left), v - single(top), is_in
        cells[n] = top * np.int32(width) + left
    one, stride = np.uint32(1), np.uint32(width)
    for n in range(len(laid)):
        at = cells[n]
        upper = flat[at] + across[n] * (flat[at + one] - flat[at])
        lower = flat[at + stride] + across[n] * (flat[at + stride + one] - flat[at + stride])
        laid[n] = (upper + down[n] * (lower - upper)) * is_inside[n]


@compiled
def _fit(
    places: np.ndarray,
    from_centre: np.ndarray,
    to_centre: np.ndarray,
    values: np.ndarray,
    slopes: np.ndarray,
    solver: np.ndarray,
    own_energy: float,
    other: np.ndarray,
    transform: np.ndarray,
    rounds: int,
) -> tuple[float, np.ndarray]:
    count = max(len(values), 1)
    work, cells = np.empty((4, len(values)), np.float32), np.empty(len(values), np.uint32)
    laid, is_inside, pull = work[0], work[3], np.empty(8)
    best, kept = -np.inf, _product(transform, from_centre)
    tried = kept
    for turn in range(rounds + 1):
        _lay(places, tried, other, work, cells)
        energy, seen = _dot(laid, laid) / count, np.float32(0)
        for n in range(len(values)):
            seen += values[n] * values[n] * is_inside[n]
        # What has slid out of the other picture is not held against it, up to a point.
        own = max(np.float64(seen) / count, 0.65 * own_energy)
        likeness = _dot(laid, values) / count / ((energy + 1e-3) * (own + 1e-3)) ** 0.5
        gain = likeness - best
        if gain > 0:
            best, kept = likeness, tried
        if gain < 0.002 or turn == rounds:
            break
        boost = np.float32((own_energy / (energy + 1e-3)) ** 0.5)
        for n in range(len(values)):
            laid[n] = laid[n] * boost - values[n]
        for n in range(8):
            pull[n] = _dot(slopes[n], laid)
        # What the pictures do not share weakens the pull, so step further.
        step = np.eye(3)
        for n in range(8):
            step[n // 3, n % 3] -= _dot(solver[n], pull) / max(best, 0.45)
        tried = _product(kept, step)
    fitted = _product(kept, to_centre)
    return best, fitted / fitted[2, 2]
