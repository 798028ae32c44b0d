"""Where two aligned frames differ by more than scaling and compression explain.

What they explain is measured on the frames themselves, so a good copy is held to a finer
standard than a poor one.
"""

from typing import NamedTuple

import cv2
import numpy as np

GRID = 64, 36  # cells
_BLURS = ((3, 0.85), (5, 1.1), (9, 2.2))  # one upon another: a kernel's side, and its sigma
#: For each level of the pyramid: the side of a cell in its pixels, and a factor on the tolerance.
_LEVELS = ((4, 1.8), (2, 1.3), (2, 1.2))
_NOISE = 2.0  # grey levels
_USUAL_ERRORS = 6.0  # times the error that nine cells in ten stay under
_MOST_USUAL_ERROR = 20.0  # grey levels; more than this means that much of the frame differs
_CONTRAST, _CONTRAST_IF_POOR = 0.03, 0.5  # shares of a cell's own energy
_TONE_NOISE = 4.5  # levels of brightness or colour, over a patch
_TONE_WIDTH = 160
_GREY = np.array([0, 128, 128], np.float32)
_UNLIKE = 0.2  # the share of the coarse pictures' variance
_MOST_BRIGHTNESS_SHIFT, _MOST_COLOUR_SHIFT = 9.0, 5.0  # levels
_MOST_FADING, _FAINTEST_COLOUR = 0.55, 1.5  # as a ratio of saturations; and in levels

#: Levels of brightness and of colour, and a share of the saturation for a mistaken colour matrix.
_GRADING, _GRADING_IF_VIVID = np.array([3.0, 1.5]), np.array([0.2, 0.1])
_TONE_CLASSES = 4


class FrameDifference(NamedTuple):
    is_unlike: bool  # they show other things altogether
    is_recoloured: bool  # the whole is brighter, tinted or grey
    excess: np.ndarray  # on `GRID`: each cell's error, in units of what is tolerated
    grading: float = 0.0  # a slighter change to all the tones, in the same units


def frame_difference(
    greys: tuple[np.ndarray, np.ndarray], colours: tuple[np.ndarray, np.ndarray]
) -> FrameDifference:
    """Each pair has one size."""
    a, b = map(_tones, colours)
    own, other = (tones - tones.mean(axis=(1, 2), keepdims=True) for tones in (a, b))
    variances, shared = (
        [(x * x).mean(axis=(1, 2)) for x in (own, other)],
        (own * other).mean((1, 2)),
    )
    flatter, spread = sorted(each[0] for each in variances)
    unexplained = spread - max(shared[0], 0) ** 2 / (flatter + 0.1)
    if unexplained > _UNLIKE * spread + _TONE_NOISE**2:
        return FrameDifference(True, False, np.zeros(GRID[::-1], np.float32))
    # Each channel has its own gain and offset: a freer fit could repaint a single object.
    gains = (shared / (variances[0] + 1e-3)).clip(0.7, 1.4)[:, None, None]
    excess = [*_structure(*_equally_sharp(*greys)), _tone_excess(gains * own, other)]
    greatest = np.max(list(map(_on_grid, excess)), 0)
    return FrameDifference(False, _is_recoloured(a, b), greatest, _grading(a, b))


