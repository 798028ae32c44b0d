"""CHUM: min-hash sketches of single frames, which vote with no regard to their order."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numba import njit

from scripts.benchmark.runner import Found, Runner
from vcd.match import Match
from vcd.methods.minhash.heap import NO_WORD

_SKETCHES, _TUPLE, _SIMILARITY = 64, 3, 0.35
#: In place of shots, frames with votes form one answer unless this many seconds part them.
_GAP = 5


def search(queries: Sequence[Path], runner: Runner) -> list[Found]:
    own = runner.settings.minhash
    orders = np.tile(np.arange(own.words, dtype=np.uint16), (_SKETCHES * _TUPLE, 1))
    ranks = np.full((NO_WORD + 1, len(orders)), NO_WORD, np.uint16)
    ranks[: own.words] = np.random.default_rng(runner.settings.seed).permuted(orders, axis=1).T
    videos = [ranks[video.arrays["words"]].min(axis=1) for video in runner.videos]
    found = []
    for path in queries:
        query = runner.fingerprint(path, "query")
        hashes = ranks[query.arrays["words"]].min(axis=1)
        for clip, video in zip(runner.archive, videos, strict=True):
            times = np.flatnonzero(_voted_for(hashes, video)) / own.frame_rate
            runs = np.split(times, np.flatnonzero(np.diff(times) > _GAP) + 1) if len(times) else []
            for run in runs:
                match = Match(0, query.end, run[0], run[-1] + 1 / own.frame_rate, 1)
                found.append(Found(path, clip.path, match))
    return found


@njit
def _voted_for(query: np.ndarray, video: np.ndarray) -> np.ndarray:
    """The frames that share a sketch with a query frame, and enough of all its min-hashes."""
    voted = np.zeros(len(video), np.bool_)
    for j in range(len(video)):
        for i in range(len(query)):
            equal = np.uint16(0)
            for place in range(query.shape[1]):
                equal = np.uint16(equal + (query[i, place] == video[j, place]))
            if equal > _SIMILARITY * query.shape[1] and query[i, 0] != NO_WORD:
                sketches = (query[i] == video[j]).reshape(_SKETCHES, _TUPLE)
                voted[j] |= sketches.sum(axis=1).max() == _TUPLE
    return voted
