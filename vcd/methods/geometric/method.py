"""The default method, as the rest of vcd sees it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.geometric.align.verify import Verifier
from vcd.methods.geometric.features import codes
from vcd.methods.geometric.features.fingerprint import PIXELS, Recipe, describe_frames
from vcd.methods.geometric.search import keys
from vcd.methods.geometric.search.anchors import ANCHOR
from vcd.methods.geometric.search.candidates import (
    Evidence,
    promising_pairs,
    seconds_to_decode,
    strength,
)
from vcd.methods.geometric.search.index import Index, build_index, find_anchors
from vcd.methods.protocol import Arrays, Candidate, Fingerprint, Method, Pair, Role
from vcd.settings import Settings
from vcd.spans import Span, duration, length, outside, united

QUERY_RATE, DENSE_RATE = 5, 2.5
QUERY = Recipe(
    points=130,
    words_each=4,
    thumbnail_side=40,
    stretches=(1, 1.75, 1, 1, 1, 1, 1 / 1.75, 1, 1, 1),
    negative_every=15,
    fixture_seconds=3.9,
    inset_every=2,
)
SHORTEST_QUERY = 1.5
#: Seconds. Around one short shot, the video is searched again densely; with more, all of it is.
SHORT_SHOT, SHOT_REACH = 3.0, 10.0
#: Along a match of sound: seconds on each side of a look at the pictures, and between two looks.
LOOK, LOOK_EVERY, MOST_LOOKS = 0.4, 4.0, 12


def _unsampled(matches: list[Match], evidence: Evidence) -> list[Span]:
    """Where the video may hold more shots that were too short to be sampled."""
    in_query = [(match.query_start, match.query_end) for match in matches]
    in_video = [(match.video_start, match.video_end) for match in matches]
    short = [span for span in in_video if duration(span) < SHORT_SHOT]
    if length(in_query) > duration(evidence.query_span) - 0.5:
        return []
    first, last = evidence.video_span
    reach = SHOT_REACH if len(short) == 1 else last - first
    near = united((max(start - reach, first), min(end + reach, last)) for start, end in short)
    parts = (part for span in near for part in outside(span, in_video))
    return [part for part in parts if part[1] - part[0] > 1 / DENSE_RATE]


class Geometric(Method):
    exact_ends = True
    version = 2
    deduplicates = True
    key_type = keys.KEY

    @classmethod
    def make_codebook(cls, settings: Settings, examples: Callable[[], np.ndarray]) -> Arrays:
        with np.load(codes.CODEBOOK) as shipped:
            return dict(shipped)

    @classmethod
    def fingerprint_settings(cls, settings: Settings) -> dict[str, Any]:
        return {"sample_gap": settings.geometric.sample_gap, "points": settings.geometric.points}

    def _recipe(self, role: Role) -> Recipe:
        if role == "query":
            return QUERY
        points = self.settings.geometric.points
        return Recipe(
            points,
            words_each=1,
            thumbnail_side=24,
            stretches=(1,),
            negative_every=None,
            fixture_seconds=5.9,
            inset_every=1,
        )

    def layout(self, role: Role) -> dict[str, np.dtype]:
        return self._recipe(role).layout

    def fingerprint(self, video: Video, start: float, end: float, role: Role) -> Fingerprint:
        if role == "query":
            frames = video.frames(start, end, pixels=PIXELS, rate=QUERY_RATE, rough=True)
        else:
            frames = video.sample(start, end, pixels=PIXELS, gap=self.settings.geometric.sample_gap)
        arrays = describe_frames(frames, video, self._recipe(role), self.codebook)
        return Fingerprint(start, end, arrays)

    def unsearchable(self, query: Sequence[Fingerprint]) -> str | None:
        if query[-1].end - query[0].start < SHORTEST_QUERY:
            return f"too short to search for: a query needs {SHORTEST_QUERY:g} s"
        if all(stretch.arrays["count"].max(initial=0) < 5 for stretch in query):
            return "nothing to search for: it shows only black, a flat colour or colour bars"
        return None

    def index(self, queries: Sequence[Fingerprint]) -> Index:
        return build_index(queries, self.codebook["crowded_words"])

    def search(self, index: Index, videos: Sequence[Fingerprint]) -> Iterator[Candidate]:
        for anchors in promising_pairs(find_anchors(index, videos)):
            query, video = int(anchors["query"][0]), int(anchors["video"][0])
            evidence = Evidence(
                anchors, index.spans[query], (videos[video].start, videos[video].end)
            )
            yield Candidate(query, video, evidence, seconds=seconds_to_decode(anchors))

    def verify(self, evidence: Evidence, pair: Pair) -> list[Match]:
        verifier = Verifier(evidence, pair.query(), pair.video(), pair.is_one_video)
        verifier.verify(evidence.anchors)
        matches = verifier.matches()
        if spans := _unsampled([match for match in matches if not match.still], evidence):
            index = self.index([pair.query_fingerprint()])
            for candidate in self.search(index, [self._densely(pair.video(), spans)]):
                if candidate.evidence.anchors["negative"][0] == evidence.anchors["negative"][0]:
                    verifier.verify(candidate.evidence.anchors)
            return verifier.matches()
        return matches

    def verify_along(self, lines: Sequence[Match], query: Video, video: Video) -> list[Match]:
        matches = []
        for line in lines:
            count = min(math.ceil(duration(line.spans[1]) / LOOK_EVERY), MOST_LOOKS)
            edges = np.linspace(*line.spans[1], count + 1)
            times = ((edges[1:] + edges[:-1]) / 2).tolist()
            anchors = np.concatenate([self._anchors_at(line, at, query, video) for at in times])
            spans = ((start - LOOK_EVERY, end + LOOK_EVERY) for start, end in line.spans)
            verifier = Verifier(Evidence(anchors, *spans), query, video, is_one_video=False)
            verifier.verify(anchors, weak_too=True)
            matches += verifier.matches()
        return matches

    def _anchors_at(self, line: Match, time: float, query: Video, video: Video) -> np.ndarray:
        """The best that the points give, however weak; and the whole picture, mirrored or not."""
        own = line.query_time(time)
        sought = self.fingerprint(query, own - LOOK, own + LOOK, "query")
        found = find_anchors(
            self.index([sought]), [self._densely(video, [(time - LOOK, time + LOOK)])]
        )
        found = found[~found["negative"]]
        whole = np.zeros(2, ANCHOR)
        whole["query_time"], whole["video_time"], whole["points"] = own, time, 1
        whole["affine"] = [[1, 0, 0], [0, 1, 0]], [[-1, 0, 1], [0, 1, 0]]
        return np.concatenate([found[np.argsort(-strength(found))[:1]], whole])

    def _densely(self, video: Video, spans: list[Span]) -> Fingerprint:
        frames = (
            frame
            for span in spans
            for frame in video.frames(*span, pixels=PIXELS, rate=DENSE_RATE, rough=True)
        )
        recipe = replace(self._recipe("archive"), fixture_seconds=0)
        return Fingerprint(
            spans[0][0], spans[-1][1], describe_frames(frames, video, recipe, self.codebook)
        )

    def keys(self, video: Fingerprint) -> np.ndarray:
        return keys.keys_of(video.arrays)

    @classmethod
    def keys_agree(cls, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return keys.agree(a, b)
