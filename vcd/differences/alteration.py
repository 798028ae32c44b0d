"""Where an airing's picture is not the advert's, the channel's own graphics aside."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from vcd.differences.calibration import rough_framing
from vcd.differences.framing import Framing, cut_out, pixels_in
from vcd.differences.graphics import ChannelGraphics, padded
from vcd.differences.regions import GRID, frame_difference
from vcd.match import Box, Match
from vcd.media.decoder import Picture
from vcd.media.exact import ExactFrames
from vcd.media.picture import Size, scaled_size
from vcd.media.video import Video
from vcd.results.airings.log import Alteration
from vcd.spans import Span, duration

_MOST_PIXELS = 640 * 360
_STEP, _REACH = 0.5, 0.14  # seconds between samples, and from the line
_MOST_SAMPLES = 120
_THUMBNAIL, _MOST_ERROR = (128, 72), 16  # the second in grey levels
_SURROUNDING_FRAMES = _FITTED_FRAMES = 8
_FEWEST_CORNERS, _UNSEEN_SHIFT = 20, 0.15  # the second in pixels
#: How far a region must stand out if it does so in two samples in a row, in three, or in four.
_LEAST_EXCESS = {2: 8.0, 3: 3.0, 4: 2.0}
_OTHER_FOOTAGE = 100.0
_BOLD = 30  # levels; a mistaken colour matrix moves none so far
_LEAST_SURROUNDINGS = 10.0  # seconds; less may be one end card


class _Samples(NamedTuple):
    """Stacks of paired frames: the query's, and the video's."""

    spans: list[Span]
    greys: np.ndarray
    colours: np.ndarray


def alteration(query: Video, video: Video, match: Match) -> Alteration | None:
    """The plainest one along an upright match."""
    sides = ExactFrames(query), ExactFrames(video)
    framing = rough_framing(match)
    size = min(pixels_in(framing.query, sides[0].size), pixels_in(framing.video, sides[1].size))
    size = min(size, scaled_size(*size, _MOST_PIXELS))
    samples = _samples(sides, match, framing, size)
    if len(samples.spans) < min(_LEAST_EXCESS):
        return None
    # So that the same advert again is not most of it.
    reach = max(30.0, 2.5 * query.probe.seconds)
    graphics = ChannelGraphics(_surroundings(video, match.spans[1], reach, framing.video, size))
    found, unshown = [], _register(samples)
    excess = _excess(samples, graphics.mask(*samples.greys) | unshown)
    for steps, cells, amount in _lasting(excess):
        corners = np.divide([[c.start for c in cells], [c.stop for c in cells]], GRID[::-1])
        first, beyond = (corners * size[::-1]).round().astype(int).tolist()
        area = padded((slice(first[0], beyond[0]), slice(first[1], beyond[1])), size[::-1])
        if not graphics.within(samples.greys[0, steps], samples.greys[1, steps], area):
            start, end = np.reshape(framing.query, (2, 2))
            box = Box(*(start + corners[:, ::-1] * (end - start)).ravel().round(3).tolist())
            spans = samples.spans[steps]
            doubt = graphics.are_unknown and len(spans) >= len(samples.spans) / 2
            found.append(Alteration((spans[0][0], spans[-1][1]), box, amount, doubt))
    return max(found, key=lambda each: (not each.may_be_graphics, each.amount), default=None)


def _samples(
    sides: tuple[ExactFrames, ExactFrames], match: Match, framing: Framing, size: Size
) -> _Samples:
    seconds = duration(match.spans[0])
    edges = np.linspace(*match.spans[0], min(max(round(seconds / _STEP), 1), _MOST_SAMPLES) + 1)
    spans, greys, colours = [], [], []
    for span in pairwise(edges.tolist()):
        if pictures := _paired(sides, match, framing, sum(span) / 2):
            pair = list(zip(sides, pictures, framing, strict=True))
            spans.append(span)
            greys.append([cut_out(side.grey(picture), box, size) for side, picture, box in pair])
            colours.append(
                [
                    _paled(side.colour(p), box, g)
                    for (side, p, box), g in zip(pair, greys[-1], strict=True)
                ]
            )
    return _Samples(spans, *(np.array(list(zip(*each, strict=True))) for each in (greys, colours)))


def _paired(
    sides: tuple[ExactFrames, ExactFrames], match: Match, framing: Framing, time: float
) -> tuple[Picture, Picture] | None:
    """The query's picture at this time, and the video's that is most like it near the line."""
    query, video = sides
    if not (own := next(query.video.pictures(time, time + _REACH), None)):
        return None
    due = match.video_time(own.time)
    others = list(video.video.pictures(due - _REACH, due + _REACH))
    if not others or query.is_damaged_at(time) or video.is_damaged_at(due):
        return None
    wanted = cut_out(query.thumbnail(own), framing.query, _THUMBNAIL)

    def distance(other: Picture) -> float:
        apart = cv2.absdiff(wanted, cut_out(video.thumbnail(other), framing.video, _THUMBNAIL))
        # Capped, so that a ticker weighs the same in every frame.
        return float(np.minimum(apart, _MOST_ERROR).mean())

    return own, min(others, key=distance)


def _paled(colour: np.ndarray, box: Box, grey: np.ndarray) -> np.ndarray:
    """A broadcast often mistakes the colour matrix, which shifts vivid colours."""
    size = max(grey.shape[1] // 2, 1), max(grey.shape[0] // 2, 1)
    planes = cv2.cvtColor(cut_out(colour, box, size), cv2.COLOR_BGR2YUV)
    planes[..., 0] = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    planes[..., 1:] = planes[..., 1:] // 4 + 96
    return cv2.cvtColor(planes, cv2.COLOR_YUV2BGR)


def _register(samples: _Samples) -> np.ndarray:
    """Moves the query's frames onto the video's, and returns the rim that they leave bare.

    It goes by corners, as the channel's graphics would pull a fit of all the pixels aside.
    """
    height, width = samples.greys.shape[2:]
    pairs = []
    for own, other in samples.greys.swapaxes(0, 1)[:: len(samples.spans) // _FITTED_FRAMES + 1]:
        if (corners := cv2.goodFeaturesToTrack(own, 100, 0.02, width / 40)) is not None:
            moved, is_found, _ = cv2.calcOpticalFlowPyrLK(own, other, corners, corners.copy())
            pairs += np.hstack([corners, moved])[is_found.ravel() > 0].tolist()
    bare = np.zeros((height, width), np.uint8)
    if len(pairs) < _FEWEST_CORNERS:
        return bare > 0
    ours, theirs = np.array(pairs, np.float32).swapaxes(0, 1).copy()
    warp, _ = cv2.estimateAffine2D(ours, theirs, method=cv2.LMEDS)
    if warp is None or abs((warp - np.eye(2, 3)) * (width, height, 1)).max() < _UNSEEN_SHIFT:
        return bare > 0
    for frames, scale in (samples.greys[0], 1.0), (samples.colours[0], 0.5):
        for frame in frames:
            size, flags = frame.shape[1::-1], (cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
            frame[:] = cv2.warpAffine(frame, warp * (1, 1, scale), size, None, *flags)
    return cv2.warpAffine(bare + 255, warp, (width, height)) < 128


def _surroundings(
    video: Video, airing: Span, reach: float, box: Box, size: Size
) -> list[list[np.ndarray]]:
    """Frames from before the airing and from after it; or from both together, if each is short."""
    pixels = min(round(size[0] * size[1] / box.area), video.probe.width * video.probe.height)

    def frames(span: Span) -> list[np.ndarray]:
        gap = max(duration(span) / _SURROUNDING_FRAMES, 0.5)
        return [cut_out(f.image, box, size) for f in video.sample(*span, gap=gap, pixels=pixels)]

    before = max(airing[0] - reach, 0.0), airing[0]
    after = airing[1], min(airing[1] + reach, video.probe.seconds)
    sides = [frames(span) for span in (before, after) if duration(span) >= _LEAST_SURROUNDINGS]
    if sides or min(duration(before), duration(after)) < 1:
        return sides
    return [frames(before) + frames(after)]


def _excess(samples: _Samples, hidden: np.ndarray) -> np.ndarray:
    """By sample and cell, in units of what compression explains."""

    def without(pair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mask = cv2.resize(
            hidden.astype(np.uint8), pair[0].shape[1::-1], None, 0, 0, cv2.INTER_NEAREST
        )
        return pair[0], cv2.copyTo(pair[0], mask, pair[1].copy())

    found = []
    for number in range(len(samples.spans)):
        greys, colours = without(samples.greys[:, number]), without(samples.colours[:, number])
        bold = _cells_above(cv2.absdiff(*greys), _BOLD)
        bold |= _cells_above(cv2.absdiff(*colours).max(axis=2), _BOLD)
        # Where nothing is bold, as in most frames, the finer comparison is saved.
        seen = frame_difference(greys, colours) if bold.any() else None
        found.append(bold * (seen.excess + _OTHER_FOOTAGE * seen.is_unlike if seen else 0.0))
    covered = cv2.resize(hidden.astype(np.float32), GRID, interpolation=cv2.INTER_AREA) > 0
    return np.where(covered, 0, found)


def _cells_above(error: np.ndarray, least: int) -> np.ndarray:
    """With their neighbours."""
    above = (cv2.blur(error, (2, 2)) > least).astype(np.float32)
    cells = cv2.resize(above, GRID, interpolation=cv2.INTER_AREA)
    return cv2.dilate(cells, np.ones((3, 3), np.uint8)) > 0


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
