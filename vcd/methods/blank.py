"""Pictures that say nothing of where they came from."""

import cv2
import numpy as np

_ROWS = 48  # about as many are looked at
_FEWEST_ROWS = 3  # that show the bars with nothing over them
_NOISE, _BLACK = 6, 32  # grey levels
_STAIRS = 5
_LEAST_RISE = 50  # grey levels, over those stairs


def is_colour_bars(picture: np.ndarray) -> bool:
    """Whether a grey picture is mostly a staircase of flat, upright stripes of one width.

    It may have black borders, and an ident or a timecode over it.
    """
    rows = picture[:: max(len(picture) // _ROWS, 1)]
    if min(rows.shape) <= _STAIRS:
        return False
    # Most pictures end here: few of their rows repeat the one above and hold a few steps.
    changes = _row_sums(cv2.absdiff(rows[1:], rows[:-1]))
    repeated = rows[1:][changes < 2 * rows.shape[1]]
    if len(repeated) < _FEWEST_ROWS - 1:
        return False
    across = cv2.absdiff(repeated[:, 4:], repeated[:, :-4])
    steep = _row_sums(cv2.threshold(across, _NOISE, 1, cv2.THRESH_BINARY)[1])
    repeated = repeated[(steep >= 4 * _STAIRS) & (steep < 0.4 * rows.shape[1])].astype(np.int16)
    if len(repeated) < _FEWEST_ROWS - 1:
        return False
    steps = repeated[:, 4:] - repeated[:, :-4]
    for sign in (1, -1):
        rising = sign * steps > _NOISE
        edges = rising[:, 1:] > rising[:, :-1]
        for n in np.flatnonzero(edges.sum(axis=1) >= _STAIRS):
            stairs = _even_stairs(np.flatnonzero(edges[n]), sign * steps[n])
            if stairs and _fills(rows[rows.max(axis=1) > _BLACK, stairs], repeated[n, stairs]):
                return True
    return False


def _row_sums(picture: np.ndarray) -> np.ndarray:
    return cv2.reduce(picture, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()


def _even_stairs(edges: np.ndarray, steps: np.ndarray) -> slice | None:
    """The columns of a run of flat stairs that are about equally wide, and not narrow."""
    for first, last in zip(edges, edges[_STAIRS - 1 :], strict=False):
        run = steps[first:last]
        if len(run) > len(steps) / 5 and run.min() > -2 * _NOISE and np.mean(abs(run) < 4) > 0.5:
            widths = np.diff(edges[(first <= edges) & (edges <= last)])
            # The lines of a grid are evenly spaced too, but lead nowhere.
            if widths.max() < 1.4 * widths.min() and run.sum() / 4 > _LEAST_RISE:
                return slice(first, last)
    return None


def _fills(rows: np.ndarray, profile: np.ndarray) -> bool:
    alike = np.mean(abs(rows - profile) < _NOISE, axis=1)
    clear = np.count_nonzero(alike > 0.85)
    return bool(clear >= max(_FEWEST_ROWS, len(rows) / 6) and alike.mean() > 1 / 3)
