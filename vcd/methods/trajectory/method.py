"""The steps of the paper's Figures 2 and 4, behind the method protocol."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.protocol import Arrays, Candidate, Fingerprint, Method, Pair, Role
from vcd.methods.trajectory.bags import Bag, slices, subshots
from vcd.methods.trajectory.localise import find_segments
from vcd.methods.trajectory.tracks import DIRECTIONS, PIXELS, RATE, Step, track
from vcd.methods.trajectory.words import count_words, tf_idf, train_words
from vcd.settings import Settings

_FINGERPRINT_SETTINGS = "words points cut_threshold keyframe_spread still_speed unit"
_FEWEST_TRAJECTORIES = 25  # a codec can give a still picture a few


class Trajectory(Method):
    whole_videos = True

    @classmethod
    def examples(cls, settings: Settings, video: Video, start: float, end: float) -> np.ndarray:
        """A row is a whole bag, filled up with zeros, because IDF counts documents."""
        bags = list(_bags(settings, steps_of(settings, video, start, end)))
        points = settings.trajectory.points
        rows = np.zeros((len(bags), points, len(DIRECTIONS)), np.float32)
        for row, bag in zip(rows, bags, strict=True):
            row[: len(bag.trajectories)] = bag.trajectories[:points]
        return rows.reshape(len(bags), points * len(DIRECTIONS))

    @classmethod
    def make_codebook(cls, settings: Settings, examples: Callable[[], np.ndarray]) -> Arrays:
        bags = (row.reshape(-1, len(DIRECTIONS)) for row in examples())
        documents = [bag[bag.any(axis=1)] for bag in bags if bag.any()]
        return train_words(documents, settings.trajectory.words, settings.seed)

    @classmethod
    def fingerprint_settings(cls, settings: Settings) -> dict[str, Any]:
        own = {name: getattr(settings.trajectory, name) for name in _FINGERPRINT_SETTINGS.split()}
        return own | ({"seed": settings.seed} if settings.seed else {})  # format 1 names no seed

    def layout(self, role: Role) -> dict[str, np.dtype]:
        words = len(self.codebook["centres"])
        return {"spans": np.dtype((np.float64, (2,))), "counts": np.dtype((np.uint16, (words,)))}

    def fingerprint(self, video: Video, start: float, end: float, role: Role) -> Fingerprint:
        steps = steps_of(self.settings, video, start, end)
        return self.describe(steps, start, min(end, video.probe.seconds))

    def describe(self, steps: Iterable[Step], start: float, end: float) -> Fingerprint:
        """Each unit's start and end, and how many of its trajectories each word has."""
        centres = self.codebook["centres"]
        whole_shots = self.settings.trajectory.unit == "shot"
        spans: list[list[float]] = []
        counts: list[np.ndarray] = []
        for bag in _bags(self.settings, steps):
            if bag.starts_shot or not whole_shots:
                spans.append([bag.start, bag.start])
                counts.append(np.zeros(len(centres), np.uint16))
            spans[-1][1] = min(bag.end, end)
            total = counts[-1] + count_words(bag.trajectories, centres)
            counts[-1][:] = np.minimum(total, np.iinfo(np.uint16).max)
        arrays: Arrays = {
            "spans": np.array(spans, np.float64).reshape(-1, 2),
            "counts": np.array(counts, np.uint16).reshape(-1, len(centres)),
        }
        return Fingerprint(start, end, arrays)

    def unsearchable(self, query: Sequence[Fingerprint]) -> str | None:
        if sum(part.arrays["counts"].sum() for part in query) >= _FEWEST_TRAJECTORIES:
            return None
        return "nothing in it moves, and the trajectory method compares motion alone"

    def vectors(self, fingerprint: Fingerprint) -> np.ndarray:
        power = self.settings.trajectory.count_power
        return tf_idf(fingerprint.arrays["counts"], self.codebook["idf"], power)

    def index(self, queries: Sequence[Fingerprint]) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(query.arrays["spans"], self.vectors(query)) for query in queries]

    def search(self, index: Any, videos: Sequence[Fingerprint]) -> Iterator[Candidate]:
        settings = self.settings.trajectory
        for video_number, video in enumerate(videos):
            video_spans, video_vectors = video.arrays["spans"], self.vectors(video)
            for query_number, (query_spans, query_vectors) in enumerate(index):
                matches = [
                    Match(
                        *span_of(query_spans, segment.rows),
                        *span_of(video_spans, segment.columns),
                        segment.score(settings.padding_units),
                    )
                    for segment in find_segments(query_vectors, video_vectors, settings)
                ]
                if matches:
                    yield Candidate(query_number, video_number, matches)

    def verify(self, evidence: Any, pair: Pair) -> list[Match]:
        """The paper never looks at the pictures again."""
        return list(evidence)


def span_of(spans: np.ndarray, units: np.ndarray) -> tuple[float, float]:
    """From the start of the first of these units to the end of the last."""
    return float(spans[units.min(), 0]), float(spans[units.max(), 1])


def steps_of(settings: Settings, video: Video, start: float, end: float) -> Iterator[Step]:
    frames = video.frames(start, end, pixels=PIXELS, rate=RATE, colour=True)
    return track(frames, settings.trajectory)


def _bags(settings: Settings, steps: Iterable[Step]) -> Iterator[Bag]:
    return slices(steps) if settings.trajectory.unit == "slice" else subshots(steps)
