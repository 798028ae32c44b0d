"""Still pictures: whether two are the same in fine detail, and when each comes and goes."""

from itertools import pairwise

import cv2
import numpy as np

from vcd.methods.geometric.align import tracks
from vcd.methods.geometric.align.frames import FrameCache
from vcd.methods.geometric.align.motion import Overlay
from vcd.methods.geometric.align.registration import FrameMatch, Pairing
from vcd.spans import Span, duration

FINE_PIXELS = 36_000
SHORTEST = 1.9  # seconds
BOLD = 0.25  # the energy of detail in a tile that shows writing or an edge
RIM = 0.17  # of the picture, at each edge, where logos and captions are added
#: Shares of the pixels that differ plainly between two frames of one video.
UNCHANGED, REPLACED = 0.001, 0.3


def change(frames: FrameCache, time: float, other: float) -> float:
    a, b = frames.picture(time), frames.picture(other)
    return np.count_nonzero(cv2.absdiff(a, b) > 24) / a.size


def are_held(track: np.ndarray) -> np.ndarray:
    """The rows that show a picture, in which nothing moves."""
    return (track["moving"][:, tracks.PLAIN] < 0.02) & ~track["is_blank"]


def same_pictures(pairing: Pairing, track: np.ndarray) -> np.ndarray:
    """For each row, whether its two frames agree in fine detail. A held picture is checked once."""
    fine = Pairing(pairing.lead, pairing.follow, track["transform"][0], FINE_PIXELS)
    are_same, checked, is_same = np.ones(len(track), bool), None, True
    for row in np.flatnonzero(are_held(track)):
        match = tracks.frame_match(track[row])
        if (
            checked is None
            or change(fine.lead, checked.time, match.time) > UNCHANGED
            or change(fine.follow, checked.partner, match.partner) > UNCHANGED
        ):
            checked, is_same = match, _is_same(fine, match)
        are_same[row] = is_same
    return are_same


def _is_same(fine: Pairing, match: FrameMatch) -> bool:
    tiles = Overlay.of(fine, *fine.fit(match, 5)[:3]).looks
    both, own, other = (cv2.blur(plane, (2, 2)) for plane in tiles)
    weaker, stronger = np.minimum(own, other), np.maximum(own, other)
    differs = (stronger > BOLD) & (both < 0.5 * np.sqrt(own * other + 0.005))
    rows, columns = (abs((np.arange(n) + 0.5) / n - 0.5) > 0.5 - RIM for n in both.shape)
    is_stamp = (weaker < BOLD / 3) & (rows[:, None] | columns)
    against = np.count_nonzero(differs & ~is_stamp)
    agreeing = np.count_nonzero((weaker > BOLD / 2) & ~differs)
    return bool(agreeing >= 0.015 * np.count_nonzero(stronger) and against <= 0.008 * agreeing)


def held_spans(pairing: Pairing, track: np.ndarray) -> tuple[Span, Span] | None:
    """All the time that each video shows the track's pictures, as no moment is the right one.

    A still lasts until it is replaced. None if this is only a lull in a scene that goes on.
    """
    if not len(track := track[are_held(track)]):
        return None
    spans, stir = [], []
    for frames, times in ((pairing.lead, track["time"]), (pairing.follow, track["partner"])):
        start, end = _held_until(frames, times.min(), -1), _held_until(frames, times.max(), 1)
        spans.append((float(start), float(end)))
        stir.append(_stirs(frames, start, -1) or _stirs(frames, end, 1))
    return None if all(stir) or min(map(duration, spans)) < SHORTEST else (spans[0], spans[1])


def _held_until(frames: FrameCache, time: float, direction: int) -> float:
    last = time
    for step in (direction * 1.0, direction * frames.period):
        while frames.holds(last + step) and change(frames, time, last + step) <= UNCHANGED:
            last += step
    if not frames.holds(last + step):
        return frames.end if direction > 0 else frames.start
    return frames.at(max(last, last + step)).time


def _stirs(frames: FrameCache, edge: float, direction: int) -> bool:
    """Whether the scene stays and moves beyond the edge. Even in fits, that outpaces slides."""
    times = [edge + direction * (0.4 * n - 0.2) for n in range(16)]
    stirring = [
        change(frames, times[0], later) < REPLACED and change(frames, time, later) > UNCHANGED
        for time, later in pairwise(filter(frames.holds, times))
    ]
    return sum(stirring) >= 4
