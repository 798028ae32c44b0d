"""Chiu and Wang's time-series linear search with min-hash signatures. See docs/minhash.md."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.codebooks import train_codebook
from vcd.methods.minhash.check import FEWEST_FRAMES, Check, Segment
from vcd.methods.minhash.heap import NO_WORD
from vcd.methods.minhash.movement import CENTRAL_REGION, centroids
from vcd.methods.minhash.scan import Rules, Target, scan
from vcd.methods.minhash.signatures import as_query, as_target
from vcd.methods.minhash.spans import blocks
from vcd.methods.minhash.words import (
    DIMENSIONS,
    PIXELS,
    POINTS,
    describe,
    frame_words,
    generic_descriptors,
)
from vcd.methods.protocol import Arrays, Candidate, Fingerprint, Method, Pair, Role
from vcd.results.merge import merge_matches
from vcd.results.repeats import repeats_among
from vcd.settings import Settings


class Piece(NamedTuple):
    """The paper's Q: a query, or a part of a long one."""

    query: int
    start: float
    end: float
    frames: Arrays


class Minhash(Method):
    """A fingerprint has a row for every tick of the sampling clock, blank if nothing was shown."""

    whole_videos = True

    @classmethod
    def examples(cls, settings: Settings, video: Video, start: float, end: float) -> np.ndarray:
        frames = video.frames(start, end, pixels=PIXELS, rate=settings.minhash.frame_rate)
        nothing = np.empty((0, DIMENSIONS), np.float32)
        return np.concatenate([nothing, *(describe(frame.image) for frame in frames)])

    @classmethod
    def make_codebook(cls, settings: Settings, examples: Callable[[], np.ndarray]) -> Arrays:
        words, seed = settings.minhash.words, settings.seed
        vectors = np.concatenate([examples(), generic_descriptors(2 * words, seed)])
        return {"centres": train_codebook(vectors, words, seed)}

    @classmethod
    def fingerprint_settings(cls, settings: Settings) -> dict[str, Any]:
        own = settings.minhash
        return {"frame_rate": own.frame_rate, "words": own.words, "seed": settings.seed}

    def layout(self, role: Role) -> dict[str, np.dtype]:
        return {"words": np.dtype((np.uint16, POINTS)), "centroids": np.dtype((np.float16, 4))}

    def fingerprint(self, video: Video, start: float, end: float, role: Role) -> Fingerprint:
        rate, first = self.settings.minhash.frame_rate, self._tick(start)
        words = np.full((self._tick(end) - first, POINTS), NO_WORD, np.uint16)
        places = np.full((len(words), 4), 0.5, np.float16)
        for time, image in video.frames(start, end, pixels=PIXELS, rate=rate, rough=True):
            if 0 <= (row := round(time * rate) - first) < len(words):
                words[row] = frame_words(image, self.codebook["centres"])
                places[row] = centroids(image, CENTRAL_REGION)
        return Fingerprint(start, end, {"words": words, "centroids": places})

    def unsearchable(self, query: Sequence[Fingerprint]) -> str | None:
        pictured = np.concatenate([part.arrays["words"][:, 0] != NO_WORD for part in query])
        seconds = FEWEST_FRAMES / self.settings.minhash.frame_rate
        if len(pictured) < FEWEST_FRAMES:
            return f"it is too short; minhash needs {seconds:g} s"
        if pictured.sum() < FEWEST_FRAMES:
            return f"it is blank (black, one colour or bars), or has detail for under {seconds:g} s"
        return None

    def index(self, queries: Sequence[Fingerprint]) -> list[Piece]:
        rate = self.settings.minhash.frame_rate
        size = round(self.settings.minhash.piece_seconds * rate) + 1
        pieces = []
        for number, query in enumerate(queries):
            spare = max(0, len(query.arrays["words"]) - size)
            for first in np.linspace(0, spare, ceil(2 * spare / size) + 1).astype(int).tolist():
                frames = {name: rows[first : first + size] for name, rows in query.arrays.items()}
                start = (self._tick(query.start) + first) / rate
                pieces.append(Piece(number, start, query.end, frames))
        return pieces

    def search(self, index: list[Piece], videos: Sequence[Fingerprint]) -> Iterator[Candidate]:
        if not videos:
            return
        own = self.settings.minhash
        target = as_target([video.arrays for video in videos], own)
        found = defaultdict(list)
        for piece in index:
            check = Check(piece.frames, own.words, own.min_share)
            passed = self.windows(piece.frames, target)
            for number, first, end in blocks(passed, target.bounds, len(piece.frames["words"])):
                for segment in check.segments(videos[number].arrays, first, end):
                    found[piece.query, number].append(self._match(segment, piece, videos[number]))
        for (query_number, number), matches in found.items():
            yield Candidate(query_number, number, matches)

    def windows(self, query: Arrays, target: Target) -> np.ndarray:
        """The windows that resemble the query, in the form that `scan` gives."""
        return scan(as_query(query, self.settings.minhash), target, self.rules)

    @property
    def rules(self) -> Rules:
        own = self.settings.minhash
        return Rules(
            own.sequence_signature, own.threshold, own.estimate_length, own.transform_threshold
        )

    def verify(self, evidence: list[Match], pair: Pair) -> list[Match]:
        """The check needs only stored words, so `search` has made it."""
        # Merged first, a video's match with itself would swallow its repeats.
        return merge_matches(repeats_among(evidence) if pair.is_one_video else evidence)

    def _tick(self, time: float) -> int:
        """The first tick at or after `time`."""
        return ceil(time * self.settings.minhash.frame_rate - 1e-6)

    def _match(self, segment: Segment, piece: Piece, video: Fingerprint) -> Match:
        rate, origin = self.settings.minhash.frame_rate, self._tick(video.start)
        return Match(
            float(piece.start + segment.query_first / rate),
            float(min(piece.end, piece.start + segment.query_end / rate)),
            float((origin + segment.target_first) / rate),
            float(min(video.end, (origin + segment.target_end) / rate)),
            segment.score,
            still=segment.still,
        )
