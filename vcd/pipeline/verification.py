"""Verifying leads, a wave of pairs at a time, and committing what came of them to the ledger."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import ClassVar

from vcd.chunks import chunked
from vcd.errors import VcdError
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.opening import Target
from vcd.pipeline.reduce import merge_pair
from vcd.pipeline.run import Run
from vcd.pipeline.search_steps import Check, Lead, Verifying
from vcd.progress import Meter
from vcd.spark.step import Trouble
from vcd.storage.ledger import Ledger, Pair
from vcd.storage.locations import real
from vcd.storage.shelf import Shelf

# Rough seconds on one core. They share out work and space the commits.
_PER_CHECK, _PER_SECOND, _PER_PIXEL_SECOND = 0.05, 0.006, 3e-8
_FILES_TRIED = 3  # of those that hold one content
_CHECKS_PER_REDUCER = 5000


@dataclass
class Verification:
    """What a search of queries and the archive's search of itself share."""

    verifying: ClassVar[type[Verifying]] = Verifying

    run: Run
    shelf: Shelf
    ledger: Ledger
    queries: dict[str, Content]
    videos: dict[str, Content]
    troubles: dict[Pair, Trouble] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.troubles |= {p: Trouble("crash", why) for p, why in self.ledger.given_up().items()}
        self._verified = Meter(self.run.progress, "verify")
        self._commit_due = time.monotonic() + self.run.settings.run.commit_seconds / 2

    @property
    def postponed(self) -> set[Pair]:
        """The pairs in trouble that the next run will try again."""
        return self.troubles.keys() - self.ledger.given_up().keys()

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Saves the ledger at the end, also after an error of vcd's own."""
        try:
            yield
        except VcdError:
            with suppress(OSError, VcdError):
                self._save()
            raise
        self._save()

    def _verify(self, leads: list[Lead]) -> None:
        cluster, by_pair = self.run.cluster, defaultdict(list)
        for lead in _by_shared_file(leads):
            if self._are_programmes_of_one_file(lead.pair):
                self.ledger.pending.discard(lead.pair)
            else:
                by_pair[lead.pair].append((lead, self._check_cost(lead)))
        # A file's match with itself stays pending, in case a copy of the file turns up.
        pairs = [pair for pair in by_pair if not self._is_one_file(pair)]
        costs = {pair: sum(cost for _, cost in by_pair[pair]) for pair in pairs}
        locations = {role: source.location for role, source in self.run.sources.items()}
        self._verified.total += sum(costs.values())
        self._commit_if_due()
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
            self._commit_if_due()

    def _check_cost(self, lead: Lead) -> float:
        facts = self.queries[lead.pair[0]].facts, self.videos[lead.pair[1]].facts
        pixels = sum(each.width * each.height for each in facts) / 2
        return _PER_CHECK + lead.seconds * (_PER_SECOND + _PER_PIXEL_SECOND * pixels)

    def _targets(self, pair: Pair) -> tuple[list[Target], list[Target]]:
        query, video = (
            [each.target(file) for file in each.files[:_FILES_TRIED]]
            for each in (self.queries[pair[0]], self.videos[pair[1]])
        )
        return query, video

    def _are_programmes_of_one_file(self, pair: Pair) -> bool:
        query, video = self.queries[pair[0]], self.videos[pair[1]]
        programmes = {query.programme, video.programme} - {None}
        return query.id == video.id and len(programmes) > 1

    def _is_one_file(self, pair: Pair) -> bool:
        query, video = self.queries[pair[0]], self.videos[pair[1]]
        return query.id == video.id and len({real(f.path) for f in query.files + video.files}) == 1

    def _work_between_commits(self) -> float:
        return self.shelf.settings.run.commit_seconds * self.run.cluster.cores

    def _commit_if_due(self) -> None:
        """A large ledger is saved less often, so that saving takes at most a tenth of the time."""
        if (began := time.monotonic()) >= self._commit_due:
            self._save()
            took = time.monotonic() - began
            self._commit_due = began + max(self.run.settings.run.commit_seconds / 2, 10 * took)

    def _save(self) -> None:
        self.run.check_locks()
        self.ledger.save(self.run.folders["output"])


def _by_shared_file(leads: list[Lead]) -> list[Lead]:
    """Side by side with the others of its busier file, which then stays open and decoded."""
    uses = Counter(key for lead in leads for key in lead.pair)
    return sorted(
        leads, key=lambda lead: (max((uses[key], key) for key in lead.pair), lead.pair, lead.start)
    )
