"""A channel's own logo, ticker and clock: what lies over the programme as well as the advert."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

Area = tuple[slice, slice]

_FEWEST_FRAMES = 4
_VISIBLE = 10  # grey levels
_SHARES_OF_THE_TIME = (0.6, 0.25)
_LETTER_GAP, _MARGIN = 0.015, 0.008  # of the picture's width
_LIKE_PATTERN, _LIKE_ROWS = 0.45, 0.85  # correlations
_LARGEST = 0.35  # of the picture


class ChannelGraphics:
    def __init__(self, surroundings: Sequence[Sequence[np.ndarray]]) -> None:
        """Grey frames from before the airing, and from after it."""
        sides = (_gradients(side) for side in surroundings if len(side) >= _FEWEST_FRAMES)
        # What stays put is in the median; text that scrolls only keeps to its rows.
        self._sides = [(np.median(side, axis=0), abs(side).mean(axis=(0, 1))) for side in sides]

    def mask(self, query: np.ndarray, video: np.ndarray) -> np.ndarray:
        """Where they lie, from stacks of paired frames."""
        mask = np.zeros(query.shape[1:], bool)
        for area in _differing_areas(query, video):
            if self.explain(query, video, area):
                mask[area] = True
        return mask

    def explain(self, query: np.ndarray, video: np.ndarray, area: Area) -> bool:
        ours, theirs = (_gradients(frames[:, *area]) for frames in (query, video))
        if theirs[0, 0].size > _LARGEST * video[0].size:
            return False
        shown, is_band = theirs.mean(axis=0), 2 * theirs.shape[-1] > video.shape[-1]
        for pattern, busy in self._sides:
            # The second is for a logo through which the picture shows.
            for own in shown, shown - ours.mean(axis=0):
                if _cosine(own[:, 1:-1, 1:-1], pattern[:, *area][:, 1:-1, 1:-1]) > _LIKE_PATTERN:
                    return True
            rows = abs(theirs).mean(axis=(0, 1, 3))[1:-1], busy[area].mean(axis=1)[1:-1]
            if is_band and _cosine(*(each - each.mean() for each in rows)) > _LIKE_ROWS:
                return True
        return False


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


def _cosine(a: np.ndarray, b: np.ndarray) -> float:
    return float((a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum() + 1e-6))
