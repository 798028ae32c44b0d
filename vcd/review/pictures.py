"""Aligned frames of a match, side by side: three stills and a short preview."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vcd.match import Box, box_of
from vcd.media.encoding import write_video
from vcd.media.errors import VideoError
from vcd.media.video import Video
from vcd.review.sides import times_at

MOMENTS = (0.1, 0.5, 0.9)  # of the stills, as shares of the match
FILES = (*(f"{number}.jpg" for number in range(len(MOMENTS))), "preview.mp4")
_WIDTH, _HEIGHT = 576, 324  # of each side
_PREVIEW_SECONDS, _PREVIEW_FPS, _PREVIEW_SIZE = 3, 12, (768, 216)
_BACKDROP, _OUTLINE = (20, 16, 13), (60, 200, 255)  # BGR


def draw_match(row: Mapping[str, Any], videos: Mapping[str, Video], folder: Path) -> None:
    """Write `FILES`. The preview appears last, so it stands for all of them."""

    def pairs(shares: Sequence[float]) -> Iterator[np.ndarray]:
        left: Iterator[np.ndarray]
        if row.get("backwards"):  # the query can only be decoded forwards
            from_end = [1 - share for share in reversed(shares)]
            left = reversed(list(_half(videos["query"], row, "query", from_end)))
        else:
            left = _half(videos["query"], row, "query", shares)
        right = _half(videos["video"], row, "video", shares)
        return map(np.hstack, zip(left, right, strict=True))

    for name, moment in zip(FILES, MOMENTS, strict=False):
        _, jpeg = cv2.imencode(".jpg", next(pairs([moment])), [cv2.IMWRITE_JPEG_QUALITY, 80])
        (folder / name).write_bytes(jpeg.tobytes())
    seconds = row["video_end"] - row["video_start"]
    shown = min(seconds, _PREVIEW_SECONDS)
    times = (seconds - shown) / 2 + np.arange(0, shown, 1 / _PREVIEW_FPS)
    frames = (
        cv2.cvtColor(
            cv2.resize(pair, _PREVIEW_SIZE, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2RGB
        )
        for pair in pairs((times / seconds).tolist())
    )
    write_video(folder / "unfinished.mp4", frames, _PREVIEW_FPS).replace(folder / FILES[-1])


def _half(
    video: Video, row: Mapping[str, Any], side: str, shares: Sequence[float]
) -> Iterator[np.ndarray]:
    """One side's picture at each of the rising shares of the match."""
    times = times_at(video, row, side, shares)
    # The last picture stays on screen while the sound goes on.
    first = min(times[0], video.probe.seconds - 0.01)
    frames = video.frames(first, times[-1] + 0.1, pixels=_WIDTH * _HEIGHT, colour=True)
    shown, coming = next(frames, None), next(frames, None)
    if shown is None:
        raise VideoError(f"the {side} has no picture there")
    for time in times:
        while coming is not None and coming.time <= time:
            shown, coming = coming, next(frames, None)
        yield _framed(shown.image, box_of(row, side))


def _framed(image: np.ndarray, box: Box | None) -> np.ndarray:
    """The picture fitted into its half, and dimmed outside the outlined copy."""
    scale = min((_WIDTH - 4) / image.shape[1], _HEIGHT / image.shape[0])
    height, width = (max(1, round(scale * length)) for length in image.shape[:2])
    picture = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    if box:
        corners = np.clip(box, 0, 1) * (width, height, width, height)
        left, top, right, bottom = corners.round().astype(int).tolist()
        whole, picture = picture, cv2.convertScaleAbs(picture, alpha=0.6)
        picture[top:bottom, left:right] = whole[top:bottom, left:right]
        cv2.rectangle(picture, (left + 1, top + 1), (right - 2, bottom - 2), _OUTLINE, 2)
    half = np.full((_HEIGHT, _WIDTH, 3), _BACKDROP, np.uint8)
    x, y = (_WIDTH - width) // 2, (_HEIGHT - height) // 2
    half[y : y + height, x : x + width] = picture
    return half
