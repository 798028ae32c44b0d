"""Pictures that say nothing of where they came from."""

import numpy as np
from numba import njit

_ROWS = 48  # about as many are looked at
_FEWEST_ROWS = 3  # that show the bars with nothing over them
_NOISE, _BLACK = 6, 32  # grey levels
_STAIRS = 5
_LEAST_RISE = 50  # grey levels, over those stairs


@njit(cache=True)
def is_colour_bars(picture: np.ndarray) -> bool:
    """Whether a grey picture is mostly a staircase of flat, upright stripes of one width.

    It may have black borders, and an ident or a timecode over it.
    """
    rows = picture[:: max(len(picture) // _ROWS, 1)].astype(np.int16)
    height, width = rows.shape
    if min(height, width) <= _STAIRS:
        return False
    # Most pictures end here: few of their rows repeat the one above and hold a few steps.
    repeated = [
        n
        for n in range(1, height)
        if np.abs(rows[n] - rows[n - 1]).sum() < 2 * width
        and 4 * _STAIRS <= (np.abs(rows[n, 4:] - rows[n, :-4]) > _NOISE).sum() < 0.4 * width
    ]
    if len(repeated) < _FEWEST_ROWS - 1:
        return False
    for n in repeated:
        for sign in (1, -1):
            first, last = _even_stairs(sign * (rows[n, 4:] - rows[n, :-4]))
            if last and _fills(rows, n, first, last):
                return True
    return False


@njit(cache=True)
def _even_stairs(steps: np.ndarray) -> tuple[int, int]:
    """The columns of a run of flat stairs that are about equally wide, and not narrow."""
    edges = np.array([n for n in range(len(steps) - 1) if steps[n] <= _NOISE < steps[n + 1]])
    for n in range(len(edges) - _STAIRS + 1):
        first, last = edges[n], edges[n + _STAIRS - 1]
        run = steps[first:last]
        if len(run) > len(steps) / 5 and run.min() > -2 * _NOISE and (np.abs(run) < 4).mean() > 0.5:
            widths = edges[n + 1 : n + _STAIRS] - edges[n : n + _STAIRS - 1]
            # The lines of a grid are evenly spaced too, but lead nowhere.
            if widths.max() < 1.4 * widths.min() and run.sum() / 4 > _LEAST_RISE:
                return first, last
    return 0, 0


@njit(cache=True)
def _fills(rows: np.ndarray, profile: int, first: int, last: int) -> bool:
    """Whether most rows that are not black show the same stairs."""
    shown, clear, total = 0, 0, 0.0
    for row in rows:
        if row.max() > _BLACK:
            alike = (np.abs(row[first:last] - rows[profile, first:last]) < _NOISE).mean()
            shown, clear, total = shown + 1, clear + (alike > 0.85), total + alike
    return clear >= max(_FEWEST_ROWS, shown / 6) and total > shown / 3
