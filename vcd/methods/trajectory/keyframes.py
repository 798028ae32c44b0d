"""Keyframes, by global k-means (Likas, Vlassis and Verbeek) on a shot's colour histograms."""

import numpy as np

_ROUNDS = 20


def keyframes(colours: np.ndarray, spread: float) -> np.ndarray:
    """The frames nearest to the cluster centres, in order. Each starts a subshot."""
    centres = global_k_means(colours, spread)
    return np.unique(_squared_distances(colours, centres).argmin(axis=0))


def global_k_means(points: np.ndarray, spread: float) -> np.ndarray:
    """Add centres one by one, until the points lie within `spread` of them (root mean square).

    This is the fast variant: a new centre starts at the point that is sure to help most.
    """
    between = _squared_distances(points, points)
    centres = points.mean(axis=0, keepdims=True)
    while len(centres) < len(points):
        errors = _squared_distances(points, centres).min(axis=1)
        if errors.mean() <= spread**2:
            break
        gains = np.maximum(errors - between, 0).sum(axis=1)
        centres = _k_means(points, np.vstack([centres, points[gains.argmax()]]))
    return centres


def _k_means(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    # Written out because scikit-learn's set-up costs more than tracking these few frames.
    clusters = np.full(len(points), -1)
    for _ in range(_ROUNDS):
        nearest = _squared_distances(points, centres).argmin(axis=1)
        if np.array_equal(nearest, clusters):
            break
        clusters = nearest
        for cluster in np.unique(clusters):
            centres[cluster] = points[clusters == cluster].mean(axis=0)
    return centres


def _squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.square(points[:, None] - others).sum(axis=2)
