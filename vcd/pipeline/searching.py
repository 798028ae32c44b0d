"""Searching the pairs that the ledger lacks, a block of queries and a wave of videos at a time."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from vcd.chunks import chunked
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.search_steps import Lead, Searching, Unit
from vcd.pipeline.verification import Verification
from vcd.progress import Meter
from vcd.spark.packing import as_single_items
from vcd.storage.ledger import Pair

_PER_STORED_BYTE = 1e-6  # rough seconds on one core, which share out work and space the commits
_WAVE_COMMITS = 4  # a search is seldom as dear as it is reckoned, so its waves are longer


class Search(Verification):
    def catch_up(self) -> None:
        waiting = self.ledger.pending - self.troubles.keys()
        retries = {pair for pair in waiting if not self._is_one_file(pair)}
        again, new = list(self._retry_blocks(retries)), list(self._new_blocks())
        total = sum(
            len(self._broadcasts(b)) * sum(map(self._cost, videos)) for b, videos in again + new
        )
        searched = Meter(self.run.progress, "search", total)
        for block, videos in again:
            for wave, leads in self._search(block, videos, searched):
                ours, theirs = set(block), set(wave)
                pairs = {pair for pair in retries if pair[0] in ours and pair[1] in theirs}
                leads = [lead for lead in leads if lead.pair in pairs]
                self.ledger.pending -= pairs - {lead.pair for lead in leads}
                self.run.counts["pairs_searched"] += len(pairs)
                self._verify(leads)
        waiting_leads: list[Lead] = []  # those of several blocks, which may share what is decoded
        spent = 0.0
        for block, videos in new:
            for wave, leads in self._search(block, videos, searched):
                self.ledger.pending |= {lead.pair for lead in leads}
                self.ledger.searched_up_to |= dict.fromkeys(wave, self.ledger.queries[block[-1]])
                self.run.counts["pairs_searched"] += len(block) * len(wave)
                waiting_leads += leads
                spent += sum(map(self._cost, wave)) + sum(map(self._check_cost, leads))
                if spent > _WAVE_COMMITS * self._work_between_commits():
                    self._verify(waiting_leads)
                    waiting_leads, spent = [], 0.0
        if spent:
            self._verify(waiting_leads)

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
        self, block: list[str], videos: list[str], meter: Meter
    ) -> Iterator[tuple[list[str], list[Lead]]]:
        cluster = self.run.cluster
        as_stored = sorted(videos, key=lambda key: self.videos[key].stretches[0].place)
        for wave in chunked(as_stored, self._cost, _WAVE_COMMITS * self._work_between_commits()):
            units = [unit for key in wave for unit in self._units(key, self.videos[key])]
            tasks = as_single_items(cluster.tasks([(unit, _cost_of(unit)) for unit in units]))
            leads = []
            with self.run.timing("search"):
                for part in self._broadcasts(block):
                    queries = self.shelf.read_joined("query", [unit.places for unit in part])
                    step = Searching(self.shelf, queries, [unit.key for unit in part])
                    leads += cluster.map(step, tasks, meter)
            yield wave, leads

    def _broadcasts(self, block: list[str]) -> list[list[Unit]]:
        """One, unless the block is a single query that is itself too large."""
        units = (unit for key in block for unit in self._units(key, self.queries[key]))
        return list(chunked(units, lambda unit: unit.size, self._block_bytes))

    def _units(self, key: str, content: Content) -> list[Unit]:
        if self.shelf.method_class.whole_videos:
            return [Unit(key, [stretch.place for stretch in content.stretches], content.size)]
        return [Unit(key, [stretch.place], stretch.size) for stretch in content.stretches]


def _cost_of(unit: Unit) -> float:
    return _PER_STORED_BYTE * (unit.size + 1000)
