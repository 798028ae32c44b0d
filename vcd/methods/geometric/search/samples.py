"""Many fingerprints laid end to end, for compiled loops to run through."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcd.methods.protocol import Fingerprint


class Samples(NamedTuple):
    """Frame n belongs to fingerprint `owner[n]`, and has points `first[n]` to `first[n + 1]`."""

    owner: np.ndarray
    first: np.ndarray
    time: np.ndarray
    shape: np.ndarray
    box: np.ndarray
    thumbnail: np.ndarray
    x: np.ndarray
    y: np.ndarray
    size: np.ndarray
    angle: np.ndarray


class Codes(NamedTuple):
    word: np.ndarray
    side: np.ndarray
    code: np.ndarray


def gather(fingerprints: Sequence[Fingerprint]) -> tuple[Samples, Codes]:
    def joined(name: str) -> np.ndarray:
        return np.concatenate([fingerprint.arrays[name] for fingerprint in fingerprints])

    lengths = [len(fingerprint.arrays["time"]) for fingerprint in fingerprints]
    owner = np.repeat(np.arange(len(fingerprints)), lengths)
    first = np.concatenate([[0], np.cumsum(joined("count"), dtype=np.int64)])
    frames = Samples(owner, first, *map(joined, Samples._fields[2:]))
    return frames, Codes(*map(joined, Codes._fields))
