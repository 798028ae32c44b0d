"""Pictures that say nothing of where they came from."""

import numpy as np


def is_colour_bars(picture: np.ndarray) -> bool:
    """Whether the upper middle of a grey picture is a staircase of flat, upright stripes."""
    height = len(picture)
    rows = picture[height // 5 : height // 2 : 3].astype(np.int16)
    if np.mean(abs(rows[0] - rows[-1]) < 6) < 0.9:
        return False
    profile = np.median(rows, axis=0)
    steps = profile[4:] - profile[:-4]
    stairs = max(np.count_nonzero(np.diff(sign * steps > 6)) // 2 for sign in (1, -1))
    is_flat = np.mean(abs(rows - profile) < 6) > 0.9 and np.mean(abs(steps) < 4) > 0.6
    return bool(is_flat and stairs >= 5)
