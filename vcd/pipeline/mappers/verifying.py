"""Decoding both videos around a candidate, to prove or refute it."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from vcd.errors import ItemError, one_line
from vcd.match import Match
from vcd.media.errors import NotVideo, VideoError
from vcd.methods.protocol import Fingerprint
from vcd.methods.stretches import joined
from vcd.methods.votes import WINDOW
from vcd.pipeline.mappers.opening import open_programme, watching_for_outage
from vcd.pipeline.mappers.searching import load_evidence
from vcd.pipeline.matching import CandidateVerifier, Found, QueryIndex
from vcd.pipeline.sources import Purpose
from vcd.results.programme import Programme
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Place, Table, read_bytes

_PIECE = 6.0  # seconds of a nominated video that are fingerprinted as a query at a time


class Segments(NamedTuple):
    """The answer to one candidate."""

    query_key: str
    video_key: str
    query_start: float
    video_start: float
    is_whole: bool
    run: str
    matches: list[Match]
    error: ItemError | None
    is_failed: bool


class CandidateToVerify(NamedTuple):
    query: Programme
    video: Programme
    query_start: float
    video_start: float
    is_whole: bool
    cost: float
    place: Place  # of its evidence
    query_places: tuple[Place, ...]  # of the fingerprints that were searched for


class Nominated(NamedTuple):
    """A stretch of the shorter of two archive videos, and one of the other; or two of one video."""

    query: Programme
    video: Programme
    query_start: float
    video_start: float
    is_whole: bool  # all of the pair is searched
    cost: float
    place: Place  # of the video's fingerprints
    query_end: float
    moments: list[float]  # of the query, likeliest first


@dataclass
class Verifying[Item: (CandidateToVerify, Nominated)](Mapper[Item, list[Match]]):
    store: FingerprintStore
    segments: Table
    run: str
    locations: dict[Purpose, str]
    candidates: Table
    _verifier: CandidateVerifier[Programme] | None = None

    def map(self, item: Item, heartbeat: Heartbeat) -> list[Match] | ItemError:
        opener = partial(open_programme, self.store, heartbeat=heartbeat)
        self._verifier = self._verifier or CandidateVerifier(
            self.store.method, opener, self.is_one_video
        )
        try:
            with watching_for_outage(self.locations):
                return self.verify(item, self._verifier)
        except Exception as error:
            self._verifier.close()  # a reader that has failed stays failed
            if isinstance(error, VideoError | NotVideo):
                return ItemError("crash", one_line(error))
            raise

    def is_one_video(self, query: Programme, video: Programme) -> bool:
        return False

    @abstractmethod
    def verify(self, item: Item, verifier: CandidateVerifier[Programme]) -> list[Match]: ...

    def commit(self, done: list[tuple[Item, list[Match] | ItemError]]) -> None:
        if self._verifier:
            self._verifier.close()
        rows = []
        for item, result in done:
            names = item.query.key, item.video.key, item.query_start, item.video_start
            matches, error = ([], result) if isinstance(result, ItemError) else (result, None)
            rows.append(Segments(*names, item.is_whole, self.run, matches, error, bool(error)))
        self.segments.append_rows(rows)


class VerifyingCandidates(Verifying[CandidateToVerify]):
    item_type = CandidateToVerify
    _last_read: tuple[tuple[Place, ...], Fingerprint] | None = None

    def verify(
        self, item: CandidateToVerify, verifier: CandidateVerifier[Programme]
    ) -> list[Match]:
        evidence = load_evidence(read_bytes(self.candidates, "evidence", item.place))
        searched = partial(self._query_fingerprint, item.query_places)
        return verifier.verify(item.query, item.video, evidence, searched)

    def _query_fingerprint(self, places: tuple[Place, ...]) -> Fingerprint:
        if self._last_read is None or self._last_read[0] != places:
            self._last_read = places, joined(self.store.read("query", places))
        return self._last_read[1]


class VerifyingDuplicates(Verifying[Nominated]):
    """The shorter video becomes a query, but only where it was nominated."""

    item_type = Nominated

    def is_one_video(self, query: Programme, video: Programme) -> bool:
        return query.key == video.key

    def verify(self, item: Nominated, verifier: CandidateVerifier[Programme]) -> list[Match]:
        method, start, end = self.store.method, item.query_start, item.query_end
        stored = [(item.video, self.store.read("archive", [item.place])[0])]
        last = max(0, round((end - start) / _PIECE) - 1)

        @cache
        def piece(number: int) -> Fingerprint:
            stop = end if number == last else start + (number + 1) * _PIECE
            query = verifier.opened("query", item.query)
            return method.fingerprint(query, start + number * _PIECE, stop, "query")

        def candidates(numbers: Iterable[int]) -> list[Found[Programme]]:
            seen = replace(joined(list(map(piece, numbers))), start=start, end=end)
            return list(QueryIndex(method, [(item.query, seen)]).search(stored))

        likely = dict.fromkeys(min(max(int((at - start) / _PIECE), 0), last) for at in item.moments)
        # A false nomination should cost a few seconds of decoding, not the whole stretch.
        if likely and not any(candidates([number]) for number in likely):
            return []
        reach = round(WINDOW / _PIECE)
        near = [n for n in range(last + 1) if min((abs(n - m) for m in likely), default=0) <= reach]
        return verifier.matches(candidates(near)).get((item.query, item.video), [])
