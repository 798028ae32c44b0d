"""Read tracks off a window's scores, under the transform that gives the best."""

from collections.abc import Sequence

import cv2
import numpy as np

from vcd.methods.geometric.align import tracks
from vcd.methods.geometric.align.matrix import JITTER, Scores, Window, score
from vcd.methods.geometric.align.motion import uncovered_pixels
from vcd.methods.geometric.align.registration import (
    ALIKE,
    FrameMatch,
    Pairing,
    follow_crop,
    merit,
    noise,
    refine_alignment,
)
from vcd.methods.paths import Costs, Run, best_runs

_FORWARD = 1.13 ** np.arange(-13, 14)
#: Nought is a pause.
SPEEDS = np.concatenate([[0], _FORWARD, -_FORWARD[1::2]])
#: Gains and costs are in seconds of a perfect match.
ENTRY_COST, RETIMING_COST = 0.25, 0.15
#: And these in frames of one.
PAUSE_COST, SLIP_COST = 0.5, 1.2
RIM = 0.25  # seconds at each end of a run, where it may have strayed from its line
PROBES = 6  # frames of a track on which its transform is fitted


def locate(window: Window, seed: FrameMatch) -> list[FrameMatch]:
    """A pair of frames from each track of the best path, the longest first."""
    found = sorted(_tracks(window, score(window, seed.transform[None]), seed, None), key=len)
    return [tracks.frame_match(track[len(track) // 2]) for track in reversed(found)]


def align(window: Window, seed: FrameMatch, speed: float | None = None) -> list[np.ndarray]:
    """The tracks of the best path. With a `speed`, the seed lies on a line that is known."""
    pairing, pace = window.pairing, speed or 1.0
    scores = score(window, seed.transform[None])
    found = _tracks(window, scores, seed, speed)
    if found and speed is None:
        nearest = min(found, key=lambda track: abs(track["time"] - seed.time).min())
        transform, own = _refitted(pairing, nearest), tracks.speed(nearest)
        if tracks.likeness(nearest) > 0.95 * seed.likeness and abs(own) > 0.2 and not 0.5 < own < 2:
            pace = own
        if pairing.pixels_apart(transform, seed.transform) > 0.7:
            again = score(window, transform[None])
            better = _tracks(window, again, seed, speed)
            if _worth(better) > 0.9 * _worth(found):
                scores, found = again, better
    if _crop_moves(window, scores, seed):
        transforms = follow_crop(pairing, window.times, seed, pace)
        moving = _tracks(window, score(window, transforms), seed, speed)
        if _worth(moving) > 1.05 * _worth(found) and not _fits_worse(moving, found):
            return moving
    return found


def _refitted(pairing: Pairing, track: np.ndarray) -> np.ndarray:
    probes = track[np.linspace(0, len(track) - 1, PROBES + 2).astype(int)[1:-1]]
    matches = list(map(tracks.frame_match, probes))
    # Otherwise the best fit is the one that shifts a logo or a bar out of the picture.
    counted = uncovered_pixels(pairing, matches)
    fits = refine_alignment(pairing, matches, counted)
    if 0.02 < abs(tracks.speed(track) - 1) < 0.5:
        # Under a transform that is a little out, a pan or a zoom seems to be retimed.
        offset = np.mean(probes["partner"] - probes["time"])
        plain = [fit._replace(partner=fit.time + offset) for fit in fits]
        fits = max(refine_alignment(pairing, plain, counted), fits, key=merit)
    return np.median([fit.transform for fit in fits], axis=0)


def _worth(found: Sequence[np.ndarray]) -> float:
    return sum(float(track["likeness"] ** 2 @ track["step"]) - ENTRY_COST for track in found)


def _fits_worse(new: Sequence[np.ndarray], old: Sequence[np.ndarray]) -> bool:
    """On the frames that both explain."""
    own, other = (np.concatenate([np.empty(0, tracks.TRACK), *found]) for found in (new, old))
    _, rows, other_rows = np.intersect1d(own["time"], other["time"], return_indices=True)
    likeness = tracks.likeness(other[other_rows])
    return tracks.likeness(own[rows]) < likeness - 8 * noise(likeness)


def _crop_moves(window: Window, scores: Scores, seed: FrameMatch) -> bool:
    """Whether another transform restores the likeness where it first fades."""
    best, middle = scores.likeness.max(axis=1), abs(window.times - seed.time).argmin()
    faded = np.flatnonzero(best < 0.87 * max(best[middle], seed.likeness))
    for rows in (faded[faded >= middle], faded[faded < middle][::-1]):
        for row in (*rows[:6:2], *rows[12::12]):
            partner = window.partners[scores.likeness[row].argmax()]
            match = FrameMatch(window.times[row], partner, scores.transforms[row])
            if window.pairing.fit(match, 6).likeness > max(1.1 * best[row], 0.6 * seed.likeness):
                return True
    return False


def _tracks(
    window: Window, scores: Scores, seed: FrameMatch, speed: float | None
) -> list[np.ndarray]:
    """A frame gains by looking like its partner, and as much like it as like any other."""
    period = window.partner_step
    nearby = cv2.dilate(scores.likeness, np.ones((1, 2 * int(JITTER / period) + 1)))
    likeness = np.where(window.is_open, (scores.likeness + 3 * nearby) / 4, -1)
    # A sharper frame wins every row near it, so being the best of a column counts too.
    in_row, in_column = (likeness.max(axis=n, keepdims=True) - likeness for n in (1, 0))
    shortfall = (in_row + np.minimum(in_row, in_column)) / 2
    if speed is not None:  # a known line need only be as alike as it has been
        shortfall = shortfall.clip(0, (seed.likeness - likeness).clip(0))
    floor = max(ALIKE, 0.45 * seed.likeness)
    gains = np.minimum(2 * (likeness / floor - 1), 1 - 0.75 * shortfall / scores.tolerance[:, None])
    gains = np.where(scores.is_blank, 0.02, gains.clip(-1, 1)) * window.step
    if speed is not None:  # and must pass through the seed
        row = abs(window.times - seed.time).argmin()
        gains[row] = np.where(abs(window.partners - seed.partner) < period / 2, 100, -1)
    speeds = SPEEDS if speed is None else np.array([0, speed])
    slopes = speeds * window.step / period
    costs = Costs(
        entry=ENTRY_COST + RETIMING_COST * (abs(speeds - (speed or 1)) > 1e-3),
        row=PAUSE_COST * window.step * (speeds == 0),
        slip=SLIP_COST * window.step / np.maximum(1, abs(slopes)),
    )
    runs = best_runs(gains, slopes, costs)
    return [_straightened(window, scores, run, speed) for run in runs if run.slope]


def _straightened(window: Window, scores: Scores, run: Run, speed: float | None) -> np.ndarray:
    """The run as a track, on the straight line near it whose frames are most alike."""
    rows, period = run.rows, window.partner_step
    centred, last = rows - rows.mean(), len(window.partners) - 1
    usual = (speed or np.sign(run.slope)) * window.step / period
    fitted = centred @ run.columns / (centred @ centred) if len(rows) > 1 else usual
    nudges = np.arange(-4, 4.1, 0.5)
    nudges = nudges[np.argsort(abs(nudges), kind="stable")]
    slopes = np.append(usual, fitted + nudges / len(rows))
    lines = (run.columns.mean() + nudges[:, None, None] / 2 + slopes[:, None] * centred).clip(
        0, last
    )
    below = lines.astype(int)
    lower, upper = (scores.likeness[rows, np.minimum(below + n, last)] for n in (0, 1))
    rim = min(round(RIM / window.step), len(rows) // 4)
    fit = (lower + (lines - below) * (upper - lower))[..., rim : len(rows) - rim].mean(axis=2)
    # A short run says little of its speed.
    fit[:, 0] += noise(fit.max()) * (0.5 + 3 / (len(rows) * window.step))
    nudge, slope = np.unravel_index(fit.argmax(), fit.shape)
    line = run.columns.mean() + nudges[nudge] / 2 + slopes[slope] * centred

    reach = int(JITTER / period)
    near = (np.rint(line).astype(int)[:, None] + np.arange(-reach, reach + 1)).clip(0, last)
    columns = near[np.arange(len(rows)), scores.likeness[rows[:, None], near].argmax(axis=1)]
    track = np.zeros(len(rows), tracks.TRACK)
    track["time"], track["step"] = window.times[rows], window.step
    track["on_line"], track["partner"] = (
        window.partners[0] + line * period,
        window.partners[columns],
    )
    track["transform"], track["likeness"] = scores.transforms[rows], scores.likeness[rows, columns]
    track["is_blank"] = scores.is_blank[rows, columns]
    # A path can cling to the first or last frame of a shot, which its line has already left.
    exact = scores.likeness[rows, np.rint(line).astype(int).clip(0, last)]
    is_off = exact < scores.likeness[rows].max(axis=1) - scores.tolerance[rows]
    is_off[rim : len(rows) - rim] = False
    kept = np.flatnonzero(((exact >= np.median(exact) / 2) & ~is_off) | track["is_blank"])
    return track[kept[0] : kept[-1] + 1] if len(kept) else track
