"""RootSIFT descriptors of blobs, sampled on a small turned grid so that the loops vectorise."""

import numpy as np

from vcd.methods.compiled import compiled, leaf
from vcd.methods.geometric.features.blobs import LEVEL, LEVELS, OCTAVE, SIZE, X, Y

GRID = 16  # gradient samples across a patch
SIDE = GRID + 2
CELLS, DIRECTIONS = 4, 8
LENGTH = CELLS * DIRECTIONS * CELLS
PATCH_SIZES = 11.0  # a patch's width, in sizes of its blob
ANGLE_BINS = 36
#: Most copies are upright, so a near tie between two angles is settled the same way in both.
UPWARD_BIAS = 0.2

ROWS, COLUMNS = (np.indices((SIDE, SIDE)) - (SIDE - 1) / 2).astype(np.float32).reshape(2, -1)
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


@leaf
def _turn(dx: np.float32, dy: np.float32) -> np.float32:
    """The direction of (dx, dy) in turns from 0 to 1, to a quarter of a degree."""
    ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + np.float32(1e-9))
    turn = ratio * (np.float32(0.125 + 0.0435) - np.float32(0.0435) * ratio)
    turn = np.float32(0.25) - turn if abs(dy) > abs(dx) else turn
    turn = np.float32(0.5) - turn if dx < 0 else turn
    return np.float32(1) - turn if dy < 0 else turn


@leaf
def _vote(
    level: np.ndarray, x: float, y: float, size: float, work: np.ndarray, votes: np.ndarray
) -> None:
    """Sum the gradients around a blob by direction. They are fewer than a patch's samples."""
    height, width = level.shape
    radius = int(3.2 * size + 0.5)
    left, right = max(1, int(x + 0.5) - radius), min(width - 1, int(x + 0.5) + radius + 1)
    top, bottom = max(1, int(y + 0.5) - radius), min(height - 1, int(y + 0.5) + radius + 1)
    falloff, count = -0.5 / (1.5 * size) ** 2, 0
    dx, dy, weights, across = work[0], work[1], work[2], work[3]
    for n in range(right - left):
        across[n] = np.exp(np.float32((left + n - x) ** 2 * falloff))
    for row in range(top, bottom):
        down = np.exp(np.float32((row - y) ** 2 * falloff))
        for column in range(left + (row & 1), right, 2):  # every other pixel is plenty, blurred
            at, on, k = np.uint32(column), np.uint32(row), np.uint32(count)
            dx[k] = level[on, np.uint32(column + 1)] - level[on, np.uint32(column - 1)]
            dy[k] = level[np.uint32(row + 1), at] - level[np.uint32(row - 1), at]
            weights[k], count = down * across[np.uint32(column - left)], count + 1
    places = across
    for n in range(count):  # kept apart from the look-ups, so that it is vectorised
        weights[n] *= np.sqrt(dx[n] * dx[n] + dy[n] * dy[n])
        places[n] = _turn(dx[n], dy[n]) * np.float32(ANGLE_BINS)
    for n in range(ANGLE_BINS + 2):
        votes[n] = 0
    for n in range(count):
        low = np.uint32(places[n])
        share = weights[n] * (places[n] - np.float32(low))
        votes[low] += weights[n] - share
        votes[low + np.uint32(1)] += share


@leaf
def _main_angle(votes: np.ndarray) -> float:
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


@leaf
def _sample(
    level: np.ndarray, centre: complex, step: complex, work: np.ndarray, cells: np.ndarray
) -> None:
    """`work[4]` becomes the level on a turned grid with a rim of one."""
    height, width = level.shape
    across, down, patch = work[0], work[1], work[4]
    x, y, step_x, step_y = (
        np.float32(centre.real), np.float32(centre.imag),
        np.float32(step.real), np.float32(step.imag),
    )  # fmt: skip
    last_x, last_y, zero = np.float32(width - 1.001), np.float32(height - 1.001), np.float32(0)
    for n in range(SIDE**2):
        at_x = min(max(x + step_x * COLUMNS[n] - step_y * ROWS[n], zero), last_x)
        at_y = min(max(y + step_y * COLUMNS[n] + step_x * ROWS[n], zero), last_y)
        left, top = np.int32(at_x), np.int32(at_y)
        across[n], down[n] = at_x - np.float32(left), at_y - np.float32(top)
        cells[n] = top * np.int32(width) + left
    flat, stride, one = level.reshape(-1), np.uint32(width), np.uint32(1)
    for n in range(SIDE**2):
        at = cells[n]
        upper = flat[at] + across[n] * (flat[at + one] - flat[at])
        lower = flat[at + stride] + across[n] * (flat[at + stride + one] - flat[at + stride])
        patch[n] = upper + down[n] * (lower - upper)


@leaf
def _pool(work: np.ndarray, out: np.ndarray) -> None:
    """Share each gradient between its two nearest directions, and sum over the cells."""
    dx, dy, floor, share, patch = work[0], work[1], work[2], work[3], work[4]
    for row in range(GRID):
        for column in range(GRID):
            at = (row + 1) * SIDE + column + 1
            dx[row * GRID + column] = patch[at + 1] - patch[at - 1]
            dy[row * GRID + column] = patch[at + SIDE] - patch[at - SIDE]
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
    work, cells = np.empty((5, SIDE**2), np.float32), np.empty(SIDE**2, np.uint32)
    votes = np.empty(ANGLE_BINS + 2, np.float32)
    for n, blob in enumerate(blobs):
        octave = int(blob[OCTAVE])
        x, y, size = blob[X] / 2**octave, blob[Y] / 2**octave, blob[SIZE] / 2**octave
        level = _level(pixels, octaves, octave, int(blob[LEVEL]) - 1)
        _vote(level, x, y, size, work, votes)
        angles[n] = _main_angle(votes)
        step = np.exp(1j * angles[n]) * size * PATCH_SIZES / GRID
        _sample(level, complex(x, y), step, work, cells)
        _pool(work, descriptors[n])
    return angles, descriptors
