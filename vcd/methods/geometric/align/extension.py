"""Follow a track beyond the window in which it was found."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from vcd.methods.geometric.align import tracks
from vcd.methods.geometric.align.alignment import align
from vcd.methods.geometric.align.matrix import Window
from vcd.methods.geometric.align.motion import likeness_at, likeness_beyond, measure_motion
from vcd.methods.geometric.align.proof import Copy, evidence
from vcd.methods.geometric.align.registration import FrameMatch, Pairing, noise
from vcd.spans import Span, duration

REACH = 5  # seconds of the leading video that a further window takes in, or rows if they are longer
LONGEST_PAUSE = 60.0

MakeWindow = Callable[[Pairing, FrameMatch, Span, Span], Window]


def extended(window: Window, track: np.ndarray, direction: int, make: MakeWindow) -> np.ndarray:
    """The track carried on, a window at a time, until its line or its motion gives out."""
    pairing, parts, newest = window.pairing, [track[::direction]], track
    while _may_go_on(window, newest, direction):
        end, speed = parts[-1][-1], tracks.speed(np.concatenate([parts[0][:1], parts[-1][-1:]]))
        # Start a little back, as the last rows may lie in a transition.
        back = parts[-1][max(0, len(parts[-1]) - 1 - math.ceil(0.5 / end["step"]))]
        seed = FrameMatch(back["time"], back["on_line"], back["transform"], tracks.likeness(newest))
        for reach in direction * np.arange(1, REACH + 1) * max(min(1, 2 / abs(speed)), end["step"]):
            ahead = end["time"] + reach, end["on_line"] + reach * speed
            if likeness_at(pairing, *ahead, end["transform"]) < seed.likeness / 2:
                break  # decode no further than it may go
        start, stop = sorted((seed.time - direction * 0.01, end["time"] + reach))
        first, last = sorted((seed.partner, end["on_line"] + reach * speed))
        rows = start, stop + pairing.lead.period
        window = make(pairing, seed, rows, (first - 0.5, last + 0.5))
        found = [t for t in align(window, seed, speed) if abs(t["time"] - seed.time).min() < 0.1]
        if not found or not (is_new := direction * (found[0]["time"] - end["time"]) > 1e-3).any():
            break
        measure_motion(pairing, newest := found[0])
        parts.append(newest[is_new][::direction])
    return np.concatenate(parts)[::direction]


def _may_go_on(window: Window, track: np.ndarray, direction: int) -> bool:
    pairing, end, speed = window.pairing, track[::direction][-1], tracks.speed(track)

    def ahead(seconds: float) -> tuple[float, float]:
        return end["time"] + direction * seconds, end["on_line"] + direction * seconds * speed

    time, partner = ahead(end["step"])
    if len(track) < 2 or abs(speed) < 0.1 or not pairing.holds(time, partner):
        return False
    if max(
        evidence(track, filter).sum() for filter in tracks.MOTION_FILTERS
    ) <= 0.1 * tracks.seconds(track):
        return False
    if not window.has_tried(*ahead(0.4)):
        return True
    # In a quiet scene, noise can draw the best path off a line that goes on.
    rows = track[:: max(1, len(track) // 4)]
    usual = float(np.median([likeness_at(pairing, *tracks.frame_match(row)[:3]) for row in rows]))
    beyond = likeness_beyond(pairing, track, direction * 0.4)
    return tracks.seconds(track) >= 2 and beyond >= usual - 12 * noise(usual)


def next_turns(copy: Copy) -> Iterator[FrameMatch]:
    """Where a copy of the whole leading video would lie, just before this one and just after."""
    pairing, seconds = copy.pairing, duration(copy.follow)
    if copy.is_whole:
        middle = copy.track[len(copy.track) // 2]
        for partner in middle["on_line"] + np.array([seconds, -seconds]):
            if pairing.follow.holds(partner):
                yield FrameMatch(middle["time"], partner, copy.transform)


def after_pauses(copy: Copy) -> Iterator[FrameMatch]:
    """Where one video stays on the picture at an end, the copy may go on when it moves again."""
    pairing = copy.pairing
    for row, direction in ((0, -1), (-1, 1)):
        time, partner, transform, _ = tracks.frame_match(copy.track[row])
        for pace in ((direction, 0), (0, direction)):
            for paused in np.arange(0.5, LONGEST_PAUSE, 0.5):
                times = time + pace[0] * paused, partner + pace[1] * paused
                if likeness_at(pairing, *times, transform) <= 0.9 * copy.likeness:
                    break
            resumed = times[0] + pace[1] / 2, times[1] + pace[0] / 2
            if paused > 1 and pairing.holds(*resumed):
                yield FrameMatch(*resumed, pairing.whole(transform))
