"""Settle a line that no single frame could pin down, by many frames together."""

import numpy as np

from vcd.methods.geometric.line import FASTEST, SLOWEST, Line
from vcd.methods.geometric.pairing import Pairing

PROBES = 8
MOVES = np.array([(1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)])  # of the line's two ends
UNSTEADINESS = 0.15  # likeness lost if the transform must move by a whole picture


def polished(pairing: Pairing, line: Line, times: np.ndarray, transforms: np.ndarray) -> Line:
    """In a slow pan a wrong moment looks nearly right, but needs a transform that drifts."""
    chosen = np.unique(np.linspace(0, len(times) - 1, PROBES + 2)[1:-1].round().astype(int))
    times, transforms = times[chosen], transforms[chosen]
    frames = [pairing.lead.reel.at(time) for time in times]
    reel = pairing.follow.reel

    def merit(ends: np.ndarray, starts: np.ndarray) -> tuple[float, np.ndarray]:
        likenesses, fitted = np.zeros(len(times)), starts.copy()
        for n, other in enumerate(np.interp(times, times[[0, -1]], ends)):
            if (frame := frames[n]) and (partner := reel.at(other)):
                template = pairing.template(frame, starts[n])
                likenesses[n], fitted[n] = template.fit(pairing.follow.of(partner), starts[n], 4)
        drift = abs(fitted - np.median(fitted, axis=0))[:, :2].max(axis=(1, 2)).mean()
        return float(
            likenesses.mean() - UNSTEADINESS * drift / abs(fitted[0, :2, :2]).max()
        ), fitted

    ends = np.array([line.at(times[0]), line.at(times[-1])])
    best, transforms = merit(ends, transforms)
    has_moved, duration = False, times[-1] - times[0]
    for seconds in (0.4, 0.15, 0.05):
        for _ in range(8):
            rivals = [
                (*merit(moved, transforms), moved)
                for moved in ends + seconds * MOVES
                if SLOWEST < (moved[1] - moved[0]) / duration < FASTEST
            ]
            rival = max(rivals, key=lambda rival: rival[0], default=None)
            if rival is None or rival[0] < best + 0.0002:
                break
            (best, transforms, ends), has_moved = rival, True
    if not has_moved:
        return line
    settled = Line(times[0], ends[0], (ends[1] - ends[0]) / duration)
    for time, other in zip(times[[0, -1]], ends, strict=True):
        settled.add(time, other, 0.03)
    return settled
