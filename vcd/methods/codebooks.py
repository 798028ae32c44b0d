"""Flat codebooks: seeded k-means, and the word nearest to a vector."""

import numpy as np
lazy from sklearn.cluster import KMeans
lazy from threadpoolctl import threadpool_limits

_ROUNDS = 25
_BLOCK = 8192


def train_codebook(examples: np.ndarray, words: int, seed: int) -> np.ndarray:
    """Cluster centres, one to a row, in random order: min-hash takes a word's number for a hash.

    Fewer distinct examples than `words` give fewer rows, and none give one row of zeros.
    """
    # Only training needs scikit-learn, and importing it takes a second.

    # Sorted, so the order in which the examples arrived does not matter.
    distinct, counts = np.unique(examples.astype(np.float32), axis=0, return_counts=True)
    if len(distinct) == 0:
        return np.zeros((1, examples.shape[1]), np.float32)
    centres = distinct
    if len(distinct) > words:
        means = KMeans(words, n_init=1, max_iter=_ROUNDS, random_state=seed)
        with threadpool_limits(1):  # threads add in any order, which would change the centres
            centres = means.fit(distinct, sample_weight=counts).cluster_centers_
    return np.random.default_rng(seed).permutation(centres)


def nearest_words(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each row of `vectors`, the number of the nearest centre."""
    half_norms = np.einsum("ij,ij->i", centres, centres) / 2
    words = np.empty(len(vectors), np.uint16)
    for first in range(0, len(vectors), _BLOCK):
        block = vectors[first : first + _BLOCK].astype(np.float32, copy=False)
        words[first : first + _BLOCK] = np.argmin(half_norms - block @ centres.T, axis=1)
    return words
