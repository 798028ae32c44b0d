"""RootSIFT descriptors of blobs, sampled on a small turned grid so that the loops vectorise."""

import numpy as np

from vcd.methods.geometric.blobs import LEVEL, LEVELS, OCTAVE, SIZE, X, Y
from vcd.methods.geometric.compiled import compiled

GRID = 16  # gradient samples across a patch
CELLS, DIRECTIONS = 4, 8
LENGTH = CELLS * DIRECTIONS * CELLS
PATCH_SIZES = 11.0  # a patch's width, in sizes of its blob
ANGLE_BINS = 36
#: Most copies are upright, so a near tie between two angles is settled the same way in both.
UPWARD_BIAS = 0.2

_offsets = np.arange(GRID) - (GRID - 1) / 2
_centres = (np.arange(CELLS) - (CELLS - 1) / 2) * GRID / CELLS
_tents = np.maximum(0, 1 - np.abs(_offsets - _centres[:, None]) / (GRID / CELLS))
POOLING = (_tents * np.exp(-((_offsets / (0.5 * GRID)) ** 2) / 2)).astype(np.float32)
_turns = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
COSINES, SINES = np.cos(_turns).astype(np.float32), np.sin(_turns).astype(np.float32)
BIN_PRIOR = 1 + UPWARD_BIAS * np.sin(np.arange(ANGLE_BINS) * 2 * np.pi / ANGLE_BINS)

#: Mirroring a picture permutes a descriptor: rows of cells and directions run the other way.
MIRRORED = np.arange(LENGTH).reshape(CELLS, DIRECTIONS, CELLS)[::-1, -np.arange(DIRECTIONS)].ravel()


@compiled
def _level(pixels: np.ndarray, octaves: np.ndarray, octave: int, level: int) -> np.ndarray:
    offset, height, width = octaves[octave]
    return pixels[offset : offset + LEVELS * height * width].reshape(LEVELS, height, width)[level]


@compiled
def _turn(dx: float, dy: float) -> float:
    """The direction of (dx, dy) in turns from 0 to 1, to a quarter of a degree."""
    ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + 1e-9)
    turn = ratio * (0.125 + 0.0435 * (1 - ratio))
    turn = 0.25 - turn if abs(dy) > abs(dx) else turn
    turn = 0.5 - turn if dx < 0 else turn
    return 1 - turn if dy < 0 else turn


@compiled
def _main_angle(level: np.ndarray, x: float, y: float, size: float) -> float:
    height, width = level.shape
    radius = int(3.2 * size + 0.5)
    left, right = max(1, int(x + 0.5) - radius), min(width - 1, int(x + 0.5) + radius + 1)
    top, bottom = max(1, int(y + 0.5) - radius), min(height - 1, int(y + 0.5) + radius + 1)
    falloff = -0.5 / (1.5 * size) ** 2
    across = np.exp((np.arange(left, right) - x) ** 2 * falloff)
    votes = np.zeros(ANGLE_BINS + 2)
    for row in range(top, bottom):
        down = np.exp((row - y) ** 2 * falloff)
        for column in range(left + (row & 1), right, 2):  # every other pixel is plenty, blurred
            dx = level[row, column + 1] - level[row, column - 1]
            dy = level[row + 1, column] - level[row - 1, column]
            weight = np.sqrt(dx * dx + dy * dy) * down * across[column - left]
            place = _turn(dx, dy) * ANGLE_BINS
            low = int(place)
            votes[low] += weight * (low + 1 - place)
            votes[low + 1] += weight * (place - low)
    votes[0] += votes[ANGLE_BINS]
    votes[1] += votes[ANGLE_BINS + 1]
    for _ in range(4):
        previous, votes[ANGLE_BINS] = votes[ANGLE_BINS - 1], votes[0]
        for n in range(ANGLE_BINS):
            previous, votes[n] = votes[n], previous + votes[n] + votes[n + 1]
    best = 0
    for n in range(ANGLE_BINS):
        if votes[n] * BIN_PRIOR[n] > votes[best] * BIN_PRIOR[best]:
            best = n
    before, peak, after = (
        votes[(best - 1) % ANGLE_BINS],
        votes[best],
        votes[(best + 1) % ANGLE_BINS],
    )
    shift = max(-1.0, min(1.0, 0.5 * (after - before) / (abs(2 * peak - before - after) + 1e-9)))
    return (best + shift) * 2 * np.pi / ANGLE_BINS


