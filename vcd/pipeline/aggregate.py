"""Aggregate: by video, join each pair's segments and tell which of rival queries aired."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.digests import digest, source_digest
from vcd.match import SIDES, EvidenceKind, Match
from vcd.pipeline.fingerprint import Catalogs, decoder_version, first_of
from vcd.pipeline.mappers.comparing import BeatenVariants, ComparingVariants, Variants
from vcd.pipeline.mappers.cross_checking import CheckedPair, CrossChecking, PairToCheck
from vcd.pipeline.run import Run
from vcd.pipeline.search import search_version
from vcd.pipeline.verify import PROGRAMME_ID, answers, paired, programmes, segments_table
from vcd.results.evidence import joined_evidence
from vcd.results.merge import merge_matches
from vcd.results.occurrences import Occurrence, Reporting
from vcd.results.programme import Programme, Sides
from vcd.results.rivals import Rival, beaten_by_sound, level_sets, ties, unbeaten
from vcd.results.verdicts import REJECTED
from vcd.spans import duration
from vcd.spark.mapping import run_mapper
from vcd.spark.reducing import Keyed, reduce_groups
from vcd.storage.table import Table

_LONGEST_VARIANT = 180.0  # seconds; longer rivals are versions of a work, and dear to decode again
# Rough seconds on one core: for a second of a variant, to check a match, and to hear a second.
_PER_SECOND, _PER_CHECK, _PER_HEARD_SECOND = 0.035, 0.2, 0.005


class Pieces(NamedTuple):
    """What one candidate proved."""

    query: Sides
    video: Sides
    matches: list[Match]


def aggregate(
    run: Run, catalogs: Catalogs, videos: dict[EvidenceKind, DataFrame], reporting: Reporting
) -> Table:
    """Returns the table of `Occurrence`."""
    stores = {kind: catalog.store for kind, catalog in catalogs.items()}
    version = source_digest("results/compare_variants.py"), decoder_version()
    beaten = run.stage_table("picture", "variants", BeatenVariants, version)
    code = source_digest("results/evidence.py", "results/merge.py", "pipeline/cross_check.py")
    versions = [*map(search_version, stores.values()), decoder_version(), code]
    checked = run.stage_table("both", "checks", CheckedPair, versions)

    def by_video() -> list[Table]:
        inputs = [
            Keyed(_pieces(run, catalogs, videos), Pieces, "video_id"),
            Keyed(run.cluster.read(checked), CheckedPair, "video_id"),
            Keyed(run.cluster.read(beaten), BeatenVariants, PROGRAMME_ID.format("video_key")),
        ]
        outputs = Occurrence, PairToCheck, Variants
        return reduce_groups(run.cluster, inputs, _Judging(reporting), *outputs)

    occurrences, unchecked, undecided = by_video()
    with run.timing("verify"):
        if unchecked.files():
            checking = CrossChecking(stores, checked, run.postponed)
            items, meter = run.cluster.read(unchecked), run.meter("join picture and sound")
            run_mapper(run.cluster, checking, items, meter, "name", ["-cost"])
            occurrences, _, undecided = by_video()
        if undecided.files():
            comparing = ComparingVariants(first_of(catalogs).store, beaten, run.postponed)
            items, meter = run.cluster.read(undecided), run.meter("compare rivals")
            run_mapper(run.cluster, comparing, items, meter, "name", ["-cost"])
            occurrences = by_video()[0]
    return occurrences


def _pieces(run: Run, catalogs: Catalogs, videos: dict[EvidenceKind, DataFrame]) -> DataFrame:
    queries = {kind: programmes(run, catalog, "query") for kind, catalog in catalogs.items()}
    present = [kind for kind, catalog in catalogs.items() if catalog.roles()]

    def of_kind(kind: EvidenceKind) -> DataFrame:
        proven = answers(run, catalogs[kind]).where("size(matches) > 0")
        rows = paired(proven, queries[kind], videos[kind])
        other: EvidenceKind = "sound" if kind == "picture" else "picture"
        for side, known in zip(SIDES, (queries, videos), strict=True):
            key, further = f"{side}_id", f"if(false, {side}, null)"
            rows = rows.selectExpr("*", f"{PROGRAMME_ID.format(f'{side}_key')} as {key}")
            if other in present:
                further = f"{side}_{other}"
                same = known[other].selectExpr(
                    f"{PROGRAMME_ID.format('key')} {key}", f"programme {further}"
                )
                rows = rows.join(same, key, "left")
            picture, sound = (side, further) if kind == "picture" else (further, side)
            rows = rows.withColumn(side, F.expr(f"struct({picture} picture, {sound} sound)"))
        return rows.select("video_id", *Pieces._fields)

    answered = [kind for kind in catalogs if segments_table(run, catalogs[kind]).files()]
    return reduce(lambda a, b: a.union(b), map(of_kind, answered or present[:1]))


@dataclass
class _Judging:
    reporting: Reporting

    def __call__(
        self, pieces: list[Pieces], checks: list[CheckedPair], looks: list[BeatenVariants]
    ) -> Iterator[Occurrence | PairToCheck | Variants]:
        by_query: dict[Sides, list[Match]] = defaultdict(list)
        for own in pieces:
            by_query[own.query] += own.matches
        checked = {each.name: each.matches for each in checks}
        found: dict[Rival, Occurrence] = {}
        queries: dict[str, Programme] = {}
        for query, matches in by_query.items():
            video = pieces[0].video
            pair = self._pair(query, video, matches)
            if pair.name not in checked and query.picture and video.picture and query.sound:
                yield pair
            for match in checked.get(pair.name) or joined_evidence(pair.pictures, pair.sounds):
                ours, theirs = query.showing(match), video.showing(match)
                queries[ours.key] = ours
                for each in self.reporting.less_ignored(ours, theirs, match):
                    if match.evidence == "sound" and query.picture and video.picture:
                        yield each._replace(best=False)  # other pictures were shown
                    else:
                        found[Rival(ours.name, ours.key, ours.seconds, each.match)] = each

        standing = unbeaten([rival for rival, each in found.items() if each.verdict != REJECTED])
        beaten, answered = set[Rival](), {look.name: look.positions for look in looks}
        for level in level_sets(standing):
            name = digest([(rival.query, rival.match.spans) for rival in level], 32)
            beaten.update(level[position] for position in answered.get(name, ()))
            beaten.update(beaten_by_sound([rival for rival in level if rival not in beaten]))
            is_seen = level[0].match.evidence != "sound" and level[0].seconds <= _LONGEST_VARIANT
            if name not in answered and is_seen:
                variants, matches = [queries[r.query] for r in level], [r.match for r in level]
                cost = _PER_SECOND * level[0].seconds * (len(level) + 1)
                yield Variants(name, pieces[0].video.either, variants, matches, cost)
        best = dict.fromkeys(rival for rival in standing if rival not in beaten)
        tied = {rival: other.path for rival, other in ties(list(best)).items()}
        for rival, each in found.items():
            yield each._replace(best=rival in best, tied_with=tied.get(rival))

    def _pair(self, query: Sides, video: Sides, matches: list[Match]) -> PairToCheck:
        pictures = [match for match in matches if match.evidence == "picture"]
        pictures = merge_matches(pictures, self.reporting.exact_ends)
        sounds = merge_matches(match for match in matches if match.evidence == "sound")
        keys = [own and own.key for own in (*query, *video)]
        name = digest([keys, repr(pictures), repr(sounds)], 32)
        cost = sum(_PER_CHECK + _PER_HEARD_SECOND * duration(m.spans[1]) for m in pictures + sounds)
        return PairToCheck(name, query, video, pictures, sounds, cost)
