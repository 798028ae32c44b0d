"""`vcd dedup`: the archive against itself, in rounds, until it is known which files are spare."""

from collections.abc import Callable
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.digests import source_digest
from vcd.methods.votes import WINDOW
from vcd.pipeline.fingerprint import Catalog, Catalogs, decoder_version
from vcd.pipeline.grouping import merge_pairs, next_step, stage_groups
from vcd.pipeline.mappers.comparing import ComparingVersions
from vcd.pipeline.mappers.verifying import VerifyingDuplicates
from vcd.pipeline.publish import Staged, stage_matches
from vcd.pipeline.repeats import stage_repeats
from vcd.pipeline.run import Run
from vcd.pipeline.search import search, search_version
from vcd.pipeline.self_join import nominate
from vcd.pipeline.verify import PAIR, paired, programmes, verify, videos_less_ignored
from vcd.results.duplicates import Comparison
from vcd.results.occurrences import Reporting
from vcd.spark.mapping import run_mapper
from vcd.storage.table import Table


class Nomination(NamedTuple):
    """A stretch of the shorter of two videos, and one of the other. A pair's lie in one file."""

    query_key: str
    video_key: str
    query_start: float
    query_end: float
    video_start: float
    is_whole: bool  # all of the pair is to be searched
    moments: list[float]  # of the query, likeliest first


class Joined(NamedTuple):
    key: str  # of a video, or a digest of a group


def dedup_stages(
    run: Run, catalogs: Catalogs, reporting: Reporting
) -> Callable[[Table], list[Staged]]:
    catalog = catalogs["picture"]
    cluster, pairs = run.cluster, _NominatedPairs(run, catalog)
    version = source_digest("differences/*.py"), decoder_version()
    comparisons = run.stage_table(pairs.evidence, "versions", Comparison, version)
    comparing = ComparingVersions(catalog.store, comparisons, run.postponed, run.id)
    clips = search(run, catalog) if "ignore" in run.locations else None
    pairs.join_new_videos()
    found = None
    while True:
        if not found or pairs.has_grown:
            pairs.verify()
            videos = videos_less_ignored(run, catalog, clips, "archive")
            found = merge_pairs(run, catalog, videos, reporting)
        step = next_step(run, videos, found, comparisons, reporting)
        if step.to_search.files():
            pairs.add_whole(cluster.read(step.to_search))
        elif pairs.join_crowded(step.crowded, step.followers):
            continue
        elif step.to_compare.files():
            with run.timing("verify"):
                items, meter = cluster.read(step.to_compare), run.meter("compare versions")
                run_mapper(cluster, comparing, items, meter, "name", ["-cost"])
        else:
            break
    if run.postponed.files():
        run.check_sources()
    occurrences = found.occurrences, step.identical
    return lambda files: [
        stage_groups(run, files, step.standings),
        stage_repeats(run, files, found.occurrences, step.followers),
        *stage_matches(run, files, *occurrences),
    ]


class _NominatedPairs:
    def __init__(self, run: Run, catalog: Catalog) -> None:
        self._run, self._catalog, self._read = run, catalog, run.cluster.read
        self.evidence = catalog.store.method_class.evidence
        code = source_digest("pipeline/self_join.py")
        version = search_version(catalog.store), run.settings.dedup.partners, code
        self._nominations = run.stage_table(self.evidence, "nominations", Nomination, version)
        #: The videos that took part in the last join. One that was away for it has to join again.
        self._joined = run.stage_table(self.evidence, "joined", Joined, version)
        self._joined_groups = run.stage_table(self.evidence, "joined-groups", Joined, version)
        if self._nominations.set_aside():
            for table in self._joined, self._joined_groups:
                table.delete(table.files())
        self.has_grown = False

    def join_new_videos(self) -> None:
        videos = self._marked(self._keys(), self._read(self._joined), is_new=False)
        if (saved := self._run.cluster.save(videos)).total("is_new"):
            self._join(self._read(saved))
            self._joined.delete(self._joined.files())
            self._joined.take_over(saved)

    def join_crowded(self, crowded: Table, followers: Table) -> bool:
        """Join again with one video for each group, if a large one has changed."""
        if not crowded.files():
            return False
        known = self._read(self._joined_groups).selectExpr("key as members")
        changed = self._run.cluster.save(self._read(crowded).join(known, "members", "anti"))
        if not changed.files():
            return False
        firsts = self._keys().join(self._read(followers), "key", "anti")
        self._join(self._marked(firsts, self._read(changed), is_new=True))
        digests = self._read(changed).selectExpr("members as key").repartition(1)
        self._joined_groups.take_over(self._run.cluster.save(digests))
        return True

    def add_whole(self, pairs: DataFrame) -> None:
        """Have these searched from end to end."""
        for side in "query", "video":
            spans = self._stretches().selectExpr(
                f"key as {side}_key", f"start as {side}_start", f"end as {side}_end"
            )
            pairs = pairs.join(spans, f"{side}_key")
        self._add(
            pairs.selectExpr("*", "true as is_whole", "array_remove(array(0D), 0D) as moments")
        )

    def verify(self) -> None:
        run, catalog = self._run, self._catalog
        places = self._stretches().selectExpr("key as video_key", "start as video_start", "place")
        nominated = self._read(self._nominations).join(places, ["video_key", "video_start"])
        length = "query_end - query_start"
        seconds = f"3 * if(is_whole, {length}, least({length}, {WINDOW} * size(moments)))"
        queries, videos = (programmes(run, catalog, "archive") for _ in PAIR)
        candidates = paired(
            nominated.withColumn("seconds", F.expr(seconds)), queries, videos, repeats=True
        )
        verify(run, catalog, candidates, VerifyingDuplicates, self._nominations)
        self.has_grown = False

    def _join(self, videos: DataFrame) -> None:
        found = nominate(self._run, self._catalog, videos)
        new = found.join(self._read(self._nominations.select(*PAIR)), PAIR, "anti")
        self._add(new.withColumn("is_whole", F.lit(False)))

    def _add(self, nominations: DataFrame) -> None:
        is_first = "row_number() over (partition by query_key, video_key order by query_start) = 1"
        rows = nominations.select(*Nomination._fields).withColumn("is_first", F.expr(is_first))
        saved = self._run.cluster.save(rows)
        self._run.counts["pairs_searched"] += saved.total("is_first")
        self.has_grown |= bool(saved.files())
        self._nominations.take_over(saved)

    def _keys(self) -> DataFrame:
        return programmes(self._run, self._catalog, "archive").select("key")

    def _marked(self, keys: DataFrame, listed: DataFrame, is_new: bool) -> DataFrame:
        """With `is_new`, which is as given for those listed and the opposite for the rest."""
        marks = listed.select("key", F.lit(is_new).alias("is_new")).distinct()
        return keys.repartition("key").join(marks, "key", "left").fillna({"is_new": not is_new})

    def _stretches(self) -> DataFrame:
        rows = self._read(self._catalog.programmes.select("side", "key", "stretches"))
        return rows.where("side = 'archive'").selectExpr("key", "inline(stretches)")