@compiled
def _sample(level: np.ndarray, x: float, y: float, step: complex, patch: np.ndarray) -> None:
    height, width = level.shape
    flat, stride = level.ravel(), np.uint32(width)
    last_x, last_y, zero = np.float32(width - 1.001), np.float32(height - 1.001), np.float32(0)
    step_x, step_y, one = np.float32(step.real), np.float32(step.imag), np.uint32(1)
    for row in range(GRID + 2):
        start = complex(x, y) + step * complex(-(GRID + 1) / 2, row - (GRID + 1) / 2)
        start_x, start_y = np.float32(start.real), np.float32(start.imag)
        for column in range(GRID + 2):
            at_x = min(max(start_x + step_x * np.float32(column), zero), last_x)
            at_y = min(max(start_y + step_y * np.float32(column), zero), last_y)
            left, top = np.uint32(at_x), np.uint32(at_y)
            across, down = at_x - np.float32(left), at_y - np.float32(top)
            n = top * stride + left
            upper = flat[n] + across * (flat[n + one] - flat[n])
            lower = flat[n + stride] + across * (flat[n + stride + one] - flat[n + stride])
            patch[row, column] = upper + down * (lower - upper)


@compiled
def _pool(patch: np.ndarray, work: np.ndarray, out: np.ndarray) -> None:
    """Share each gradient between its two nearest directions, and sum over the cells."""
    dx, dy, floor, share = work[0], work[1], work[2], work[3]
    for row in range(GRID):
        for column in range(GRID):
            dx[row * GRID + column] = patch[row + 1, column + 2] - patch[row + 1, column]
            dy[row * GRID + column] = patch[row + 2, column + 1] - patch[row, column + 1]
    for n in range(GRID * GRID):
        floor[n] = np.float32(0.66) * np.sqrt(dx[n] * dx[n] + dy[n] * dy[n])
    band = work[4]
    for direction in range(DIRECTIONS):
        cosine, sine = COSINES[direction], SINES[direction]
        for n in range(GRID * GRID):
            along = dx[n] * cosine + dy[n] * sine - floor[n]
            share[n] = along if along > 0 else np.float32(0)
        for cell_row in range(CELLS):
            for column in range(GRID):
                total = np.float32(0)
                for row in range(GRID):
                    total += POOLING[cell_row, row] * share[row * GRID + column]
                band[column] = total
            for cell in range(CELLS):
                total = np.float32(0)
                for column in range(GRID):
                    total += POOLING[cell, column] * band[column]
                out[(cell_row * DIRECTIONS + direction) * CELLS + cell] = total
    scale = np.float32(1) / (out.sum() + np.float32(1e-6))
    for n in range(LENGTH):
        out[n] = np.sqrt(out[n] * scale)


@compiled
def describe(
    pixels: np.ndarray, octaves: np.ndarray, blobs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each blob's angle, in radians clockwise on the screen, and its descriptor."""
    angles = np.empty(len(blobs), np.float32)
    descriptors = np.empty((len(blobs), LENGTH), np.float32)
    patch, work = np.empty((GRID + 2, GRID + 2), np.float32), np.empty((5, GRID**2), np.float32)
    for n, blob in enumerate(blobs):
        octave = int(blob[OCTAVE])
        x, y, size = blob[X] / 2**octave, blob[Y] / 2**octave, blob[SIZE] / 2**octave
        level = _level(pixels, octaves, octave, int(blob[LEVEL]) - 1)
        angles[n] = _main_angle(level, x, y, size)
        _sample(level, x, y, np.exp(1j * angles[n]) * size * PATCH_SIZES / GRID, patch)
        _pool(patch, work, descriptors[n])
    return angles, descriptors
