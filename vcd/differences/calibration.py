"""Finding which rectangle of one video's pictures the other shows, to a fraction of a pixel."""

from collections.abc import Iterator
from contextlib import suppress

import cv2
import numpy as np

from vcd.differences.framing import Framing, cut_out, pixels_in
from vcd.differences.pairs import STEP, paired_steps
from vcd.match import Box, Match
from vcd.media.exact import ExactFrames
from vcd.media.picture import Size

_MOMENTS = (0.0, 0.3, 0.5, 0.7, 0.9)  # as shares of the match
_REACH = 0.09  # seconds
_COARSE, _FINE = 160, 640  # pixels along the longer side
_LEAST_CORRELATION = 0.85
_SNAP = 0.6  # pixels; editors crop and pad by whole ones
_NEARLY_WHOLE = 0.015
_STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4


def rough_framing(match: Match) -> Framing:
    """A match's own boxes come from small pictures, and are a few pixels out."""
    return Framing(*(_rounded_to_whole(box) for box in (match.query_box, match.video_box)))


def exact_framing(query: ExactFrames, video: ExactFrames, match: Match) -> Framing:
    rough, fits = rough_framing(match), []
    for fit in _fits(query, video, match, rough):
        if _snapped(fit, query.size, video.size) == Framing(Box(), Box()):
            return Framing(Box(), Box())
        fits.append(fit)
    return _snapped(np.median(fits, axis=0), query.size, video.size) if fits else rough


def _rounded_to_whole(box: Box | None) -> Box:
    return box if box and abs(np.subtract(box, Box())).max() > _NEARLY_WHOLE else Box()


def _fits(
    query: ExactFrames, video: ExactFrames, match: Match, rough: Framing
) -> Iterator[np.ndarray]:
    """Where the corners of the query's picture lie in the video's, at each moment that tells."""
    for share in _MOMENTS:
        time = match.query_start + share * (match.query_end - match.query_start)
        moment = match.part(time, min(time + STEP, match.query_end))
        for step in paired_steps(query, video, moment, rough):
            own, alike = step.pairs[0]
            image, near = query.grey(own), alike.time
            others = (f.picture for f in step.nearby[1] if abs(f.picture.time - near) < _REACH)
            # In a pan, a neighbouring frame fits nearly as well, but shifted.
            partner = max(
                map(video.grey, others), key=lambda other: _fit(image, other, rough, _COARSE)[0]
            )
            correlation, corners = _fit(image, partner, rough, _FINE)
            if correlation > _LEAST_CORRELATION:
                yield corners


def _fit(
    image: np.ndarray, other: np.ndarray, rough: Framing, width: int
) -> tuple[float, np.ndarray]:
    sizes = pixels_in(rough.query, image.shape[::-1]), pixels_in(rough.video, other.shape[::-1])
    size = np.multiply(min(sizes), min(1, width / max(min(sizes)))).round().astype(int)
    own, theirs = (
        cut_out(*side, tuple(size.tolist())) for side in zip((image, other), rough, strict=True)
    )
    inside = np.zeros_like(own)
    inside[3:-3, 3:-3] = 1  # bars may reach over the rough boxes' edges
    correlation = 0.0
    warp: np.ndarray = np.eye(2, 3, dtype=np.float32)
    with suppress(cv2.error):  # for flat or unlike pictures
        correlation, warp = cv2.findTransformECC(
            own, theirs, warp, cv2.MOTION_AFFINE, _STOP, inside, 3
        )
    centre = (size - 1) / 2
    moved = (warp @ (*centre, 1) - centre) / size
    (own_start, own_end), (start, end) = np.reshape(rough, (2, 2, 2))
    from_middle = (np.reshape(Box(), (2, 2)) - own_start) / (own_end - own_start) - 0.5
    return correlation, start + (end - start) * (0.5 + moved + from_middle * warp.diagonal())


def _snapped(corners: np.ndarray, query_size: Size, video_size: Size) -> Framing:
    """Cut to what both show. Edges go to the rim or to a whole pixel, if they are that near."""
    start, end = corners
    in_video = corners.clip(0, 1)
    boxes = np.array([(in_video - start) / (end - start), in_video])
    sizes = np.array([[query_size], [video_size]])
    coarser_pixel = (np.diff(boxes, axis=1) / (np.diff(boxes, axis=1) * sizes).min(axis=0)).clip(0)
    whole, rim = (boxes * sizes).round() / sizes, boxes.round()
    boxes = np.where(abs(boxes - whole) * sizes < _SNAP, whole, boxes)
    boxes = np.where(abs(boxes - rim) < _SNAP * coarser_pixel, rim, boxes)
    return Framing(*(Box(*box.ravel().tolist()) for box in boxes))
