"""Tiny pictures kept with the points, to reject a chance agreement without decoding."""

import cv2
import numpy as np

from vcd.methods.compiled import compiled

GREY_STEP = 4


def thumbnail(picture: np.ndarray, side: int) -> np.ndarray:
    """Each row is stored as its change from the row above, which compresses well."""
    larger = cv2.resize(picture, (4 * side, 4 * side))
    levels = cv2.resize(larger, (side, side), interpolation=cv2.INTER_AREA) // GREY_STEP
    return np.diff(levels, axis=0, prepend=np.uint8(0))


@compiled
def unpack(stored: np.ndarray) -> np.ndarray:
    levels = stored.copy()
    for row in range(1, len(levels)):
        for column in range(len(levels)):
            levels[row, column] += levels[row - 1, column]
    return levels.astype(np.float32)


@compiled
def _laid_over(query: np.ndarray, side: int, affine: np.ndarray) -> np.ndarray:
    """The query on the video's grid, and -1 where it does not reach."""
    size = len(query)
    laid = np.full((side, side), -1, np.float32)
    for row in range(side):
        for column in range(side):
            total = 0.0
            for corner in range(4):
                u, v = (
                    (column + 0.25 + corner % 2 / 2) / side,
                    (row + 0.25 + corner // 2 / 2) / side,
                )
                x = (affine[0, 0] * u + affine[0, 1] * v + affine[0, 2]) * size - 0.5
                y = (affine[1, 0] * u + affine[1, 1] * v + affine[1, 2]) * size - 0.5
                if not (-0.5 <= x <= size - 0.5 and -0.5 <= y <= size - 0.5):
                    total = -4.0
                    break
                left, top = min(max(int(x), 0), size - 2), min(max(int(y), 0), size - 2)
                x, y = x - left, y - top
                total += (1 - y) * ((1 - x) * query[top, left] + x * query[top, left + 1])
                total += y * ((1 - x) * query[top + 1, left] + x * query[top + 1, left + 1])
            laid[row, column] = total / 4
    return laid


@compiled
def likeness(
    video: np.ndarray, query: np.ndarray, affine: np.ndarray
) -> tuple[float, float, float]:
    """How well two unpacked thumbnails agree in their edges; over how many cells that show an
    edge; and how much of the more fully shown picture the two share.

    `affine` maps the video to the query, in fractions of each picture. Every edge counts about
    the same, so that one bold logo cannot outvote the rest.
    """
    laid = _laid_over(query, len(video), affine)
    both, video_only, query_only, cells = 0.0, 1.0, 1.0, 0
    for row in range(len(video) - 1):
        for column in range(len(video) - 1):
            a, b = laid[row, column], laid[row, column + 1]
            c, d = laid[row + 1, column], laid[row + 1, column + 1]
            if min(a, b, c, d) < 0:
                continue
            qx, qy = a - d, b - c
            vx = video[row, column] - video[row + 1, column + 1]
            vy = video[row, column + 1] - video[row + 1, column]
            q, v = qx * qx + qy * qy, vx * vx + vy * vy
            both += (qx * vx + qy * vy) / np.sqrt((q + 3) * (v + 3))
            query_only += q / (q + 3)
            video_only += v / (v + 3)
            cells += 1
    zoom = abs(affine[0, 0] * affine[1, 1] - affine[0, 1] * affine[1, 0])
    edges = np.sqrt(video_only * query_only)
    resolved = min(1.0, zoom * query.size / video.size)
    return both / edges, edges * resolved, cells / (len(video) - 1) ** 2 * max(1.0, zoom)
