"""What one video shows outside the stretches and the rectangle that it shares with another."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from vcd.match import Box
from vcd.media.exact import ExactFrames
from vcd.methods.blank import is_colour_bars
from vcd.spans import Span, duration, outside, united

_SHORTEST = 0.7  # seconds; a second of footage may show in only three steps of the comparison
_MOST_IN_ALL, _EDGE = 2.0, 0.15  # seconds: in shorter stretches, and the error at an end
_FLAT, _FLAT_BARS = 12, 24  # grey levels
_RIM, _RIM_PIXELS = 0.008, 3  # what is cut to fit a codec's blocks, and what rings beside a bar


def own_footage(frames: ExactFrames, shared: Sequence[Span], ignored: Sequence[Span]) -> list[Span]:
    """Outside what is shared; black, flat colours and bars aside. It decodes all that it passes."""
    shown = []
    for start, end in outside((0, frames.probe.seconds), shared):
        for picture in frames.video.pictures(start, end):
            if not (frames.is_damaged_at(picture.time) or _is_blank(frames.thumbnail(picture))):
                shown.append((max(picture.time, start), min(picture.until, end)))
    own = [rest for span in united(shown, 1e-3) for rest in outside(span, ignored)]
    if sum(duration(span) for span in own if duration(span) > _EDGE) >= _MOST_IN_ALL:
        return sorted(own, key=duration, reverse=True)
    return [span for span in own if duration(span) >= _SHORTEST]


def _is_blank(thumbnail: np.ndarray) -> bool:
    return bool(np.ptp(thumbnail) < _FLAT) or is_colour_bars(thumbnail)


def shows_more(grey: np.ndarray, shared: Box) -> bool:
    """Whether there is anything but plain bars outside the box."""
    return any(np.ptp(cv2.blur(strip, (3, 3))) > _FLAT_BARS for strip in _strips(grey, shared))


def _strips(grey: np.ndarray, box: Box) -> Iterator[np.ndarray]:
    for image, start, end in (grey, box.top, box.bottom), (grey.T, box.left, box.right):
        rim = _RIM * len(image) + _RIM_PIXELS
        first, last = round(start * len(image) - rim), round(end * len(image) + rim)
        yield from (strip for strip in (image[: max(first, 0)], image[last:]) if len(strip))
