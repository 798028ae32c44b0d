"""A channel's own logo, ticker and clock: what lies over the programme as well as the advert."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

Area = tuple[slice, slice]

_FEWEST_FRAMES = 4
_VISIBLE = 10  # grey levels
_SHARES_OF_THE_TIME = (0.6, 0.25)
_LETTER_GAP, _MARGIN = 0.015, 0.008  # of the picture's width
_LIKE_PATTERN, _LIKE_CONTRAST, _LIKE_ROWS = 0.45, 0.55, 0.85  # correlations
_LARGEST, _BLANK_BAND = 0.35, 0.2  # of the picture, and of its height
_FAINTEST = 0.1  # the boldness of a logo over the programme, against that over the advert
_FAINT_ROW = 0.05  # of the row that agrees most


class _Programme(NamedTuple):
    frames: np.ndarray
    lasting_edges: np.ndarray
    lasting_contrast: np.ndarray  # the edges of outlined text change sign with what lies behind
    busyness: np.ndarray  # text that scrolls has no edges that last, and only keeps to its rows

    @classmethod
    def of(cls, frames: Sequence[np.ndarray]) -> _Programme:
        gradients = _gradients(frames)
        contrast = abs(gradients).mean(axis=1)
        lasting = np.sort(contrast, axis=0)[len(frames) // 4]
        return cls(np.array(frames), _lasting_edges(gradients), lasting, contrast.mean(axis=0))


class ChannelGraphics:
    def __init__(self, surroundings: Sequence[Sequence[np.ndarray]]) -> None:
        """Grey frames from before the airing, and from after it."""
        self._sides = [_Programme.of(side) for side in surroundings if len(side) >= _FEWEST_FRAMES]
        self.are_unknown = not self._sides

    def mask(self, query: np.ndarray, video: np.ndarray) -> np.ndarray:
        """Where they lie, from stacks of paired frames."""
        mask = np.zeros(query.shape[1:], bool)
        for area in _differing_areas(query, video):
            if own := self.within(query, video, area):
                mask[own] = True
        return mask

    def within(self, query: np.ndarray, video: np.ndarray, area: Area) -> Area | None:
        """The part of the area that they take up, if they are what differs there."""
        ours, theirs = (_gradients(frames[:, *area]) for frames in (query, video))
        if theirs[0, 0].size > _LARGEST * video[0].size:
            return None
        shown, is_band = theirs.mean(axis=0), 2 * theirs.shape[-1] > video.shape[-1]
        for frames, pattern, contrast, busy in self._sides:
            if is_band and _is_other_band(*(each[:, *area] for each in (query, video, frames))):
                continue
            edges = _along_rows(pattern[:, *area], is_band)
            # The second is for a logo through which the picture shows.
            for each in shown, shown - ours.mean(axis=0):
                own = _along_rows(each, is_band)
                shared = (own * edges).sum(axis=(0, 2))
                is_bold = shared.sum() > _FAINTEST * (own * own).sum()
                if is_bold and _cosine(own, edges) > _LIKE_PATTERN:
                    return _rows_of(area, shared > _FAINT_ROW * shared.max(), video.shape)
            if (
                not is_band
                and _has_like_contrast(abs(theirs).mean(axis=(0, 1)), contrast[area])
                and _has_like_shades(*(each[:, *area] for each in (query, video, frames)))
            ):
                return area
            rows = abs(theirs).mean(axis=(0, 1, 3)), busy[area].mean(axis=1)
            if is_band and _cosine(*(each - each.mean() for each in rows)) > _LIKE_ROWS:
                return _rows_of(area, rows[1] > rows[1].mean(), video.shape)
        return None


def _has_like_contrast(shown: np.ndarray, usual: np.ndarray) -> bool:
    shown, usual = shown - shown.mean(), usual - usual.mean()
    return usual.std() > shown.std() / 2 and _cosine(shown, usual) > _LIKE_CONTRAST


def _has_like_shades(*stacks: np.ndarray) -> bool:
    """Where the video is not like the query, it is much more like the programme."""
    ours, shown, usual = (np.median(each, axis=0) for each in stacks)
    weights = (shown - ours) ** 2
    return (weights * abs(shown - usual)).sum() < (weights * abs(shown - ours)).sum() / 2


def _is_other_band(query: np.ndarray, video: np.ndarray, programme: np.ndarray) -> bool:
    """It has another shade than the programme's; or it is the advert's own, and stands still."""
    ours, shown, usual = (np.median(each, axis=2) for each in (query, video, programme))
    shade, usual_shade = np.median(shown, axis=0), np.median(usual, axis=0)
    spread = 3 * np.median(abs(usual - usual_shade), axis=0)
    if np.median(abs(shade - usual_shade) - spread) > 2 * _VISIBLE:
        return True
    strokes = _gradients(video)[:, 0]
    stands_still = 2 * (_lasting_edges(strokes) ** 2).sum() > (strokes**2).mean(axis=0).sum()
    return bool(stands_still and np.median(abs(ours - shown)) < _VISIBLE)


def _along_rows(gradients: np.ndarray, is_band: bool) -> np.ndarray:
    """A ticker's text may be anywhere along its band."""
    return gradients.mean(axis=-1, keepdims=True) if is_band else gradients


