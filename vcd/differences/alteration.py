"""Where an airing's picture is not the advert's, the channel's own graphics aside."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from vcd.differences.calibration import exact_framing
from vcd.differences.framing import Framing, cut_out, pixels_in
from vcd.differences.graphics import ChannelGraphics, padded
from vcd.differences.pairs import STEP, paired_steps
from vcd.differences.regions import GRID, frame_difference
from vcd.match import Box, Match
from vcd.media.exact import ExactFrames
from vcd.media.picture import Size, scaled_size
from vcd.media.video import Video
from vcd.results.airings.log import Alteration
from vcd.spans import Span, duration

_MOST_PIXELS = 640 * 360
_MOST_SAMPLES = 120
_SURROUNDING_FRAMES = 8
#: How far a region must stand out if it does so in two samples in a row, in three, or in four.
_LEAST_EXCESS = {2: 8.0, 3: 3.0, 4: 2.0}
_OTHER_FOOTAGE = 100.0


class _Samples(NamedTuple):
    """Stacks of paired frames: the query's, and the video's."""

    spans: list[Span]
    greys: np.ndarray
    colours: np.ndarray


def alteration(query: Video, video: Video, match: Match) -> Alteration | None:
    """The plainest one along an upright match."""
    sides = ExactFrames(query), ExactFrames(video)
    framing = exact_framing(*sides, match)
    size = min(pixels_in(framing.query, sides[0].size), pixels_in(framing.video, sides[1].size))
    size = min(size, scaled_size(*size, _MOST_PIXELS))
    samples = _samples(sides, match, framing, size)
    if len(samples.spans) < min(_LEAST_EXCESS):
        return None
    reach = max(30.0, 2.5 * query.probe.seconds)  # so that the same advert again is not half of it
    around = (
        (match.video_start - reach, match.video_start),
        (match.video_end, match.video_end + reach),
    )
    graphics = ChannelGraphics([_surroundings(video, span, framing.video, size) for span in around])
    found = []
    excess = _excess(samples, graphics.mask(*samples.greys))
    for steps, cells, amount in _lasting(excess):
        corners = np.divide([[c.start for c in cells], [c.stop for c in cells]], GRID[::-1])
        first, beyond = (corners * size[::-1]).round().astype(int).tolist()
        area = padded((slice(first[0], beyond[0]), slice(first[1], beyond[1])), size[::-1])
        if not graphics.explain(samples.greys[0, steps], samples.greys[1, steps], area):
            start, end = np.reshape(framing.query, (2, 2))
            box = Box(*(start + corners[:, ::-1] * (end - start)).ravel().round(3).tolist())
            spans = samples.spans[steps]
            found.append(Alteration((spans[0][0], spans[-1][1]), box, amount))
    return max(found, key=lambda each: each.amount, default=None)


def _samples(
    sides: tuple[ExactFrames, ExactFrames], match: Match, framing: Framing, size: Size
) -> _Samples:
    stride = max(2, int(duration(match.spans[0]) / STEP / _MOST_SAMPLES))
    half = max(size[0] // 2, 1), max(size[1] // 2, 1)
    spans, greys, colours = [], [], []
    for step in islice(paired_steps(*sides, match, framing), 0, None, stride):
        pair = list(zip(sides, step.pairs[0], framing, strict=True))
        if not any(side.is_damaged_at(picture.time) for side, picture, _ in pair):
            start = step.spans[0][0]
            spans.append((start, min(start + stride * STEP, match.query_end)))
            greys.append([cut_out(side.grey(picture), box, size) for side, picture, box in pair])
            colours.append(
                [cut_out(side.colour(picture), box, half) for side, picture, box in pair]
            )
    return _Samples(spans, *(np.array(list(zip(*each, strict=True))) for each in (greys, colours)))


def _surroundings(video: Video, span: Span, box: Box, size: Size) -> list[np.ndarray]:
    start, end = max(span[0], 0.0), min(span[1], video.probe.seconds)
    gap = max((end - start) / _SURROUNDING_FRAMES, 0.5)
    pixels = min(round(size[0] * size[1] / box.area), video.probe.width * video.probe.height)
    return [
        cut_out(image, box, size) for _, image in video.sample(start, end, gap=gap, pixels=pixels)
    ]


def _excess(samples: _Samples, hidden: np.ndarray) -> np.ndarray:
    """By sample and cell, in units of what compression explains."""

    def without(pair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mask = cv2.resize(
            hidden.astype(np.uint8), pair[0].shape[1::-1], None, 0, 0, cv2.INTER_NEAREST
        )
        return pair[0], cv2.copyTo(pair[0], mask, pair[1].copy())

    found = []
    for number in range(len(samples.spans)):
        seen = frame_difference(
            without(samples.greys[:, number]), without(samples.colours[:, number])
        )
        found.append(seen.excess + _OTHER_FOOTAGE * seen.is_unlike)
    covered = cv2.resize(hidden.astype(np.float32), GRID, interpolation=cv2.INTER_AREA) > 0
    return np.where(covered, 0, found)


def _lasting(excess: np.ndarray) -> Iterator[tuple[slice, tuple[slice, slice], float]]:
    """The samples and cells of each region that differs for a while, and by how much."""
    lasts = np.zeros(excess.shape, bool)
    for count, least in _LEAST_EXCESS.items():
        lasts |= ndimage.binary_opening(excess > least, np.ones((count, 1, 1)))
    labels, _ = ndimage.label(
        ndimage.binary_dilation(lasts, np.ones((1, 3, 3))), np.ones((3, 3, 3))
    )
    for number, (steps, rows, columns) in enumerate(ndimage.find_objects(labels * lasts), 1):
        yield steps, (rows, columns), float(excess[(labels == number) & lasts].sum())
