"""Find a small picture set into a larger one, by its straight edges that stay put."""

from collections import deque

import cv2
import numpy as np

from vcd.match import Box
from vcd.media.video import Frame
from vcd.methods.compiled import compiled

SMALLEST, LARGEST = 0.11, 0.45  # of the picture's width or height
WIDEST = 2.5  # the longer side over the shorter
FAINTEST = 8  # grey levels across an edge
STEADY_SECONDS = 1.5
LINES = 8  # the most likely rows, and columns, that are tried as sides
LEAST_SHOWN = 0.5  # of each side


class InsetFinder:
    """Is shown frames in order, and compares each with one from a little earlier."""

    def __init__(self) -> None:
        self._seen: deque[tuple[Frame, tuple[np.ndarray, np.ndarray]]] = deque()

    def find(self, frame: Frame) -> Box | None:
        self._seen.append((frame, edges := edges_of(frame.image)))
        while len(self._seen) > 2 and self._seen[1][0].time <= frame.time - STEADY_SECONDS:
            self._seen.popleft()
        earlier, earlier_edges = self._seen[0]
        left, top, right, bottom = _best_rectangle(*map(np.add, edges, earlier_edges, strict=True))
        inside = cv2.absdiff(frame.image, earlier.image)[top + 2 : bottom - 1, left + 2 : right - 1]
        if not right or np.count_nonzero(inside > FAINTEST) <= 0.03 * inside.size:
            return None  # what never changes is a logo, or a window in the wall
        height, width = frame.image.shape
        return Box((left + 1) / width, (top + 1) / height, right / width, bottom / height)


def edges_of(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """1 where a sharp edge runs along a row; and the same for the transposed picture."""

    def along_rows(image: np.ndarray) -> np.ndarray:
        steps = cv2.absdiff(image[2:], image[:-2])
        beside = np.maximum(steps[4:], steps[:-4])
        edges = np.zeros(image.shape, np.uint8)
        edges[3:-3] = (steps[2:-2] > beside) & (steps[2:-2] > FAINTEST)
        return edges

    return along_rows(picture), along_rows(cv2.transpose(picture))


@compiled
def _likely_lines(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with the longest runs of edge, and the two borders, with running sums for each."""
    height, width = edges.shape
    runs = np.zeros(height, np.int32)
    for row in range(height):
        run = longest = 0
        for column in range(width):
            run = max(run + 2 * int(edges[row, column]) - 2, 0)
            longest = max(longest, run)
        runs[row] = longest
    rows = np.zeros(LINES + 2, np.int64)
    rows[1] = height - 1
    sums = np.zeros((LINES + 2, width + 1), np.float32)
    for n in range(2, LINES + 2):
        rows[n] = runs.argmax()
        runs[rows[n]] = -1
        for column in range(width):
            sums[n, column + 1] = sums[n, column] + edges[rows[n], column] / 2
    return rows, sums


@compiled
def _best_rectangle(level: np.ndarray, upright: np.ndarray) -> tuple[int, int, int, int]:
    """Left, top, right and bottom, or noughts. It takes the `edges_of` two frames, added.

    In a corner, two of its sides may be the picture's own.
    """
    height, width = level.shape
    (rows, across), (columns, down) = _likely_lines(level), _likely_lines(upright)
    best, found = 0.0, (0, 0, 0, 0)
    for t, top in enumerate(rows):
        for b, bottom in enumerate(rows):
            tall = bottom - top
            if not SMALLEST * height < tall < LARGEST * max(height, width):
                continue
            for e, left in enumerate(columns):
                for r, right in enumerate(columns):
                    wide = right - left
                    if not SMALLEST * width < wide < LARGEST * max(height, width):
                        continue
                    if max(wide, tall) > WIDEST * min(wide, tall) or max(t, b) < 2 or max(e, r) < 2:
                        continue
                    merit = 0.0
                    for n, line in enumerate((t, b, e, r)):
                        sums, start, end = (across, left, right) if n < 2 else (down, top, bottom)
                        spare = sums[line, end] - sums[line, start] - LEAST_SHOWN * (end - start)
                        if line >= 2:
                            merit += spare if spare > 0 else 4 * spare
                    shape = max(wide, tall) / min(wide, tall)
                    if min(abs(shape - 16 / 9), abs(shape - 4 / 3)) > 0.08:  # not a video's
                        merit /= 3
                    if merit > best:
                        best, found = merit, (left, top, right, bottom)
    return found if best > 0.03 * (height + width) else (0, 0, 0, 0)
