"""The reduce steps of a de-duplication: by pair, and then by set of related videos."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from vcd.errors import ItemError
from vcd.match import Box, Match
from vcd.pipeline.fingerprint import Catalog
from vcd.pipeline.publish import Staged
from vcd.pipeline.run import Run
from vcd.pipeline.verify import answers, paired
from vcd.results.duplicates import (
    Comparison,
    CrowdedGroup,
    Finding,
    Follower,
    PairToCompare,
    PairToSearch,
    SearchedPair,
    are_related,
    counted_matches,
    next_findings,
)
from vcd.results.occurrences import Occurrence, Reporting
from vcd.results.programme import Programme
from vcd.results.reasons import Standing
from vcd.results.verdicts import REJECTED
from vcd.settings.dedup import DedupSettings
from vcd.spark.cluster import Batches, Cluster, to_each
from vcd.spark.reducing import Keyed, reduce_groups
from vcd.storage import schemas
from vcd.storage.output import file_count, user_table
from vcd.storage.table import Table

_COMPONENTS = pa.schema({"content": pa.int64(), "component": pa.int64()})
_CONTENT = "xxhash64(regexp_extract({}, '^[^#@]*', 0))"  # of a programme's key


class MergedPairs(NamedTuple):
    occurrences: Table
    pairs: Table  # of `SearchedPair`
    components: Table  # the set of related videos that each content is in, if any


class NextStep(NamedTuple):
    to_search: Table
    to_compare: Table
    crowded: Table
    followers: Table
    standings: Table
    identical: Table  # an `Occurrence` for each content with several files


class _Answer(NamedTuple):
    query: Programme
    video: Programme
    is_whole: bool
    matches: list[Match]
    error: ItemError | None


class _Related(NamedTuple):
    query_key: str
    video_key: str


class _Video(NamedTuple):
    programme: Programme


def merge_pairs(run: Run, catalog: Catalog, videos: DataFrame, reporting: Reporting) -> MergedPairs:
    cluster, key = run.cluster, "query_key || video_key"
    answered = Keyed(paired(answers(run, catalog), videos, videos, repeats=True), _Answer, key)
    merging = _Merging(reporting, run.settings.dedup)
    occurrences, pairs, related = reduce_groups(
        cluster, [answered], merging, Occurrence, SearchedPair, _Related
    )
    edges = cluster.read(related).selectExpr(*map(_CONTENT.format, _Related._fields))
    return MergedPairs(occurrences, pairs, cluster.save(components_of(cluster, edges)))


def components_of(cluster: Cluster, edges: DataFrame) -> DataFrame:
    """The `component` of each `content`, given pairs of them as 64-bit hashes."""
    return cluster.map_batches(edges.toDF("a", "b").repartition(1), _components, _COMPONENTS)


def next_step(
    run: Run, videos: DataFrame, merged: MergedPairs, comparisons: Table, reporting: Reporting
) -> NextStep:
    read = run.cluster.read

    def in_components(rows: DataFrame, key: str, how: str = "inner") -> DataFrame:
        rows = rows.withColumn("content", F.expr(_CONTENT.format(key)))
        return rows.join(read(merged.components), "content", how)

    members = in_components(videos, "key", "left")
    members = members.where("component is not null or programme.copies > 1")
    compared = read(comparisons).where(f"not is_failed or run = '{run.id}'")
    inputs = [
        Keyed(members, _Video, "coalesce(component, content)"),
        Keyed(in_components(read(merged.pairs), "query_key"), SearchedPair, "component"),
        Keyed(in_components(compared, "query_key"), Comparison, "component"),
    ]
    outputs = PairToSearch, PairToCompare, CrowdedGroup, Follower, Standing, Occurrence
    deciding = _Deciding(reporting, run.settings.dedup)
    return NextStep(*reduce_groups(run.cluster, inputs, deciding, *outputs))


def stage_groups(run: Run, files: Table, standings: Table) -> Staged:
    """The group that saves most is number 1."""
    read = run.cluster.read
    rows = read(files).where("role = 'archive' and size(searched) > 0").drop("reason")
    protection = """case
        when is_postponed then 'could not be read just now'
        when is_in_doubt then 'the file that holds it could not be read just now'
        when is_judged_apart then 'judged not a copy'
        when is_kept then 'named by --keep'
    end"""
    doubted = read(files.select("path", "is_postponed")).where("is_postponed").distinct()
    doubted = doubted.selectExpr("path as kept_as", "true as is_in_doubt")
    rows = rows.join(read(standings), "content_id").join(doubted, "kept_as", "left")
    rows = rows.withColumn("protection", F.expr(protection))
    keep = "(path = kept_as or protection is not null)"
    rows = rows.selectExpr(
        *("`group` as first", "path as video", "bytes", "seconds", "width", "height", "content_id"),
        f"{keep} as keep",
        f"if({keep}, path, kept_as) as kept_as",
        f"if({keep}, 1D, covered) as covered",
        "coalesce(protection, if(path = first_path, reason, reason_for_copies)) as reason",
    )
    saved = run.cluster.save(rows)
    savings = read(saved).groupBy("first").agg(F.expr("sum(if(keep, 0, bytes)) as saving"))
    numbers = savings.selectExpr(
        "first", "row_number() over (order by saving desc, first) as `group`"
    )
    count = file_count(user_table(run.home, "groups"), saved.count())
    numbered = read(saved).join(numbers, "first").repartition(count, "first")
    numbered = numbered.sortWithinPartitions("group", F.desc("keep"), "video")
    (staged,) = run.cluster.write(numbered, lambda batches: to_each(batches, 1), schemas.GROUPS)
    return Staged("groups", staged, count)


@dataclass
class _Merging:
    reporting: Reporting
    settings: DedupSettings

    def __call__(self, answered: list[_Answer]) -> Iterator[Occurrence | SearchedPair | _Related]:
        query, video, *_ = answered[0]
        whole, has_failed = [a for a in answered if a.is_whole], any(a.error for a in answered)
        pieces = (
            m for each in (answered if has_failed else whole or answered) for m in each.matches
        )
        occurrences = self.reporting.occurrences(query, video, pieces)
        if query.key == video.key:  # a repeat says nothing about which files are spare
            yield from (each._replace(rows=video.copies, is_repeat=True) for each in occurrences)
            return
        yield from (each._replace(rows=query.copies + video.copies - 1) for each in occurrences)
        pair = SearchedPair(
            query.key, video.key, counted_matches(occurrences), bool(whole) or has_failed
        )
        yield pair
        if are_related(query, video, pair, self.settings):
            yield _Related(query.key, video.key)


@dataclass
class _Deciding:
    reporting: Reporting
    settings: DedupSettings

    def __call__(
        self, members: list[_Video], pairs: list[SearchedPair], comparisons: list[Comparison]
    ) -> Iterator[Finding | Occurrence]:
        videos = dict(sorted((each.programme.key, each.programme) for each in members))
        judged_apart = set()
        for video in (video for video in videos.values() if video.copies > 1 and video.seconds):
            whole = Match(0.0, video.seconds, 0.0, video.seconds, 1.0, False, 0.0, Box(), Box())
            yield (
                same := self.reporting.occurrence(video, video, whole)._replace(rows=video.copies)
            )
            if same.verdict == REJECTED:
                judged_apart.add(video.content_id)
        inside = sorted((pair for pair in pairs if pair.video_key in videos), key=lambda p: p[:2])
        yield from next_findings(videos, inside, comparisons, self.settings, judged_apart)


def _components(batches: Batches) -> Iterator[pa.Table]:
    """In one task, as it takes only some 60 bytes for each related pair."""
    if not (received := list(batches)):
        return

    edges = np.array([column.to_numpy() for column in pa.Table.from_batches(received).columns])
    contents, ends = np.unique(edges, return_inverse=True)
    graph = coo_array((np.ones(edges.shape[1], bool), tuple(ends)), shape=(len(contents),) * 2)
    _, labels = connected_components(graph, directed=False)
    _, firsts = np.unique(labels, return_index=True)
    yield pa.table([contents, contents[firsts][labels]], schema=_COMPONENTS)
