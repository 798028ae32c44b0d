"""Pairing the frames of two videos along a match, each decoded once."""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from vcd.differences.framing import Framing, cut_out, pixels_in
from vcd.match import Box, Match
from vcd.media.decoder import Picture
from vcd.media.exact import ExactFrames
from vcd.media.picture import Size, scaled_size
from vcd.spans import Span

STEP = 0.25  # seconds
_REACH = 0.3  # seconds from the line at which partners are looked for
_MOST_DRIFT = 1.0  # seconds by which the line may be corrected
_LAG_STEP = 0.01
_MEMORY = 0.8  # the weight that a step's evidence on the lag keeps in the next
_OFF_LINE_COST = 5.0  # for a second, against the logarithm of two frames' distance
_PAIRS = 3
_THUMBNAIL_PIXELS = 5000


class Frame(NamedTuple):
    picture: Picture
    thumbnail: np.ndarray  # of the shared part
    change: float  # in grey levels since the frame before, where that is greatest


class PairedStep(NamedTuple):
    """A short stretch of the query, with the video's frames around it."""

    spans: tuple[Span, Span]  # in the query and in the video
    pairs: list[tuple[Picture, Picture]]  # the few that are most alike, best first
    frames: tuple[list[Frame], list[Frame]]  # those of each that begin in its span
    nearby: tuple[list[Frame], list[Frame]]  # and those on screen within reach of it


class _Window:
    """The frames around a time that only moves on."""

    def __init__(self, frames: ExactFrames, box: Box, span: Span, size: Size) -> None:
        pictures = frames.video.pictures(span[0] - _REACH, span[1] + _REACH + _MOST_DRIFT)
        self._coming = _with_changes((p, cut_out(frames.thumbnail(p), box, size)) for p in pictures)
        self._frames: deque[Frame] = deque()

    def around(self, start: float, end: float, reach: float) -> list[Frame]:
        frames = self._frames
        while (not frames or frames[-1].picture.until < end + reach) and (
            frame := next(self._coming, None)
        ):
            frames.append(frame)
        while len(frames) > 1 and frames[0].picture.until <= start - reach:
            frames.popleft()
        return [f for f in frames if f.picture.until > start - reach]


def _with_changes(thumbnails: Iterator[tuple[Picture, np.ndarray]]) -> Iterator[Frame]:
    last = None
    for picture, image in thumbnails:
        yield Frame(picture, image, 0.0 if last is None else cv2.norm(image, last, cv2.NORM_INF))
        last = image


def paired_steps(
    query: ExactFrames, video: ExactFrames, match: Match, framing: Framing
) -> Iterator[PairedStep]:
    """Steps in which either video has no picture are left out."""
    size = scaled_size(*pixels_in(framing.query, query.size), _THUMBNAIL_PIXELS)
    own = _Window(query, framing.query, match.spans[0], size)
    other = _Window(video, framing.video, match.spans[1], size)
    count = max(round((match.query_end - match.query_start) / STEP), 1)
    lags = np.arange(-_MOST_DRIFT, _MOST_DRIFT + _LAG_STEP / 2, _LAG_STEP)
    costs, lag = np.zeros(len(lags)), 0.0
    for start, end in pairwise(np.linspace(*match.spans[0], count + 1).tolist()):
        ours = own.around(start, end, _REACH / 3)
        theirs = other.around(match.video_time(start) + lag, match.video_time(end) + lag, _REACH)
        shown = [f for f in ours if f.picture.time < end and f.picture.until > start + 1e-3]
        if not (shown and theirs):
            continue
        distances = _distances(shown, theirs)
        on_line = np.array([match.video_time(frame.picture.time) for frame in shown])
        times = np.array([frame.picture.time for frame in theirs])
        # Frames that look the same, as at rest, are told apart by the lag that has held so far.
        tried = lags.clip(lag - _REACH, lag + _REACH)
        nearest = np.searchsorted((times[1:] + times[:-1]) / 2, on_line[:, None] + tried)
        costs = _MEMORY * costs + np.log(np.take_along_axis(distances, nearest, 1)).mean(axis=0)
        lag = float(tried[np.argmin(costs + 0.1 * abs(lags - lag))])
        off_line = abs(times - on_line[:, None] - lag)
        order = np.argsort(np.log(distances) + _OFF_LINE_COST * off_line, axis=None)
        best = zip(*np.unravel_index(order[:_PAIRS], distances.shape), strict=True)
        span = match.video_time(start) + lag, match.video_time(end) + lag
        yield PairedStep(
            ((start, end), span),
            [(shown[a].picture, theirs[b].picture) for a, b in best],
            (_beginning_in(ours, (start, end)), _beginning_in(theirs, span)),
            (ours, theirs),
        )


def _distances(ours: list[Frame], theirs: list[Frame]) -> np.ndarray:
    """Variances of the differences, so that brightness counts for nothing."""
    a, b = (
        np.array([frame.thumbnail.ravel() for frame in side], np.float32) for side in (ours, theirs)
    )
    a, b = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    squares = [[cv2.norm(one, other, cv2.NORM_L2SQR) for other in b] for one in a]
    return np.array(squares) / a.shape[1] + 0.05


def _beginning_in(frames: list[Frame], span: Span) -> list[Frame]:
    return [frame for frame in frames if span[0] <= frame.picture.time < span[1]]
