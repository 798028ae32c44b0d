"""Choosing the moments to sample so that as little as possible must be decoded."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from vcd.media.probe import Probe

_LONGEST_HOLE = 1.3  # gaps
_SHORTEST_MEAN = 0.95  # gaps; a little under one, so that a keyframe every 1.92 s serves for 2


def sample_times(probe: Probe, gap: float) -> Iterator[float]:
    """Keyframes where they come often enough, and evenly spread moments between the rest.

    The plan is for the whole video, so it does not matter how that is cut into stretches.
    """
    keys = probe.keyframes["time"].tolist()
    hole, pace = _LONGEST_HOLE * gap, _SHORTEST_MEAN * gap
    time = probe.start
    due = time - gap / 2  # the earliest that the next sample may come, for the mean's sake
    while time < probe.seconds:
        yield time
        due = max(due + pace, time + gap / 4)
        first, beyond = bisect_left(keys, due), bisect_right(keys, time + hole + 1e-6)
        if first < beyond:
            aim = time + gap
            time = min(keys[first:beyond], key=lambda key: abs(key - aim))
        else:
            distance = (keys[beyond] if beyond < len(keys) else probe.seconds) - time
            steps = math.ceil(distance / hole - 1e-6)
            if beyond == len(keys) and steps <= 1:
                return
            if steps > 1 and distance / steps >= pace:
                time += (distance - hole) / (steps - 1)  # the longest hole is the part not decoded
            else:
                time += hole
