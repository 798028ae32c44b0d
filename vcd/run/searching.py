"""Searching the pairs that the ledger lacks, a block of queries and a wave of videos at a time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import ClassVar

from vcd.chunks import chunked
from vcd.progress import Meter
from vcd.run.fingerprinting import Content
from vcd.run.opening import Target
from vcd.run.reduce import merge_pair
from vcd.run.run import Run
from vcd.run.search_steps import Check, Lead, Searching, Unit, Verifying
from vcd.run.sources import real
from vcd.spark.packing import as_single_items
from vcd.spark.step import Trouble
from vcd.store.ledger import Ledger, Pair
from vcd.store.shelf import Shelf

# Rough seconds on one core. They share out work and space the commits.
_PER_STORED_BYTE = 1e-6
_PER_CHECK, _PER_SECOND, _PER_PIXEL_SECOND = 0.05, 0.02, 8e-8
_WAVE_COMMITS = 4  # a search is seldom as dear as it is reckoned, so its waves are longer
_FILES_TRIED = 3  # of those that hold one content
_CHECKS_PER_REDUCER = 5000


@dataclass
class Search:
    verifying: ClassVar[type[Verifying]] = Verifying

    run: Run
    shelf: Shelf
    ledger: Ledger
    queries: dict[str, Content]
    videos: dict[str, Content]
    commit: Callable[[], None]  # called whenever the ledger is fit to be saved
    troubles: dict[Pair, Trouble] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.troubles |= {p: Trouble("crash", why) for p, why in self.ledger.given_up().items()}

    @property
    def postponed(self) -> set[Pair]:
        """The pairs in trouble that the next run will try again."""
        return self.troubles.keys() - self.ledger.given_up().keys()

    def catch_up(self) -> None:
        waiting = self.ledger.pending - self.troubles.keys()
        retries = {pair for pair in waiting if not self._is_one_file(pair)}
        again, new = list(self._retry_blocks(retries)), list(self._new_blocks())
        total = sum(
            len(self._broadcasts(b)) * sum(map(self._cost, videos)) for b, videos in again + new
        )
        self._searched = Meter(self.run.progress, "search", total)
        self._verified = Meter(self.run.progress, "verify")
        for block, videos in again:
            for wave, leads in self._search(block, videos):
                ours, theirs = set(block), set(wave)
                pairs = {pair for pair in retries if pair[0] in ours and pair[1] in theirs}
                leads = [lead for lead in leads if lead.pair in pairs]
                self.ledger.pending -= pairs - {lead.pair for lead in leads}
                self.run.counts["pairs_searched"] += len(pairs)
                self._verify(leads)
        for block, videos in new:
            for wave, leads in self._search(block, videos):
                self.ledger.pending |= {lead.pair for lead in leads}
                self.ledger.searched_up_to |= dict.fromkeys(wave, self.ledger.queries[block[-1]])
                self.run.counts["pairs_searched"] += len(block) * len(wave)
                self._verify(leads)

    @property
    def _block_bytes(self) -> float:
        return self.shelf.settings.run.query_block_megabytes * 1e6

    def _blocks(self, queries: list[str]) -> Iterator[list[str]]:
        return chunked(queries, lambda key: self.queries[key].size, self._block_bytes)

    def _retry_blocks(self, pairs: set[Pair]) -> Iterator[tuple[list[str], list[str]]]:
        for block in self._blocks(sorted({query for query, _ in pairs})):
            ours = set(block)
            yield block, sorted({video for query, video in pairs if query in ours})

    def _new_blocks(self) -> Iterator[tuple[list[str], list[str]]]:
        """Blocks, in order, that each video has met either wholly or not at all."""
        numbers, reached = self.ledger.queries, self.ledger.searched_up_to
        marks = sorted(set(reached.values()))
        in_order = sorted(numbers, key=numbers.__getitem__)
        for _, alike in groupby(in_order, lambda key: bisect_left(marks, numbers[key])):
            queries = list(alike)
            if videos := [key for key, number in reached.items() if number < numbers[queries[0]]]:
                yield from ((block, videos) for block in self._blocks(queries))

    def _cost(self, video: str) -> float:
        return sum(map(_cost_of, self._units(video, self.videos[video])))

    def _search(
        self, block: list[str], videos: list[str]
    ) -> Iterator[tuple[list[str], list[Lead]]]:
        cluster = self.run.cluster
        as_stored = sorted(videos, key=lambda key: self.videos[key].stretches[0].place)
        for wave in chunked(as_stored, self._cost, _WAVE_COMMITS * self._work_between_commits()):
            units = [unit for key in wave for unit in self._units(key, self.videos[key])]
            tasks = as_single_items(cluster.tasks([(unit, _cost_of(unit)) for unit in units]))
            leads = []
            with self.run.timing("search"):
                for part in self._broadcasts(block):
                    fingerprints, owners = self.shelf.read_searchable(
                        "query", [u.places for u in part]
                    )
                    step = Searching(self.shelf, fingerprints, [part[n].key for n in owners])
                    leads += cluster.map(step, tasks, self._searched)
            yield wave, leads

    def _broadcasts(self, block: list[str]) -> list[list[Unit]]:
        """One, unless the block is a single query that is itself too large."""
        units = (unit for key in block for unit in self._units(key, self.queries[key]))
        return list(chunked(units, lambda unit: unit.size, self._block_bytes))

    def _units(self, key: str, content: Content) -> list[Unit]:
        if self.shelf.method_class.whole_videos:
            return [Unit(key, [stretch.place for stretch in content.stretches], content.size)]
        return [Unit(key, [stretch.place], stretch.size) for stretch in content.stretches]

    def _verify(self, leads: list[Lead]) -> None:
        cluster, by_pair = self.run.cluster, defaultdict(list)
        for lead in sorted(leads, key=lambda lead: (lead.pair[::-1], lead.start)):
            by_pair[lead.pair].append((lead, self._check_cost(lead)))
        # A file's match with itself stays pending, in case a copy of the file turns up.
        pairs = [pair for pair in by_pair if not self._is_one_file(pair)]
        costs = {pair: sum(cost for _, cost in by_pair[pair]) for pair in pairs}
        locations = {role: source.location for role, source in self.run.sources.items()}
        self._verified.total += sum(costs.values())
        self.commit()
        for wave in chunked(pairs, costs.__getitem__, self._work_between_commits()):
            work = [
                (Check(number, *self._targets(pair), lead.evidence), cost)
                for number, pair in enumerate(wave)
                for lead, cost in by_pair[pair]
            ]
            with self.run.timing("verify"):
                step, tasks = self.verifying(self.shelf, locations), cluster.tasks(work)
                parts = 1 + len(work) // _CHECKS_PER_REDUCER
                merged = dict(cluster.map_reduce(step, tasks, [merge_pair], parts, self._verified))
            self.run.counts["candidates"] += len(work)
            for number, pair in enumerate(wave):
                matches, trouble = merged.get(number, ([], None))
                if trouble:
                    self.troubles[pair] = trouble
                    if trouble.kind == "crash":
                        self.ledger.crashes.setdefault(pair, []).append(trouble.reason)
                else:
                    self.ledger.crashes.pop(pair, None)
                    self.ledger.pending.discard(pair)
                    self.ledger.matches.pop(pair, None)
                if len(matches) > len(self.ledger.matches.get(pair, [])):
                    self.ledger.matches[pair] = matches
            if self.troubles:
                self.run.check_sources()
            self.commit()

    def _check_cost(self, lead: Lead) -> float:
        facts = self.queries[lead.pair[0]].facts, self.videos[lead.pair[1]].facts
        pixels = sum(each.width * each.height for each in facts) / 2
        return _PER_CHECK + lead.seconds * (_PER_SECOND + _PER_PIXEL_SECOND * pixels)

    def _targets(self, pair: Pair) -> tuple[list[Target], list[Target]]:
        query, video = (
            [Target(file.path, each.id, each.facts.probe) for file in each.files[:_FILES_TRIED]]
            for each in (self.queries[pair[0]], self.videos[pair[1]])
        )
        return query, video

    def _is_one_file(self, pair: Pair) -> bool:
        query, video = self.queries[pair[0]], self.videos[pair[1]]
        return query.id == video.id and len({real(f.path) for f in query.files + video.files}) == 1

    def _work_between_commits(self) -> float:
        return self.shelf.settings.run.commit_seconds * self.run.cluster.cores


def _cost_of(unit: Unit) -> float:
    return _PER_STORED_BYTE * (unit.size + 1000)
