"""Searching and verifying, for Spark's tasks, `vcd compare` and the benchmarks alike."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint, Method, Pair
from vcd.methods.stretches import joined
from vcd.results.merge import merge_matches
from vcd.results.repeats import repeats_among


class Found[Name: Hashable](NamedTuple):
    """A candidate, between a stretch of a query and one of a video. The caller names them."""

    query: Name
    video: Name
    query_start: float
    video_start: float
    evidence: Any
    seconds: float
    query_fingerprint: Fingerprint


class QueryIndex[Name: Hashable]:
    """Takes each video's stretches in order, with its name."""

    def __init__(self, method: Method, queries: Iterable[tuple[Name, Fingerprint]]) -> None:
        self._method = method
        self._names, self._queries = self._as_searched(queries)
        self._index = method.index(self._queries) if self._queries else None

    def search(self, videos: Iterable[tuple[Name, Fingerprint]]) -> Iterator[Found[Name]]:
        names, fingerprints = self._as_searched(videos)
        for each in self._method.search(self._index, fingerprints) if self._names else ():
            pair = self._names[each.query], names[each.video]
            query, video = self._queries[each.query], fingerprints[each.video]
            yield Found(*pair, query.start, video.start, each.evidence, each.seconds, query)

    def _as_searched(
        self, stretches: Iterable[tuple[Name, Fingerprint]]
    ) -> tuple[list[Name], Sequence[Fingerprint]]:
        parts: dict[Name, list[Fingerprint]] = defaultdict(list)
        for name, fingerprint in stretches:
            parts[name].append(fingerprint)
        if self._method.whole_videos:
            return list(parts), list(map(joined, parts.values()))
        names = [name for name, own in parts.items() for _ in own]
        return names, [fingerprint for own in parts.values() for fingerprint in own]


class CandidateVerifier[Name: Hashable]:
    """Keeps the last video of each side open, as the next candidate is likely to lie in it too."""

    def __init__(
        self,
        method: Method,
        open_video: Callable[[Name], Video],
        is_one_video: Callable[[Name, Name], bool] = lambda query, video: False,
    ) -> None:
        self._method, self._open_video, self._is_one_video = method, open_video, is_one_video
        self._opened: dict[str, tuple[Name, Video]] = {}

    def opened(self, side: str, name: Name) -> Video:
        if side in self._opened and self._opened[side][0] != name:
            self._opened.pop(side)[1].close()
        if side not in self._opened:
            self._opened[side] = name, self._open_video(name)
        return self._opened[side][1]

    def verify(
        self, query: Name, video: Name, evidence: Any, query_fingerprint: Callable[[], Fingerprint]
    ) -> list[Match]:
        openers = partial(self.opened, "query", query), partial(self.opened, "video", video)
        pair = Pair(*openers, query_fingerprint, self._is_one_video(query, video))
        matches = self._method.verify(evidence, pair)
        return repeats_among(matches) if pair.is_one_video else matches

    def matches(self, candidates: Iterable[Found[Name]]) -> dict[tuple[Name, Name], list[Match]]:
        pieces: dict[tuple[Name, Name], list[Match]] = defaultdict(list)
        for each in candidates:
            pieces[each.query, each.video] += self._verify_found(each)
        exact_ends = self._method.exact_ends
        return {pair: merge_matches(own, exact_ends) for pair, own in pieces.items() if own}

    def _verify_found(self, found: Found[Name]) -> list[Match]:
        return self.verify(
            found.query, found.video, found.evidence, lambda: found.query_fingerprint
        )

    def close(self) -> None:
        while self._opened:
            self._opened.popitem()[1][1].close()
