"""Where and when the pictures of two matched videos differ."""

from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

import cv2
import numpy as np

from vcd.differences.calibration import exact_framing
from vcd.differences.framing import Framing, cut_out, pixels_in
from vcd.differences.pairs import Frame, PairedStep, paired_steps
from vcd.differences.regions import FrameDifference, frame_difference
from vcd.match import Box, Match
from vcd.media.decoder import Picture
from vcd.media.exact import ExactFrames
from vcd.spans import Span

#: How far a region must stand out if it does so for one step, for two in a row, or for three.
#: Compression errs somewhere now and then, but seldom in one place for long.
_LEAST_EXCESS = (6.0, 2.4, 1.6)
_WANDERING = np.ones((3, 3), np.uint8)  # cells that a region may move by
_PALETTE = 3.0
_FLASH = 40  # grey levels
_AROUND = np.ones((5, 5), np.uint8)

Greys = tuple[np.ndarray, np.ndarray]
Kind = Literal["footage", "colour", "region", "flash"]


class Difference(NamedTuple):
    """`footage`: other pictures altogether. `flash`: a few frames, such as an unseen fault."""

    kind: Kind
    spans: tuple[Span, Span]  # in the query and in the video
    box: Box = Box()  # in the query's picture


class ComparedStep(NamedTuple):
    paired: PairedStep
    framing: Framing
    greys: Greys  # the whole of its two frames
    difference: Difference | None  # which may have begun some steps before


def compared_steps(query: ExactFrames, video: ExactFrames, match: Match) -> Iterator[ComparedStep]:
    """Every quarter of a second of an upright match, but where either video is damaged."""
    sides, framing = (query, video), exact_framing(query, video, match)
    size = min(pixels_in(framing.query, query.size), pixels_in(framing.video, video.size))
    half = max(size[0] // 2, 1), max(size[1] // 2, 1)
    # A palette's dither and missing colours err in one place for long.
    leniency = _PALETTE if any(side.video.streams.has_palette for side in sides) else 1.0

    def look(ours: Picture, theirs: Picture) -> tuple[Greys, FrameDifference]:
        greys = query.grey(ours), video.grey(theirs)
        colours = query.colour(ours), video.colour(theirs)
        seen = frame_difference(
            (cut_out(greys[0], framing.query, size), cut_out(greys[1], framing.video, size)),
            (cut_out(colours[0], framing.query, half), cut_out(colours[1], framing.video, half)),
        )
        return greys, seen._replace(excess=seen.excess / leniency, grading=seen.grading / leniency)

    recent: deque[tuple[PairedStep, FrameDifference]] = deque(maxlen=len(_LEAST_EXCESS))
    for step in paired_steps(query, video, match, framing):
        if any(map(_is_damaged, sides, step.spans, strict=True)):
            recent.clear()
            continue
        greys, seen = look(*step.pairs[0])
        # Thumbnails may have paired frames that differ in something small that moves.
        for pair in step.pairs[1:]:
            if seen.excess.max() > min(_LEAST_EXCESS) and not (again := look(*pair)[1]).is_unlike:
                seen = seen._replace(excess=np.minimum(seen.excess, again.excess))
        recent.appendleft((step, seen))
        difference = _lasting(recent, framing.query)
        # Beside a cut to other footage, or the end of the match, some frames are bound to differ.
        if len(recent) == 3 and not (difference or any(each.is_unlike for _, each in recent)):
            difference = _flash(sides, recent[1][0], framing.query)
        yield ComparedStep(step, framing, greys, difference)


def _is_damaged(frames: ExactFrames, span: Span) -> bool:
    return any(map(frames.is_damaged_at, np.linspace(*span, 16))) if frames.video.damage else False


def _lasting(recent: deque[tuple[PairedStep, FrameDifference]], box: Box) -> Difference | None:
    """`recent` has the latest step first."""
    last, seen = recent[0]
    if seen.is_unlike:
        return Difference("footage", last.spans)

    def since(first: PairedStep) -> tuple[Span, Span]:
        return (first.spans[0][0], last.spans[0][1]), (first.spans[1][0], last.spans[1][1])

    if sum(each.is_recoloured for _, each in recent) == len(_LEAST_EXCESS):
        return Difference("colour", since(recent[-1][0]))
    if seen.is_recoloured:  # which makes regions differ too
        return None
    excess, regions = seen.excess, None
    for (step, earlier), least in zip(recent, _LEAST_EXCESS, strict=False):
        excess = np.minimum(excess, cv2.dilate(earlier.excess, _WANDERING))
        if excess.max() > least:
            cells = excess > max(least, excess.max() / 4)
            regions = Difference("region", since(step), _around(cells, box))
    if not regions and sum(each.grading > 1 for _, each in recent) == len(_LEAST_EXCESS):
        return Difference("colour", since(recent[-1][0]))
    return regions


def _flash(sides: tuple[ExactFrames, ExactFrames], step: PairedStep, box: Box) -> Difference | None:
    """A frame that shows what no frame of the other video near it does. All are looked at."""
    changes = [np.median([frame.change for frame in frames]) for frames in step.nearby]
    for own, other in (0, 1), (1, 0):
        is_faster = sides[own].probe.frame_rate > 1.1 * sides[other].probe.frame_rate
        if is_faster or changes[own] > 2 * changes[other] + _FLASH / 4:
            continue  # it has frames that the other is bound to lack
        darkest, brightest = _range_of(step.nearby[other])
        for frame in step.frames[own]:
            beyond = cv2.max(
                cv2.subtract(frame.thumbnail, brightest), cv2.subtract(darkest, frame.thumbnail)
            )
            beyond[[0, -1]] = beyond[:, [0, -1]] = 0  # a bar may reach into the rim
            if beyond.max() > _FLASH:
                return Difference("flash", step.spans, _around(beyond > _FLASH, box))
    return None


def _range_of(frames: list[Frame]) -> tuple[np.ndarray, np.ndarray]:
    thumbnails = np.array([frame.thumbnail for frame in frames])
    return cv2.erode(thumbnails.min(axis=0), _AROUND), cv2.dilate(thumbnails.max(axis=0), _AROUND)


def _around(cells: np.ndarray, within: Box) -> Box:
    left, top, width, height = cv2.boundingRect(cells.astype(np.uint8))
    corners = np.divide([(left, top), (left + width, top + height)], cells.shape[::-1])
    start, end = np.reshape(within, (2, 2))
    return Box(*(start + corners * (end - start)).ravel().round(3).tolist())
