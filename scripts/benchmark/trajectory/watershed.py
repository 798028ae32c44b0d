"""The paper's baseline (Wu et al.): segment the similarity matrix as an image, by watershed."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.segmentation import watershed

from scripts.benchmark.runner import Found
from scripts.benchmark.trajectory.tracked import Variant
from vcd.match import Match
from vcd.methods.trajectory.method import span_of

_SMOOTHING = 6.0  # units; the best balance of precision and recall from 1 to 14


def brightest_basin(similarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the cells in the basin with the largest sum above the mean."""
    basins = watershed(-gaussian_filter(similarity, _SMOOTHING, mode="nearest"))
    sums = np.bincount(basins.ravel(), (similarity - similarity.mean()).ravel())
    rows, columns = np.nonzero(basins == max(np.unique(basins), key=lambda basin: sums[basin]))
    return rows, columns


def watershed_matches(variant: Variant) -> Iterator[Found]:
    """Each query's segment in the video that it copies, which is all that Figure 8 looks at."""
    for path, _, source in variant.queries:
        query, video = variant.fingerprint(path), variant.fingerprint(source.path)
        similarity = variant.method.vectors(query) @ variant.method.vectors(video).T
        rows, columns = brightest_basin(similarity)
        match = Match(
            *span_of(query.arrays["spans"], rows),
            *span_of(video.arrays["spans"], columns),
            float(similarity[rows, columns].mean()),
        )
        yield Found(path, source.path, match)