def _equally_sharp(*greys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Blur the sharper as the other was blurred, and give it the other's contrast."""
    sharper = int(_fine_energy(greys[1]) > _fine_energy(greys[0]))
    bases: list[np.ndarray] = [greys[sharper].astype(np.float32)]
    soft = greys[1 - sharper].astype(np.float32)
    for side, sigma in _BLURS:
        bases.append(cv2.GaussianBlur(bases[-1], (side, side), sigma))
    stride = max(round((soft.size / 10_000) ** 0.5), 1) | 1  # odd, to miss a codec's grid
    known = np.column_stack([base[::stride, ::stride].ravel() for base in bases])
    *weights, offset = _weights(known, soft[::stride, ::stride].ravel()).tolist()
    fitted = cv2.addWeighted(bases[0], weights[0], bases[1], weights[1], offset)
    for base, weight in zip(bases[2:], weights[2:], strict=True):
        cv2.scaleAdd(base, weight, fitted, fitted)
    return fitted, soft


def _fine_energy(grey: np.ndarray) -> float:
    return cv2.norm(cv2.Laplacian(grey, cv2.CV_16S))


def _weights(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Least squares, with a constant last."""
    columns = np.column_stack([known, np.ones(len(known))])
    return np.linalg.solve(columns.T @ columns + np.eye(columns.shape[1]), columns.T @ wanted)


def _structure(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    excess = []
    for side, factor in _LEVELS:
        if min(a.shape) < 2 * side:
            break
        (own, a), (other, b) = _split(a), _split(b)
        apart = cv2.subtract(own, other)
        error = _cells(cv2.multiply(apart, apart, apart), side)
        energy = _cells(cv2.accumulateSquare(other, cv2.multiply(own, own, own)), side)
        poorness = np.minimum(error, energy).sum() / (energy.sum() + 1)
        usual = _usual_error(error) + _NOISE**2
        tolerated = usual + (_CONTRAST + _CONTRAST_IF_POOR * poorness) * energy
        excess.append(error / (factor * tolerated))
    return excess


def _split(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One level of a Laplacian pyramid, and the rest."""
    smaller = cv2.pyrDown(image)
    smooth = cv2.pyrUp(smaller, dstsize=image.shape[::-1])
    return cv2.subtract(image, smooth, smooth), smaller


def _cells(image: np.ndarray, side: int) -> np.ndarray:
    """Means over squares of twice this side, which overlap."""
    means = cv2.resize(image, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)
    return cv2.blur(means, (2, 2))


def _usual_error(error: np.ndarray) -> float:
    some = error.ravel()[:: max(error.size // 4000, 1) | 1]
    return min(_USUAL_ERRORS * float(np.quantile(some, 0.9)), _MOST_USUAL_ERROR**2)


def _tones(colour: np.ndarray) -> np.ndarray:
    """Brightness and the two colour differences, as planes of a small picture."""
    shrinking = min(_TONE_WIDTH / max(colour.shape), 1)
    size = [max(round(shrinking * side), 2) for side in colour.shape[1::-1]]
    small = cv2.cvtColor(cv2.resize(colour, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2YUV)
    return np.array([cv2.GaussianBlur(plane, (7, 7), 1.2) for plane in cv2.split(small - _GREY)])


def _tone_excess(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    excess = []
    for own, other in zip(a, b, strict=True):
        error = (own - other) ** 2
        # An edge that one has blurred spills over.
        edges = cv2.morphologyEx(own + other, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        excess.append(error / (_usual_error(error) + _TONE_NOISE**2 + 2 * _CONTRAST * edges**2))
    return np.max(excess, axis=0) / 2


def _is_recoloured(a: np.ndarray, b: np.ndarray) -> bool:
    errors = np.sort(((a - b) ** 2)[:, ::2, ::2].reshape(3, -1))
    # A patch must not count for the whole, however much it differs.
    brightness, *colour = np.sqrt(np.minimum(errors, errors[:, [-errors.shape[1] // 10]]).mean(1))
    fainter, stronger = sorted(np.sqrt((tones[1:] ** 2).mean()) for tones in (a, b))
    return bool(
        brightness > _MOST_BRIGHTNESS_SHIFT
        or max(colour) > _MOST_COLOUR_SHIFT + 0.1 * stronger
        or fainter < _MOST_FADING * stronger - _FAINTEST_COLOUR / 2
    )


def _grading(a: np.ndarray, b: np.ndarray) -> float:
    """Compression errs both ways, whereas a grade moves all the pixels of one tone alike."""
    own, other = (tones[:, ::3, ::3].reshape(3, -1) for tones in (a, b))
    errors = np.take_along_axis(own - other, np.argsort(own + other), 1)
    classes = np.array_split(errors, min(_TONE_CLASSES, errors.shape[1]), axis=1)
    shifts = np.sqrt(np.mean([np.median(each, axis=1) ** 2 for each in classes], axis=0))
    tolerated = _GRADING + _GRADING_IF_VIVID * np.sqrt((own[1:] ** 2).mean())
    return float(max((shifts[0], np.hypot(*shifts[1:])) / tolerated))


def _on_grid(excess: np.ndarray) -> np.ndarray:
    """The greatest in each cell."""
    kernel = np.ones(
        [-(-side // cells) for side, cells in zip(excess.shape, GRID[::-1], strict=True)], np.uint8
    )
    return cv2.resize(cv2.dilate(excess, kernel), GRID, interpolation=cv2.INTER_NEAREST_EXACT)
