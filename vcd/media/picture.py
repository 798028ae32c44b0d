"""From a decoded frame to a small upright picture, as a player would show it."""

import math
from functools import cache

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter

from vcd.media.probe import Orientation

Size = tuple[int, int]  # width, height

HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # PQ and HLG

_SAME_SHAPE = 0.04  # shapes that differ by less are stretched to fit, and others get bars
_KNOWN_MATRICES = (0, 1, 2, 4, 5, 6, 7, 9)  # of ITU-T H.273; swscale refuses the rest
_WHITE_NITS = 203  # HDR's reference white (ITU-R BT.2408)
_KNEE = 0.7  # of white; anything brighter is squeezed into what is left


def orientation_of(frame: av.VideoFrame) -> Orientation:
    matrix = frame.side_data.get(SideDataType.DISPLAYMATRIX)
    if matrix is None:
        return Orientation(False, False, False)
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32, 5).tolist()
    return Orientation(True, c < 0, b < 0) if abs(b) > abs(a) else Orientation(False, a < 0, d < 0)


def shown_size(frame: av.VideoFrame, pixel_shape: float, orientation: Orientation) -> Size:
    width, height = max(round(frame.width * pixel_shape), 1), frame.height
    return (height, width) if orientation.transposed else (width, height)


def scaled_size(width: int, height: int, pixels: int) -> Size:
    scale = math.sqrt(pixels / (width * height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def cropped(image: np.ndarray, box: tuple[float, float, float, float]) -> np.ndarray:
    """The box is left, top, right and bottom, in fractions of the picture."""
    height, width = image.shape[:2]
    left, top, right, bottom = box
    first, second = int(top * height), int(left * width)
    return image[
        first : max(round(bottom * height), first + 1),
        second : max(round(right * width), second + 1),
    ]


def quick_pixels(width: int, height: int, about: int) -> int:
    """A number of pixels near `about`: one that halving gives, if any, since that is quickest."""
    while width * height > 1.6 * about and width % 2 == height % 2 == 0:
        width, height = width // 2, height // 2
    return width * height if 0.8 * about <= width * height <= 1.6 * about else about


class Painter:
    """Keeps its scaler from frame to frame, because setting one up costs more than using it."""

    def __init__(self, orientation: Orientation, blends_fields: bool = True) -> None:
        self._orientation, self._blends_fields = orientation, blends_fields
        self._scaler = VideoReformatter()

    def paint(
        self, frame: av.VideoFrame, pixel_shape: float, size: Size, colour: bool
    ) -> np.ndarray:
        transposed, mirrored, upside_down = self._orientation
        width, height = size[::-1] if transposed else size
        widening = frame.width * pixel_shape / frame.height / (width / height)
        if abs(widening - 1) < _SAME_SHAPE + 1 / min(size):
            image = self._scale(frame, width, height, colour)
        else:  # the picture has changed its shape in mid-stream
            side = int(width * (1 - min(widening, 1))) // 2
            top = int(height * (1 - min(1 / widening, 1))) // 2
            image = self._scale(frame, width - 2 * side, height - 2 * top, colour)
            image = cv2.copyMakeBorder(image, top, top, side, side, cv2.BORDER_CONSTANT)
        if transposed:
            image = image.swapaxes(0, 1)
        return image[:: -1 if upside_down else 1, :: -1 if mirrored else 1].copy()

    def _scale(self, frame: av.VideoFrame, width: int, height: int, colour: bool) -> np.ndarray:
        image = None if colour else _halved(frame, width, height)
        if image is None:
            image = self._resampled(frame, width, height, colour)
        if frame.color_trc in HDR_TRANSFERS:
            image = cv2.LUT(image, _tone_curve(frame.color_trc))
        return image

    def _resampled(self, frame: av.VideoFrame, width: int, height: int, colour: bool) -> np.ndarray:
        # swscale keeps the two fields apart, so ask for both and blend them.
        fields = 2 if frame.interlaced_frame and self._blends_fields else 1
        matrix = None if frame.colorspace in _KNOWN_MATRICES else Colorspace.ITU709
        image: np.ndarray = self._scaler.reformat(
            frame,
            width,
            height * fields,
            "bgr24" if colour else "gray",
            src_colorspace=matrix,
            dst_colorspace=matrix,
            interpolation=Interpolation.AREA,
            threads=1,
        ).to_ndarray()
        return cv2.addWeighted(image[::2], 0.5, image[1::2], 0.5, 0) if fields == 2 else image


def _halved(frame: av.VideoFrame, width: int, height: int) -> np.ndarray | None:
    """The grey picture, if it is of the commonest kind and halving brings it to this size."""
    ratio = frame.width // width
    if ratio not in (2, 4, 8, 16) or (frame.width, frame.height) != (ratio * width, ratio * height):
        return None
    luma = frame.planes[0]
    if frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG or luma.line_size < 0:
        return None
    rows = np.frombuffer(memoryview(luma), np.uint8).reshape(frame.height, -1)
    image: np.ndarray = rows[:, : frame.width]
    while image.shape[1] > width:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.addWeighted(image, 255 / 219, image, 0, -16 * 255 / 219)  # to the full range


@cache
def _tone_curve(transfer: int) -> np.ndarray:
    """From HDR levels to ordinary ones, by way of the light that ITU-R BT.2100 says they mean."""
    level = np.linspace(0, 1, 256)
    if transfer == ColorTrc.SMPTE2084:
        root = level ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(level <= 0.5, level**2 / 3, bright) ** 1.2
    light = nits / _WHITE_NITS
    excess = np.maximum(light - _KNEE, 0)
    light = np.minimum(light, _KNEE) + excess / (1 + excess / (1 - _KNEE))
    return np.round(255 * light ** (1 / 2.4)).astype(np.uint8)
