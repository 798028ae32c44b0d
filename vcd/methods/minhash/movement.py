"""Hoad and Zobel's centroid-based signature, which measures movement (eq. 9, 10)."""

import cv2
import numpy as np

#: The share of the width and height that is looked at, which cropping and zooming leave alone.
CENTRAL_REGION = 0.6
UNITS = 1_000_000
_SHARE = 0.05


def centroids(image: np.ndarray, region: float) -> np.ndarray:
    """Eq. 9: x and y of the lightest 5% of pixels, then of the darkest, from 0 to 1.

    Only the central `region` of the width and of the height is looked at.
    """
    top, left = (int(side * (1 - region) / 2) for side in image.shape)
    centre = image[top : image.shape[0] - top, left : image.shape[1] - left]
    counts = np.bincount(centre.ravel(), minlength=256)
    wanted = _SHARE * centre.size
    found = []
    for beyond in (counts[::-1].cumsum()[::-1] - counts, counts.cumsum() - counts):
        # Pixels of the level at which the 5% run out share what is left of it.
        weights = np.clip((wanted - beyond) / np.maximum(counts, 1), 0, 1)
        moments = cv2.moments(weights[centre])
        found += [moments["m10"] / centre.shape[1], moments["m01"] / centre.shape[0]]
    return np.array(found) / wanted


def movement(frame_centroids: np.ndarray) -> np.ndarray:
    """Eq. 10: how far the two centroids go from each frame to the next; 0 for the last frame.

    In whole millionths, which add up exactly: the videos before one cannot sway its windows.
    """
    points = frame_centroids.astype(np.float32)
    steps = np.diff(points, axis=0, append=points[-1:])
    distances = np.hypot(steps[:, 0], steps[:, 1]) + np.hypot(steps[:, 2], steps[:, 3])
    return (UNITS * distances).astype(np.int64)
