"""Shots, from the difference between the HSV histograms of consecutive frames (section IV)."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

# For hue, saturation and value: the number of bins, and the end of OpenCV's range.
_CHANNELS = ((8, 180), (4, 256), (4, 256))


class Picture(NamedTuple):
    time: float
    grey: np.ndarray
    colours: np.ndarray
    starts_shot: bool


def colour_histogram(image: np.ndarray) -> np.ndarray:
    """16 bins that add up to 1: eight of hue, four of saturation and four of value."""
    hsv = cv2.cvtColor(image[::2, ::2], cv2.COLOR_BGR2HSV)
    counts = np.concatenate(
        [
            cv2.calcHist([hsv], [channel], None, [bins], [0, top]).ravel()
            for channel, (bins, top) in enumerate(_CHANNELS)
        ]
    )
    return counts / counts.sum()


def mark_shots(frames: Iterable[tuple[float, np.ndarray]], cut: float) -> Iterator[Picture]:
    """A shot starts where more than the share `cut` of the histogram has changed bins."""
    before = None
    for time, image in frames:
        colours = colour_histogram(image)
        starts_shot = before is None or bool(np.abs(colours - before).sum() / 2 > cut)
        yield Picture(time, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), colours, starts_shot)
        before = colours


def shot_parts(pictures: Iterable[Picture], longest: int) -> Iterator[list[Picture]]:
    """Each shot, in parts of at most `longest` pictures, which bounds the memory it needs."""
    part: list[Picture] = []
    for picture in pictures:
        if part and (picture.starts_shot or len(part) == longest):
            yield part
            part = []
        part.append(picture)
    if part:
        yield part
