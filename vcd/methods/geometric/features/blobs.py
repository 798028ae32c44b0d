"""Find the blobs and saddles of a grey picture: extremes of the Hessian over place and scale."""

from typing import NamedTuple

import cv2
import numpy as np

from vcd.methods.compiled import compiled, lowest_one

FINEST = 1.2  # the blur of the first level, in pixels
STEPS = 3  # levels from one octave to the next
LEVELS = STEPS + 2
FAINTEST = 0.5  # in grey levels; anything fainter is noise from the encoder
SMALLEST_SIDE = 12
BLURS = FINEST * 2 ** (np.arange(LEVELS) / STEPS)
ADDED_BLURS = np.sqrt(np.diff(BLURS**2, prepend=0.5**2))
KERNELS = [cv2.getGaussianKernel(2 * round(2.5 * s) + 1, s, cv2.CV_32F) for s in ADDED_BLURS]

# The columns of a table of blobs. Place and size are in pixels of the picture.
X, Y, SIZE, CONTRAST, OCTAVE, LEVEL = range(6)


class ScaleSpace(NamedTuple):
    """All octaves in one buffer; each row of `octaves` is (offset, height, width)."""

    pixels: np.ndarray
    octaves: np.ndarray


def scale_space(picture: np.ndarray) -> ScaleSpace:
    octaves, used = [], 0
    height, width = picture.shape
    while min(height, width) >= SMALLEST_SIDE:
        octaves.append((used, height, width))
        used += LEVELS * height * width
        height, width = (height + 1) // 2, (width + 1) // 2
    pixels = np.empty(used, np.float32)
    first = cv2.sepFilter2D(picture, cv2.CV_32F, KERNELS[0], KERNELS[0])
    for offset, height, width in octaves:
        levels = pixels[offset : offset + LEVELS * height * width].reshape(LEVELS, height, width)
        levels[0] = first
        for n in range(1, LEVELS):
            cv2.sepFilter2D(levels[n - 1], -1, KERNELS[n], KERNELS[n], dst=levels[n])
        first = levels[STEPS, ::2, ::2]
    return ScaleSpace(pixels, np.array(octaves, np.int64).reshape(-1, 3))


@compiled
def _hessian(level: np.ndarray, width: int, gain: float, out: np.ndarray) -> None:
    """|determinant| at each pixel of a flattened level. Only its inside is meaningful."""
    count = len(level) - 2 * width - 2
    above, row, below, inside = level, level[width:], level[2 * width :], out[width + 1 :]
    weight = np.float32(gain)
    for n in range(count):
        twice = row[n + 1] + row[n + 1]
        xx, yy = row[n] + row[n + 2] - twice, above[n + 1] + below[n + 1] - twice
        xy = np.float32(0.25) * (above[n] - above[n + 2] - below[n] + below[n + 2])
        inside[n] = weight * abs(xx * yy - xy * xy)


@compiled
def _mark_peaks(
    finer: np.ndarray, here: np.ndarray, coarser: np.ndarray, width: int, marks: np.ndarray
) -> None:
    """Mark the pixels that beat the eight around them and the two in scale, without a branch."""
    above, row, below, inside = here, here[width:], here[2 * width :], marks[width + 1 :]
    finer, coarser, floor = finer[width + 1 :], coarser[width + 1 :], np.float32(FAINTEST**2)
    for n in range(len(here) - 2 * width - 2):
        top = row[n + 1]
        inside[n] = (
            (top > floor) & (top > finer[n]) & (top > coarser[n])
            & (top > row[n]) & (top >= row[n + 2])
            & (top > above[n]) & (top > above[n + 1]) & (top > above[n + 2])
            & (top >= below[n]) & (top >= below[n + 1]) & (top >= below[n + 2])
        )  # fmt: skip


@compiled
def _summit(before: float, top: float, after: float) -> float:
    """Where the parabola through three values peaks, in steps from the middle one."""
    return max(-0.5, min(0.5, 0.5 * (after - before) / (2 * top - before - after + 1e-12)))


