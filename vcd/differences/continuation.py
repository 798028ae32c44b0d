"""How far a query goes on beyond a match: in the same file, or in the one beside it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from vcd.differences.framing import cut_out
from vcd.match import Box, Match
from vcd.media.video import Video
from vcd.spans import Span

_SIZE, _PIXELS = (40, 24), 16_000
_LONGEST = 12.0  # seconds; the search itself finds more than this
_TELLING_FRAMES, _GLITCH_FRAMES = 12, 3
_PLACING = 0.1  # seconds by which a match's line may be off
_LOGO_SHARE = 0.25  # of the picture, which may differ
_NOISE, _CONTRAST = 3.0, 0.15  # grey levels; and a share of the picture's own spread
_MOST_BRIGHTNESS_SHIFT = 25.0
_SHIFT_COST = 0.5  # for a second, against the logarithm of a distance


class _Frames(NamedTuple):
    times: np.ndarray
    images: np.ndarray

    @classmethod
    def of(cls, video: Video, span: Span, box: Box | None) -> _Frames:
        frames = list(video.frames(*span, pixels=_PIXELS))
        images = [cut_out(image, box or Box(), _SIZE).ravel() for _, image in frames]
        return cls(np.array([time for time, _ in frames]), np.array(images, np.float32))


def continuation(
    query: Video, video: Video, line: Match, direction: int, within: Span, shifts: Sequence[float]
) -> Match | None:
    """The stretch of the line that the video shows from the start of `within` on (direction 1),
    or up to its end (-1). The line may be any of `shifts` seconds later in the video.
    """
    edge = within[direction < 0]
    if not (shifts := [s for s in shifts if 0 <= line.query_time(edge - s) <= query.probe.seconds]):
        return None
    due = [line.query_time(edge - shift) for shift in shifts]
    rest = min(query.probe.seconds - min(due) if direction > 0 else max(due), _LONGEST)
    reach = min(rest / line.speed, within[1] - within[0])
    first, last = sorted((edge, edge + direction * reach))
    seen = _Frames.of(video, (first, last), line.video_box)
    wanted = min(due) - 1 + min(direction * rest, 0), max(due) + 1 + max(direction * rest, 0)
    known = _Frames.of(query, wanted, line.query_box)
    if not (len(seen.times) and len(known.times)):
        return None
    times, images = seen.times[::direction], seen.images[::direction]

    def distances(shift: float, leeway: float) -> Iterator[float]:
        """From each frame to the query's nearest about that moment, while the query lasts."""
        for time, image in zip(times, images, strict=True):
            apart = abs(known.times - line.query_time(time - shift))
            if apart.min() > 0.75 / query.probe.frame_rate:
                break
            yield _distance(image, known.images[apart <= apart.min() + leeway])

    def misfit(shift: float) -> float:
        alike = list(
            takewhile(lambda each: each <= 1, islice(distances(shift, 0.0), _TELLING_FRAMES))
        )
        return math.log(np.mean(alike) + 0.05) + _SHIFT_COST * abs(shift) if alike else math.inf

    shift = min(shifts, key=misfit)
    unlike = np.array([*distances(shift, _PLACING), *[np.inf] * _GLITCH_FRAMES]) > 1
    count = int(np.convolve(unlike, np.ones(_GLITCH_FRAMES), "valid").argmax())
    if not count:
        return None
    reached = times[count - 1] + (direction > 0) / video.probe.frame_rate
    moved = replace(line, video_start=line.video_start + shift, video_end=line.video_end + shift)
    start, end = moved.query_span(*sorted((edge, float(reached))))
    start, end = max(start, 0.0), min(end, query.probe.seconds)
    return moved.part(start, end) if end > start else None


def _distance(image: np.ndarray, others: np.ndarray) -> float:
    """To the nearest of the others. Under 1 if they look alike."""
    errors = others - image
    shifts = np.median(errors, axis=1, keepdims=True).clip(
        -_MOST_BRIGHTNESS_SHIFT, _MOST_BRIGHTNESS_SHIFT
    )
    usual = np.quantile(abs(errors - shifts), 1 - _LOGO_SHARE, axis=1)
    return float(usual.min() / (_NOISE + _CONTRAST * image.std()))
