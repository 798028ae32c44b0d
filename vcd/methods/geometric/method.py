"""The default method, as the rest of vcd sees it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.geometric import codes, keys
from vcd.methods.geometric.candidates import Evidence, promising_pairs, seconds_to_decode
from vcd.methods.geometric.fingerprint import PIXELS, Recipe, describe_frames
from vcd.methods.geometric.search import Index, build_index, find_anchors
from vcd.methods.geometric.verify import Verifier
from vcd.methods.protocol import Arrays, Candidate, Fingerprint, Method, Pair, Role
from vcd.settings import Settings

QUERY_RATE = 5
QUERY = Recipe(
    points=130,
    words_each=4,
    thumbnail_side=40,
    stretches=(1, 1.75, 1, 1, 1, 1, 1 / 1.75, 1, 1, 1),
    negative_every=15,
    fixture_seconds=3.9,
)
SHORTEST_QUERY = 1.5


class Geometric(Method):
    exact_ends = True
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
        )

    def layout(self, role: Role) -> dict[str, np.dtype]:
        return self._recipe(role).layout

    def fingerprint(self, video: Video, start: float, end: float, role: Role) -> Fingerprint:
        if role == "query":
            frames = video.frames(start, end, pixels=PIXELS, rate=QUERY_RATE, rough=True)
        else:
            frames = video.sample(start, end, pixels=PIXELS, gap=self.settings.geometric.sample_gap)
        return Fingerprint(start, end, describe_frames(frames, self._recipe(role), self.codebook))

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
        parts = [evidence]
        if pair.is_one_video:
            # Apart by offset, as a walk that strays onto the video itself would explain them all.
            offsets = abs(evidence.anchors["query_time"] - evidence.anchors["video_time"])
            bands = np.where(offsets > 2, offsets // 8, -1)
            parts = [
                evidence._replace(anchors=evidence.anchors[bands == band])
                for band in np.unique(bands[bands >= 0])
            ]
        return [m for part in parts for m in Verifier(part, pair.query(), pair.video()).matches()]

    def keys(self, video: Fingerprint) -> np.ndarray:
        return keys.keys_of(video.arrays)

    @classmethod
    def keys_agree(cls, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return keys.agree(a, b)
