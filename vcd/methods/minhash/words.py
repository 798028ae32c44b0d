"""A frame as a bag of SIFT words (section III)."""

import cv2
import numpy as np

from vcd.methods.blank import is_colour_bars
from vcd.methods.codebooks import nearest_words
from vcd.methods.minhash.heap import NO_WORD

#: 120x90. The best points are large ones, and are found as surely here as at 320x240.
PIXELS = 10_800
POINTS = 64
DIMENSIONS = 128
_CONTRAST = 0.02
_BLACK = 24


def without_bars(image: np.ndarray) -> np.ndarray:
    """The picture less black bars on opposite sides, whose edges would be its strongest points."""
    kept = []
    for lit in (image.max(axis=1) > _BLACK, image.max(axis=0) > _BLACK):
        bar = min(int(lit.argmax()), int(lit[::-1].argmax()))
        # The line next to a bar is part black.
        cut = bar + 1 if 0 < bar < 0.4 * len(lit) - 1 else 0
        kept.append(slice(cut, len(lit) - cut))
    return image[tuple(kept)]


def describe(image: np.ndarray) -> np.ndarray:
    """Upright RootSIFT descriptors of the best points, the best first."""
    image = without_bars(image)
    sift = cv2.SIFT.create(contrastThreshold=_CONTRAST)
    # SIFT repeats a point for each direction that it sees there.
    found = {point.pt: point for point in sift.detect(image)}.values()
    best = sorted(found, key=lambda point: -point.response * point.size**0.5)[:POINTS]
    if not best or is_colour_bars(image):
        return np.empty((0, DIMENSIONS), np.float32)
    for point in best:
        point.angle = 0
    descriptors = sift.compute(image, best)[1]
    return np.sqrt(descriptors / np.maximum(descriptors.sum(axis=1, keepdims=True), 1))


def frame_words(image: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The words of the best points, the best first, padded to `POINTS`."""
    row = np.full(POINTS, NO_WORD, np.uint16)
    descriptors = describe(image)
    row[: len(descriptors)] = nearest_words(descriptors, centres)
    return row


def generic_descriptors(count: int, seed: int) -> np.ndarray:
    """Descriptors of blurred noise.

    Among the examples they take up the words that a small or still archive has no use for, which
    would otherwise split the sightings of one point into many words.
    """
    rng = np.random.default_rng(seed)
    pictures = (rng.integers(256, size=(24, 32), dtype=np.uint8) for _ in range(count // POINTS))
    enlarged = (cv2.resize(p, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC) for p in pictures)
    return np.concatenate([describe(picture) for picture in enlarged])
