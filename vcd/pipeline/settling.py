"""Settling nominated pairs: the shorter video becomes a query, but only where it was nominated."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint
from vcd.methods.stretches import joined, stretches
from vcd.methods.votes import REACH, WINDOW
from vcd.pipeline.joining import join
from vcd.pipeline.search_steps import Lead, Verifying
from vcd.pipeline.verification import Verification
from vcd.progress import Meter
from vcd.spans import Span
from vcd.storage.batches import Place
from vcd.storage.ledger import Pair

_TILE = 6.0  # seconds of a query that are fingerprinted at a time
_JOINED, _JOINED_AS_GROUP = 1, 2


class Nominated(NamedTuple):
    """A stretch of the query, and one of the video."""

    span: Span
    moments: list[float]  # of the query, likeliest first; none if all of it is to be searched
    video: Place


@dataclass
class Settling(Verifying):
    def prove(
        self, evidence: Nominated, query: Callable[[], Video], video: Callable[[], Video]
    ) -> list[Match]:
        method, (start, end) = self.shelf.method, evidence.span
        stored = self.shelf.read("archive", [evidence.video])
        last = max(0, round((end - start) / _TILE) - 1)

        @cache
        def tile(number: int) -> Fingerprint:
            stop = end if number == last else start + (number + 1) * _TILE
            return method.fingerprint(query(), start + number * _TILE, stop, "query")

        def candidates(tiles: Iterable[int]) -> list[Any]:
            seen = replace(joined(list(map(tile, tiles))), start=start, end=end)
            return [found.evidence for found in method.search(method.index([seen]), stored)]

        likely = [min(max(int((at - start) / _TILE), 0), last) for at in evidence.moments]
        # A false nomination should cost a few seconds of decoding, not the whole stretch.
        if likely and not any(candidates([number]) for number in likely):
            return []
        reach = round(WINDOW / _TILE)
        near = [n for n in range(last + 1) if min((abs(n - m) for m in likely), default=0) <= reach]
        return [match for found in candidates(near) for match in method.verify(found, query, video)]


class SelfSearch(Verification):
    """The archive on both sides. `searched_up_to` says how far each video has been joined."""

    verifying = Settling

    def catch_up(self) -> None:
        new = {key for key, reached in self.ledger.searched_up_to.items() if not reached}
        if new and len(self.videos) > 1:
            self._settle(self._nominated(new, self.videos))
        self.ledger.whole -= self.ledger.pending
        self.settle_whole(list(self.ledger.pending))
        waiting = {key for pair in self.postponed for key in pair}
        self.ledger.searched_up_to |= dict.fromkeys(new - waiting, _JOINED)

    def join_again(self, groups: Mapping[str, list[str]]) -> bool:
        """Join once more with one video for each group. Returns whether that found a new pair.

        In a large group, each video's partners are all of that group, and hide any others.
        """
        reached, most = self.ledger.searched_up_to, min(self.run.settings.dedup.partners, REACH)
        crowded = {
            first
            for first, keys in groups.items()
            if len(keys) > most and any(reached[key] == _JOINED for key in keys)
        }
        if crowded and len(groups) > 1 and self._settle(self._nominated(crowded, groups)):
            return True
        met = (key for first in crowded for key in groups[first] if reached[key])
        reached |= dict.fromkeys(met, _JOINED_AS_GROUP)
        return False

    def is_settled(self, *keys: str) -> bool:
        """Whether two videos need no more searching, or cannot be searched in this run."""
        pair = self._shorter_first(*keys)
        return pair in self.ledger.whole or pair in self.troubles

    def settle_whole(self, pairs: Iterable[Pair]) -> bool:
        """Compare these from end to end. Returns whether any had yet to be compared so."""
        new = {self._shorter_first(*pair) for pair in pairs if not self.is_settled(*pair)}
        self.ledger.whole |= new
        self.ledger.pending |= new
        return self._settle(
            self._lead(pair, span, [], other.place)
            for pair in sorted(new)
            for span in self._spans(pair[0])
            for other in self.videos[pair[1]].stretches
        )

    def _settle(self, leads: Iterable[Lead]) -> bool:
        done = (self.ledger.compared - self.ledger.pending) | self.troubles.keys()
        leads = [lead for lead in leads if lead.pair not in done]
        if pairs := {lead.pair for lead in leads}:
            self.ledger.compared |= pairs
            self.ledger.pending |= pairs
            self.run.counts["pairs_searched"] += len(pairs)
            self._verify(leads)
        return bool(pairs)

    def _nominated(self, new: set[str], among: Iterable[str]) -> Iterator[Lead]:
        parts = [(key, part) for key in sorted(among) for part in self.videos[key].stretches]
        with self.run.timing("search"):
            meter = Meter(self.run.progress, "search")
            found, compared = join(self.run.cluster, self.shelf, parts, new, meter)
        self.run.counts["comparisons"] += compared
        moments: dict[tuple, dict[float, float]] = defaultdict(dict)
        for own, other, time, other_time, _ in sorted(found.tolist(), key=lambda row: -row[-1]):
            pair = self._shorter_first(parts[own][0], parts[other][0])
            if pair[0] != parts[own][0]:
                other, time = own, other_time
            spans = self._spans(pair[0])
            span = next((span for span in spans if time < span[1]), spans[-1])
            moments[pair, span, parts[other][1].place].setdefault(time // _TILE, time)
        for (pair, span, place), times in moments.items():
            yield self._lead(pair, span, list(times.values()), place)

    def _lead(self, pair: Pair, span: Span, moments: list, place: Place) -> Lead:
        seconds = min(span[1] - span[0], WINDOW * len(moments) or span[1])
        return Lead(pair, span[0], pickle.dumps(Nominated(span, moments, place)), 3 * seconds)

    def _spans(self, key: str) -> list[Span]:
        facts = self.videos[key].facts
        return stretches(facts.cuts, facts.seconds)

    def _shorter_first(self, *keys: str) -> Pair:
        shorter, longer = sorted(keys, key=lambda key: (self.videos[key].facts.seconds, key))
        return shorter, longer
