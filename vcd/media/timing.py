"""What a file itself says of when it was recorded, and of what the recorder missed."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vcd.spans import Span, duration, united
lazy from vcd.media.probe import Probe

_SHORTEST = 0.5  # seconds; less is a glitch, or two files that were joined
_STRAY_PACKETS = 512
_WRAP = 2**33 / 90_000  # seconds after which a transport stream's clock starts again
_EVEN_SHARE = 0.8  # of the gaps between keyframes, in a file with a constant rate


class Dropout(NamedTuple):
    at: float  # on a player's clock
    seconds: float
    skipped: bool  # by that clock; or else it runs on, with nothing to show


class Timing(NamedTuple):
    timecode: float | None  # of the first picture, in seconds since midnight
    start: float  # the first picture
    #: Where the timestamps jump, this is by how much, even if backwards.
    dropouts: list[Dropout]


def timing_of(probe: Probe) -> Timing:
    lost = united([*_pauses(probe), *probe.damage])
    inner = (span for span in lost if probe.start < span[0] < probe.seconds)
    holes = [Dropout(span[0], duration(span), False) for span in inner]
    dropouts = (each for each in [*holes, *_jumps(probe)] if abs(each.seconds) >= _SHORTEST)
    rounded = (Dropout(round(at, 4), round(s, 4), skipped) for at, s, skipped in dropouts)
    return Timing(probe.timecode, probe.start, sorted(rounded))


def _steps(probe: Probe) -> np.ndarray:
    """Seconds a packet, from each keyframe to the next."""
    return np.diff(probe.keyframes["time"]) / np.diff(probe.keyframes["number"]).clip(1)


def _pauses(probe: Probe) -> Iterator[Span]:
    """With a variable rate, a pause is only a picture that did not change."""
    if not len(steps := _steps(probe)):
        return
    usual = np.median(steps)
    if np.mean(abs(steps - usual) < 0.05 * usual) >= _EVEN_SHARE:
        lacking = (steps - usual) * np.diff(probe.keyframes["number"])
        for end, seconds in zip(probe.keyframes["time"][1:], lacking, strict=True):
            if seconds >= _SHORTEST:
                yield float(end - seconds), float(end)


def _jumps(probe: Probe) -> Iterator[Dropout]:
    offsets: list[tuple[int, float]] = []
    for number, offset in probe.offsets:
        is_return = len(offsets) > 1 and abs(offset - offsets[-2][1]) < _SHORTEST
        if is_return and number - offsets[-1][0] <= _STRAY_PACKETS:
            offsets.pop()
        else:
            offsets.append((number, offset))
    keyframes, steps = probe.keyframes, _steps(probe)
    step = float(np.median(steps)) if len(steps) else probe.step
    for (_, before), (number, after) in pairwise(offsets):
        near = keyframes[min(int(keyframes["number"].searchsorted(number)), len(keyframes) - 1)]
        at = float(near["time"] + (number - near["number"]) * step)
        yield Dropout(at, (before - after + _WRAP / 2) % _WRAP - _WRAP / 2, True)
