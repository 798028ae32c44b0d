"""From a decoded frame to a small upright picture, as a player would show it."""

import math
from functools import cache

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import ColorRange, VideoReformatter


def shown_size(stream: av.VideoStream, frame: av.VideoFrame) -> tuple[int, int]:
    shape = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1
    width, height = max(round(frame.width * shape), 1), frame.height
    return (height, width) if _orientation(frame)[0] else (width, height)


def scaled_size(width: int, height: int, pixels: int) -> tuple[int, int]:
    scale = math.sqrt(pixels / (width * height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _orientation(frame: av.VideoFrame) -> tuple[bool, bool, bool]:
    """Whether to transpose, then mirror left to right, then top to bottom."""
    matrix = frame.side_data.get(SideDataType.DISPLAYMATRIX)
    if matrix is None:
        return False, False, False
    a, b, _, c, d = np.frombuffer(matrix, np.int32, 5).tolist()
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)


@cache
def _levels() -> np.ndarray:
    return np.clip((np.arange(256) - 16) * 255 / 219 + 0.5, 0, 255).astype(np.uint8)


class Painter:
    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def paint(self, frame: av.VideoFrame, size: tuple[int, int], colour: bool) -> np.ndarray:
        transposed, mirrored, flipped = _orientation(frame)
        width, height = size[::-1] if transposed else size
        if not colour and frame.format.name in ("yuv420p", "yuv422p", "yuv444p"):
            plane = frame.planes[0]
            image = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[:, : frame.width]
            while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
                image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
            image = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
            if frame.color_range != ColorRange.JPEG:
                image = cv2.LUT(image, _levels())
        else:
            image = self._reformatter.reformat(
                frame, width, height, "bgr24" if colour else "gray", interpolation="AREA", threads=1
            ).to_ndarray()
        if transposed:
            image = image.swapaxes(0, 1)
        return np.ascontiguousarray(image[:: -1 if flipped else 1, :: -1 if mirrored else 1])
