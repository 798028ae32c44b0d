"""Settle a line that no single frame could pin down, by many frames together."""

import numpy as np

from vcd.media.video import Frame
from vcd.methods.geometric.line import FASTEST, SLOWEST, Line
from vcd.methods.geometric.pairing import Pairing
from vcd.methods.geometric.steps import Step

PROBES = 8
MOVES = np.array([(1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)])  # of the line's two ends
UNSTEADINESS = 1.5  # merit lost if the transform must move by a whole picture
SPACING, REACH = 0.2, 30  # seconds between the moments of a survey, and how many on each side


def polished(pairing: Pairing, line: Line, steps: list[Step], is_lost: bool) -> Line:
    """In a slow pan a wrong moment looks nearly right, but needs a transform that drifts.

    If the line `is_lost`, those up to several seconds from it are tried too.
    """
    chosen = np.unique(np.linspace(0, len(steps) - 1, PROBES + 2)[1:-1].round().astype(int))
    times = np.array([steps[n].time for n in chosen])
    transforms = np.array([steps[n].transform for n in chosen])
    frames = [pairing.lead.reel.at(time) for time in times]
    reel = pairing.follow.reel

    def merit(ends: np.ndarray, starts: np.ndarray) -> tuple[float, np.ndarray]:
        likenesses, fitted = np.zeros(len(times)), starts.copy()
        for n, other in enumerate(np.interp(times, times[[0, -1]], ends)):
            if (frame := frames[n]) and (partner := reel.at(other)):
                likenesses[n], fitted[n] = pairing.fit(frame, partner, starts[n], rounds=4)
        return float(_merit(likenesses, fitted)), fitted

    first = ends = np.array([line.at(times[0]), line.at(times[-1])])
    if is_lost:
        ends, transforms = _survey(pairing, line, times, frames, transforms)
    best, transforms = merit(ends, transforms)
    duration = times[-1] - times[0]
    for seconds in (0.15, 0.05) if is_lost else (0.4, 0.15, 0.05):
        for _ in range(8):
            rivals = [
                (*merit(moved, transforms), moved)
                for moved in ends + seconds * MOVES
                if SLOWEST < (moved[1] - moved[0]) / duration < FASTEST
            ]
            rival = max(rivals, key=lambda rival: rival[0], default=None)
            if rival is None or rival[0] < best + 0.004:
                break
            best, transforms, ends = rival
    if np.allclose(ends, first, rtol=0, atol=1e-3):
        return line
    settled = Line(times[0], ends[0], (ends[1] - ends[0]) / duration)
    for time, other in zip(times[[0, -1]], ends, strict=True):
        settled.add(time, other, 0.03)
    return settled


def _merit(likenesses: np.ndarray, transforms: np.ndarray) -> np.ndarray:
    """Of one line or of many, from the likeness and the transform at each probe."""
    usual = np.median(transforms, axis=-3, keepdims=True)
    drift = abs(transforms - usual)[..., :2, :].max(axis=(-1, -2)).mean(axis=-1)
    misfit = np.log(1.005 - likenesses).mean(axis=-1)
    return -misfit - UNSTEADINESS * drift / abs(usual[..., :2, :2]).max()


def _survey(
    pairing: Pairing,
    line: Line,
    times: np.ndarray,
    frames: list[Frame | None],
    starts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The ends of the best of all lines near this one, and its transforms."""
    # The probes share one grid of moments, so that each frame's detail serves them all.
    centres = np.array([round(line.at(time) / SPACING) for time in times])
    likenesses = np.zeros((len(times), 2 * REACH + 1))
    transforms = np.repeat(starts[:, None], 2 * REACH + 1, axis=1)
    for n, frame in enumerate(frames):
        if frame:
            _profile(pairing, frame, centres[n], likenesses[n], transforms[n])
    # A probe beyond the copy's end has no partner, and must not outvote the rest.
    likenesses = np.maximum(likenesses, likenesses.max(axis=1, keepdims=True) - 0.15)

    duration, offsets = times[-1] - times[0], np.arange(-REACH, REACH + 1, 1.0)
    firsts, lasts = np.meshgrid(centres[0] + offsets, centres[-1] + offsets)
    firsts, lasts = np.append(firsts, firsts[0]), np.append(lasts, firsts[0] + duration / SPACING)
    speeds = (lasts - firsts) * SPACING / duration
    places = firsts[:, None] + np.outer(speeds / SPACING, times - times[0]) - centres + REACH
    probes, places = np.arange(len(times)), places.round().astype(int).clip(0, 2 * REACH)
    merits = _merit(likenesses[probes, places], transforms[probes, places])
    merits += 0.06 * np.isclose(speeds, 1)  # a near tie goes to the usual speed
    best = np.where((speeds > SLOWEST) & (speeds < FASTEST), merits, -np.inf).argmax()
    return SPACING * np.array([firsts[best], lasts[best]]), transforms[probes, places[best]]


def _profile(
    pairing: Pairing, frame: Frame, centre: int, likenesses: np.ndarray, transforms: np.ndarray
) -> None:
    """Fill in how a frame fits the moments on either side of `centre`, while they look alike."""
    lead, follow, first = pairing.lead.half, pairing.follow.half, transforms[REACH].copy()
    for direction in (1, -1):
        start, failures = first, 0
        for offset in range(0, direction * (REACH + 1), direction):
            partner = follow.reel.at((centre + offset) * SPACING)
            if partner is None or failures == 4:
                break
            _, rough = lead.fit(frame, follow, partner, start, rounds=6)
            likeness, fitted = pairing.fit(frame, partner, rough, rounds=3)
            likenesses[REACH + offset], transforms[REACH + offset] = likeness, fitted
            is_alike = likeness > 0.6 * likenesses.max()
            start, failures = (fitted, 0) if is_alike else (start, failures + 1)
