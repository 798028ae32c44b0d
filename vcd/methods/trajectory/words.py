"""Trajectory words and their TF-IDF weights (eq. 1)."""

from collections.abc import Sequence

import numpy as np

from vcd.methods.codebooks import nearest_words, train_codebook
from vcd.methods.protocol import Arrays
from vcd.methods.trajectory.tracks import DIRECTIONS, RATE

_MADE_UP_TRAJECTORIES = 1000


def train_words(documents: Sequence[np.ndarray], words: int, seed: int) -> Arrays:
    """The words' centres and inverse document frequencies, from each document's trajectories."""
    # A store keeps its first codebook, which must serve even if the first videos hardly move.
    rng = np.random.default_rng(seed)
    leanings = rng.dirichlet([0.5] * len(DIRECTIONS), _MADE_UP_TRAJECTORIES)
    made_up = rng.multinomial(RATE, leanings) / RATE
    centres = train_codebook(np.concatenate([*documents, made_up]), words, seed)
    holding = sum((count_words(one, centres) > 0 for one in documents), np.zeros(len(centres)))
    # Two documents are added, one with every word and one with none, so no weight is 0 or infinite.
    idf = np.log((len(documents) + 2) / (holding + 1))
    return {"centres": centres, "idf": idf.astype(np.float32)}


def count_words(trajectories: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.bincount(nearest_words(trajectories, centres), minlength=len(centres))


def tf_idf(counts: np.ndarray, idf: np.ndarray, power: float) -> np.ndarray:
    """Rows of length 1, whose products are the cosines of eq. 2. An empty bag gives zeros.

    Eq. 1 also divides by the number of trajectories, which no cosine notices.
    """
    weights = counts.astype(np.float32) ** power * idf
    lengths = np.linalg.norm(weights, axis=1, keepdims=True)
    return weights / np.where(lengths > 0, lengths, 1)