def _rows_of(area: Area, is_drawn: np.ndarray, shape: tuple[int, ...]) -> Area:
    """From the first drawn row to the last. A band may run on, blank, to the picture's edge."""
    height, drawn = shape[-2], area[0].start + np.flatnonzero(is_drawn)
    rows, _ = padded((slice(drawn[0], drawn[-1] + 1), area[1]), shape)
    top = area[0].start if rows.start < _BLANK_BAND * height else rows.start
    bottom = area[0].stop if rows.stop > (1 - _BLANK_BAND) * height else rows.stop
    return slice(top, bottom), area[1]


def padded(area: Area, shape: tuple[int, ...]) -> Area:
    margin = max(round(_MARGIN * shape[-1]), 2)
    rows, columns = (slice(max(each.start - margin, 0), each.stop + margin) for each in area)
    return rows, columns


def _differing_areas(query: np.ndarray, video: np.ndarray) -> Iterator[Area]:
    share = np.zeros(query.shape[1:], np.float32)
    for own, other in zip(query, video, strict=True):
        error = cv2.GaussianBlur(other.astype(np.float32) - own, (3, 3), 0)
        share += (abs(error - np.median(error[::7, ::7])) > _VISIBLE) / np.float32(len(query))
    gap = round(_LETTER_GAP * share.shape[1]) | 1
    for least in _SHARES_OF_THE_TIME:
        often = (share >= least).astype(np.uint8)
        joined = cv2.morphologyEx(often, cv2.MORPH_CLOSE, np.ones((3, 2 * gap + 1), np.uint8))
        for left, top, width, height, size in cv2.connectedComponentsWithStats(joined)[2][1:]:
            if 2 * width > share.shape[1]:  # a caption that touches a ticker is no part of it
                filled = joined[top : top + height].sum(axis=1)
                rows = np.flatnonzero(2 * filled >= filled.max())
                top, height = top + rows[0], rows[-1] - rows[0] + 1
            if size >= gap * gap / 2:
                yield padded((slice(top, top + height), slice(left, left + width)), share.shape)


def _gradients(frames: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """By frame, direction, row and column."""
    return np.array(
        [cv2.spatialGradient(np.ascontiguousarray(frame)) for frame in frames], np.float32
    )


def _lasting_edges(gradients: np.ndarray) -> np.ndarray:
    """The median, where three frames in four agree on its sign."""
    ordered, quarter = np.sort(gradients, axis=0), len(gradients) // 4
    return ordered[len(ordered) // 2] * (ordered[quarter] * ordered[-1 - quarter] > 0)


def _cosine(a: np.ndarray, b: np.ndarray) -> float:
    return float((a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum() + 1e-6))
