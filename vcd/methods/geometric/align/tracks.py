"""A track: consecutive frames of the leading video, each with its partner on one time line."""

import numpy as np

from vcd.methods.geometric.align.registration import FrameMatch

#: The ways in which motion is measured; see `motion.py`.
PLAIN, FAINT, LEAD_VEILED, FOLLOW_VEILED = MOTION_FILTERS = range(4)
TRACK = np.dtype(
    [
        ("time", "f8"),
        ("step", "f8"),  # seconds to the next row
        ("on_line", "f8"),  # the following video's time
        ("partner", "f8"),  # and that of the frame most alike near it
        ("transform", "f8", (3, 3)),
        ("likeness", "f8"),
        ("is_blank", "?"),
        ("agreement", "f8", len(MOTION_FILTERS)),  # of the motion, from -1 to 1
        ("moving", "f8", len(MOTION_FILTERS)),  # how much motion there is, from 0 to 1
        ("spread", "f8"),  # the share of the picture that shows motion that agrees
        ("uncovered", "f8"),  # the share of the detail that nothing covers
    ]
)


def seconds(track: np.ndarray) -> float:
    return float(track["step"].sum())


def speed(track: np.ndarray) -> float:
    """Seconds of the following video to one of the leading. Negative if it plays backwards."""
    first, last = track[0], track[-1]
    elapsed = last["time"] - first["time"]
    return float((last["on_line"] - first["on_line"]) / elapsed) if elapsed else 1.0


def likeness(track: np.ndarray) -> float:
    shown = track["likeness"][~track["is_blank"]]
    return float(np.median(shown)) if len(shown) else 0.0


def frame_match(row: np.void) -> FrameMatch:
    return FrameMatch(*(row[name] for name in FrameMatch._fields))


def runs(is_in: np.ndarray) -> list[slice]:
    edges = np.flatnonzero(np.diff(is_in, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