@compiled
def find_blobs(pixels: np.ndarray, octaves: np.ndarray) -> np.ndarray:
    blobs = np.empty((len(pixels) // 16 + 1, 6), np.float32)
    count = 0
    for octave in range(len(octaves)):
        offset, height, width = octaves[octave]
        area = height * width
        response = np.zeros((LEVELS, area), np.float32)
        marks = np.zeros(area // 8 + 1, np.uint64)  # a byte for each pixel, read eight at a time
        for level in range(LEVELS):
            start = offset + level * area
            _hessian(pixels[start : start + area], width, BLURS[level] ** 4, response[level])
        for level in range(1, LEVELS - 1):
            finer, here, coarser = response[level - 1], response[level], response[level + 1]
            _mark_peaks(finer, here, coarser, width, marks.view(np.uint8))
            for word in range(3 * width // 8, (area - 3 * width) // 8 + 1):
                left = marks[word]
                while left:
                    n, left = 8 * word + lowest_one(left) // 8, left & (left - np.uint64(1))
                    y, x = divmod(n, width)
                    if not (3 <= x < width - 3 and 3 <= y < height - 3):
                        continue
                    rival = np.float32(0)
                    for beside in (n - 1, n + 1, n - width, n + width):
                        rival = max(rival, finer[beside], coarser[beside])
                    if here[n] <= rival or count == len(blobs):
                        continue
                    blob, zoom = blobs[count], 1 << octave
                    blob[X] = zoom * (x + _summit(here[n - 1], here[n], here[n + 1]))
                    blob[Y] = zoom * (y + _summit(here[n - width], here[n], here[n + width]))
                    step = level + _summit(finer[n], here[n], coarser[n])
                    blob[SIZE] = zoom * FINEST * 2 ** (step / STEPS)
                    blob[CONTRAST], blob[OCTAVE], blob[LEVEL] = np.sqrt(here[n]), octave, level
                    count += 1
    return blobs[:count].copy()


def best_spread(blobs: np.ndarray, shape: tuple[int, ...], count: int) -> np.ndarray:
    """Indices of the best blobs, best first.

    Large ones survive shrinking, and each in a crowded part of the picture counts for less than
    the last, so that a caption cannot take all and an inset picture gets its share.
    """
    merit = blobs[:, CONTRAST] * blobs[:, SIZE] ** 0.3
    _discount_crowds(blobs, np.argsort(-merit), shape[0], shape[1], merit)
    return np.argsort(-merit)[:count]


@compiled
def _discount_crowds(
    blobs: np.ndarray, order: np.ndarray, height: int, width: int, merit: np.ndarray
) -> None:
    cell = np.sqrt(height * width / 24)
    crowds = np.zeros((int(height / cell) + 1, int(width / cell) + 1), np.float32)
    for n in order:
        row, column = int(blobs[n, Y] / cell), int(blobs[n, X] / cell)
        crowds[row, column] += 1
        merit[n] /= crowds[row, column] ** np.float32(0.35)


@compiled
def have_stayed(blobs: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Which blobs an earlier picture had too, in the same place and as strong."""
    stayed = np.zeros(len(blobs), np.bool_)
    columns = earlier.T.copy()
    for n, blob in enumerate(blobs):
        x, y, size, contrast = blob[X], blob[Y], blob[SIZE], blob[CONTRAST]
        alike = 0
        for other in range(len(earlier)):
            alike += (
                (abs(columns[X, other] - x) <= np.float32(0.25) * size)
                & (abs(columns[Y, other] - y) < np.float32(0.25) * size)
                & (abs(columns[SIZE, other] - size) < np.float32(0.12) * size)
                & (abs(columns[CONTRAST, other] - contrast) < np.float32(0.15) * contrast)
            )
        stayed[n] = alike > 0
    return stayed
