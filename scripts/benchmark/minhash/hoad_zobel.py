"""HZ: colour shift and centroid movement, matched as strings. It gives each query one answer."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numba import njit

from scripts.benchmark.cache import cached
from scripts.benchmark.footage import Bench
from scripts.benchmark.runner import Found
from vcd.match import Match
from vcd.media.identity import content_id
from vcd.media.video import Video
from vcd.methods.minhash.movement import UNITS, centroids, movement
from vcd.methods.minhash.words import PIXELS
from vcd.settings.minhash import MinhashSettings

RATE = MinhashSettings().frame_rate
_QUIET = 0.01  # changes well below this count as equal


def changes(path: Path, work: Path) -> np.ndarray:
    """For each frame, its colour shift and the movement of its whole picture's centroids."""

    def compute() -> np.ndarray:
        histograms, places = [], []
        with Video(path) as video:
            end = video.probe.seconds
            for _, image in video.frames(0, end, pixels=PIXELS, rate=RATE, colour=True, rough=True):
                planes = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb))
                histograms.append(
                    [
                        np.bincount(p.ravel().astype(int) // 16, minlength=16) / p.size
                        for p in planes
                    ]
                )
                places.append(centroids(planes[0], region=1.0))
        shift = abs(np.diff(histograms, axis=0, append=histograms[-1:])).sum(axis=(1, 2))
        return np.column_stack([shift, movement(np.array(places)) / UNITS])

    return cached(work / "hoad-zobel" / f"{content_id(str(path))}.pickle", compute)


def search(queries: Sequence[Path], bench: Bench) -> list[Found]:
    videos = [np.log(changes(clip.path, bench.work) + _QUIET) for clip in bench.archive]
    found = []
    for path in queries:
        query = np.log(changes(path, bench.work) + _QUIET)
        _, end, number = min((*_best_end(query, video), n) for n, video in enumerate(videos))
        match = Match(0, len(query) / RATE, max(0, end - len(query)) / RATE, end / RATE, 1)
        found.append(Found(path, bench.archive[number].path, match))
    return found


@njit
def _best_end(query: np.ndarray, video: np.ndarray) -> tuple[float, int]:
    """The least edit distance from the query to a part of the video, and where that part ends."""
    costs = np.arange(len(query) + 1.0)
    best = np.inf, 0
    for j in range(len(video)):
        diagonal = 0.0
        for i in range(len(query)):
            unlike = abs(query[i, 0] - video[j, 0]) + abs(query[i, 1] - video[j, 1])
            cost = min(diagonal + min(1.0, unlike / 2), costs[i] + 1, costs[i + 1] + 1)
            diagonal, costs[i + 1] = costs[i + 1], cost
        if costs[-1] < best[0]:
            best = costs[-1], j + 1
    return best
