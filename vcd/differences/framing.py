"""The part of their pictures that two videos share, and cutting it out."""

from typing import NamedTuple

import cv2
import numpy as np

from vcd.match import Box
from vcd.media.picture import Size


class Framing(NamedTuple):
    """The part that both show, in each."""

    query: Box
    video: Box


def cut_out(image: np.ndarray, box: Box, size: Size) -> np.ndarray:
    """The part of a picture in the box, at this size."""
    height, width = image.shape[:2]
    edges = np.multiply(box, (width, height, width, height))
    left, top, right, bottom = edges.round().astype(int).tolist()
    step = (edges[2:] - edges[:2]) / size
    if abs(edges - edges.round()).max() < 0.01:
        shrunk = min(size[0], right - left), min(size[1], bottom - top)
        part = cv2.resize(image[top:bottom, left:right], shrunk, interpolation=cv2.INTER_AREA)
        return part if shrunk == size else cv2.resize(part, size, interpolation=cv2.INTER_LANCZOS4)
    if step.max() > 1.5:  # a warp would skip pixels
        smaller = np.ceil((width, height) / step.clip(1)).astype(int).tolist()
        return cut_out(cv2.resize(image, smaller, interpolation=cv2.INTER_AREA), box, size)
    matrix = np.column_stack([np.diag(step), edges[:2] + (step - 1) / 2])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def pixels_in(box: Box, size: Size) -> Size:
    width, height = size[0] * (box.right - box.left), size[1] * (box.bottom - box.top)
    return max(round(width), 1), max(round(height), 1)
