"""Aggregate: by video, merge each pair's segments and tell which of rival queries aired."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import DataFrame

from vcd.digests import digest, source_digest
from vcd.match import Match
from vcd.pipeline.fingerprint import Catalog, decoder_version
from vcd.pipeline.mappers.comparing import BeatenVariants, ComparingVariants, Variants
from vcd.pipeline.run import Run
from vcd.pipeline.verify import answers, paired, programmes
from vcd.results.occurrences import Occurrence, Reporting
from vcd.results.programme import Programme
from vcd.results.rivals import Rival, level_sets, ties, unbeaten
from vcd.results.verdicts import REJECTED
from vcd.spark.mapping import run_mapper
from vcd.spark.reducing import Keyed, reduce_groups
from vcd.storage.table import Table

_LONGEST_VARIANT = 180.0  # seconds; longer rivals are versions of a work, and dear to decode again
_PER_SECOND = 0.035  # of a video or a variant: rough seconds on one core


class Pieces(NamedTuple):
    """What one candidate proved."""

    query: Programme
    video: Programme
    matches: list[Match]


def aggregate(run: Run, catalog: Catalog, videos: DataFrame, reporting: Reporting) -> Table:
    """Returns the table of `Occurrence`."""
    version = source_digest("results/compare_variants.py"), decoder_version()
    evidence = catalog.store.method_class.evidence
    beaten = run.stage_table(evidence, "variants", BeatenVariants, version)

    def by_video() -> list[Table]:
        proven = answers(run, catalog).where("size(matches) > 0")
        inputs = [
            Keyed(paired(proven, programmes(run, catalog, "query"), videos), Pieces, "video_key"),
            Keyed(run.cluster.read(beaten), BeatenVariants, "video_key"),
        ]
        return reduce_groups(run.cluster, inputs, _Judging(reporting), Occurrence, Variants)

    occurrences, undecided = by_video()
    if not undecided.files():
        return occurrences
    mapper = ComparingVariants(catalog.store, beaten, run.postponed)
    with run.timing("verify"):
        items, meter = run.cluster.read(undecided), run.meter("compare rivals")
        run_mapper(run.cluster, mapper, items, meter, "name", ["-cost"])
    return by_video()[0]


@dataclass
class _Judging:
    reporting: Reporting

    def __call__(
        self, pieces: list[Pieces], looks: list[BeatenVariants]
    ) -> Iterator[Occurrence | Variants]:
        queries = {own.query.key: own.query for own in pieces}
        by_query: dict[str, list[Match]] = defaultdict(list)
        for own in pieces:
            by_query[own.query.key] += own.matches
        found = {
            Rival(query.name, key, query.seconds, each.match): each
            for key, query in queries.items()
            for each in self.reporting.occurrences(query, pieces[0].video, by_query[key])
        }
        standing = unbeaten([rival for rival, each in found.items() if each.verdict != REJECTED])
        beaten, answered = set[Rival](), {look.name: look.positions for look in looks}
        for level in level_sets(standing):
            name = digest([(rival.query, rival.match.spans) for rival in level], 32)
            beaten.update(level[position] for position in answered.get(name, ()))
            if name not in answered and (seconds := level[0].seconds) <= _LONGEST_VARIANT:
                variants, matches = [queries[r.query] for r in level], [r.match for r in level]
                cost = _PER_SECOND * seconds * (len(level) + 1)
                yield Variants(name, pieces[0].video, variants, matches, cost)
        best = dict.fromkeys(rival for rival in standing if rival not in beaten)
        tied = {rival: other.path for rival, other in ties(list(best)).items()}
        for rival, each in found.items():
            yield each._replace(best=rival in best, tied_with=tied.get(rival))
