"""Place the ends of a copy to the frame."""

import numpy as np

from vcd.methods.geometric.walk import Step, Walk
from vcd.video import Frame


def _likeness(walk: Walk, frame: Frame, transform: np.ndarray) -> float:
    """To the best of the frames beside the line; minus infinity beyond the follower's ends."""
    pairing, reel = walk.pairing, walk.pairing.follow.reel
    around = walk.line.at(frame.time)
    if not reel.start - reel.period <= around < reel.end:
        return -np.inf
    partners = [p for shift in (-1, 0, 1) if (p := reel.at(around + shift * reel.period))]
    if not partners:
        return -np.inf
    if pairing.are_blank(frame, partners[len(partners) // 2], transform):
        return np.inf
    template = pairing.template(frame, transform)
    best = max(partners, key=lambda p: template.likeness(pairing.follow.of(p), transform))
    return template.fit(pairing.follow.of(best), transform, rounds=3)[0]


def exact_end(walk: Walk, last: Step, beyond: Step | None, direction: int) -> float:
    """The lead's time at which the copy stops, between its last step and the one beyond."""
    reel = walk.pairing.lead.reel
    frames = reel.between(*sorted((last.time, last.time + direction * 1.5 * walk.stride)))[::direction]
    inside = walk.usual_likeness if last.is_blank else last.likeness
    outside = beyond.likeness if beyond and not beyond.is_blank else 0.0
    threshold = (inside + min(outside, inside)) / 2 if outside > 0.6 * inside else max(0.4 * inside, outside + 0.1)
    low, high = 0, len(frames)  # frames[low] is in the copy, and frames[high] is not
    while high - low > 1:
        middle = (low + high) // 2
        if _likeness(walk, frames[middle], last.transform) > threshold:
            low = middle
        else:
            high = middle
    time = frames[low].time if frames else last.time
    return time + reel.period if direction > 0 else time
