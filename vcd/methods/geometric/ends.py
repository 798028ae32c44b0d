"""Place the ends of a copy to the frame."""

import numpy as np

from vcd.media.video import Frame
from vcd.methods.geometric.pairing import Details
from vcd.methods.geometric.reel import Reel
from vcd.methods.geometric.steps import Step, drifts
from vcd.methods.geometric.walk import Walk
from vcd.spans import Span


def _likeness(walk: Walk, frame: Frame, transform: np.ndarray, afresh: bool) -> float:
    """To its partner on the line: infinite if both are blank, minus infinite if it has none."""
    seen = walk.pairing.sight(frame.time, walk.line.at(frame.time), 0, transform, afresh)
    if seen is None:
        return -np.inf
    return np.inf if seen.is_blank else seen.likeness


def exact_end(walk: Walk, last: Step, beyond: Step | None, direction: int) -> float:
    """The lead's time at which the copy stops, between its last step and the one beyond."""
    if beyond and beyond.cut_at is not None:
        return beyond.cut_at
    reel = walk.pairing.lead.reel
    start, end = sorted((last.time, last.time + direction * 1.5 * walk.stride))
    frames = reel.between(start, end)[::direction]
    inside = walk.usual_likeness if last.is_blank else last.likeness
    outside = beyond.likeness if beyond and not beyond.is_blank else 0.0
    if outside > 0.6 * inside:  # the scene goes on
        threshold = (inside + min(outside, inside)) / 2
    else:
        threshold = max(0.4 * inside, outside + 0.1)
    afresh = drifts(walk.steps)
    low, high = 0, len(frames)  # frames[low] is in the copy, and frames[high] is not
    while high - low > 1:
        middle = (low + high) // 2
        if _likeness(walk, frames[middle], last.transform, afresh) > threshold:
            low = middle
        else:
            high = middle
    time = frames[low].time if frames else last.time
    if direction < 0:
        return time
    return frames[high].time if high < len(frames) else time + reel.period


def _is_cut(reel: Reel, time: float) -> bool:
    """Whether the video begins, ends or shows something else across this time."""
    before, after = reel.at(time - 0.25), reel.at(time + 0.25)
    if before is None or after is None:
        return True
    small = Details(reel, (48, 36))
    return small.fit(before, small, after, np.eye(3), rounds=6)[0] < 0.6


def cuts_at(reel: Reel, span: Span) -> tuple[bool, bool]:
    return _is_cut(reel, span[0]), _is_cut(reel, span[1])
