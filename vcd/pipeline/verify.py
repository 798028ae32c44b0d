"""Verify: give an answer to each candidate that lacks one, and whose two videos are here."""

from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.digests import source_digest
from vcd.pipeline.catalog.rows import POSTPONED
from vcd.pipeline.fingerprint import Catalog, Catalogs, decoder_version, stored_rows
from vcd.pipeline.mappers.verifying import Segments, Verifying, VerifyingCandidates
from vcd.pipeline.run import Run
from vcd.pipeline.search import search_version
from vcd.spark.mapping import run_mapper
from vcd.storage.readings import ATTEMPTS
from vcd.storage.table import Table

PAIR = ["query_key", "video_key"]
#: `Programme.id`, of a key.
PROGRAMME_ID = "substring_index({}, '@', 1)"
CANDIDATE = [*PAIR, "query_start", "video_start", "is_whole"]
# Rough seconds on one core.
_COST = """0.05D + seconds * (
    0.006D + 1.5e-8 * (query.width * query.height + video.width * video.height)
)"""


def segments_table(run: Run, catalog: Catalog) -> Table:
    code = source_digest(
        "match.py",
        "results/merge.py",
        "results/repeats.py",
        "pipeline/matching.py",
        "pipeline/mappers/verifying.py",
    )
    version = [search_version(catalog.store), decoder_version(), code]
    return run.stage_table(catalog.store.method_class.evidence, "segments", Segments, version)


def programmes(run: Run, catalog: Catalog, *roles: str) -> DataFrame:
    """The `key` and `programme` of those with one of these roles."""
    rows = run.cluster.read(catalog.programmes.select("key", "roles", "programme"))
    return rows.where(F.arrays_overlap("roles", F.array(*map(F.lit, roles)))).drop("roles")


def paired(
    rows: DataFrame, queries: DataFrame, videos: DataFrame, repeats: bool = False
) -> DataFrame:
    """Adds the programmes `query` and `video`. A file is paired with itself only for `repeats`."""
    for side, own in ("query", queries), ("video", videos):
        rows = rows.join(
            own.selectExpr(f"key as {side}_key", f"programme as {side}"), f"{side}_key"
        )
    is_left_out = "false" if repeats else "coalesce(query.only_file = video.only_file, false)"
    is_one_programme = "query.number <=> video.number"
    return rows.where(
        f"query.content_id != video.content_id or ({is_one_programme} and not {is_left_out})"
    )


def answers(run: Run, catalog: Catalog) -> DataFrame:
    """For each candidate that was tried: `matches` or an `error`, and whether that `is_final`."""
    crashes = "size(collect_set(if(error.kind = 'crash', run, null)))"
    return (
        run.cluster.read(segments_table(run, catalog))
        .groupBy(*CANDIDATE)
        .agg(
            F.expr("max_by(struct(matches, error, run), struct(not is_failed, run)) as last"),
            F.expr(f"not min(is_failed) or {crashes} >= {ATTEMPTS} as is_final"),
        )
        .select(*CANDIDATE, "last.*", "is_final")
    )


def verify(
    run: Run, catalog: Catalog, candidates: DataFrame, mapper_class: type[Verifying], table: Table
) -> None:
    """`candidates` are `paired`, and come from the table."""
    segments = segments_table(run, catalog)
    answered = answers(run, catalog).where(f"is_final or run = '{run.id}'")
    items = candidates.join(answered, CANDIDATE, "anti").dropDuplicates(CANDIDATE)
    # Side by side with the others of its busier file, which then stays open and decoded.
    query, video = (f"struct(count(*) over (partition by {k}) as n, {k} as key)" for k in PAIR)
    items = items.selectExpr("*", f"{_COST} as cost", f"greatest({query}, {video}) as busier")
    mapper = mapper_class(catalog.store, segments, run.id, run.locations, table)
    with run.timing("verify"):
        order = ["busier", *PAIR, "video_start", "query_start"]
        done = run_mapper(run.cluster, mapper, items, run.meter("verify"), "busier", order)
    run.counts["candidates"] += done.count()


def keep_answers_of_grown(run: Run, catalog: Catalog) -> None:
    """What was proved well before a recording's old end holds for the longer recording too."""
    cluster, segments = run.cluster, segments_table(run, catalog)
    if catalog.store.method_class.whole_videos:
        return
    grown = programmes(run, catalog, "archive").where("size(programme.grown_from) > 0")
    before = "element_at(programme.grown_from, -1)"
    grown = grown.join(cluster.read(segments).selectExpr("video_key as key"), "key", "anti")
    grown = grown.selectExpr(
        "key", f"replace({PROGRAMME_ID.format('key')}, programme.content_id, {before}) as id"
    )
    stored = stored_rows(run, catalog.store).where("side = 'archive'")
    ends = (
        stored.where("description.part >= 0")
        .groupBy(F.expr("regexp_extract(description.key, '^[^#]*', 0) as content"))
        .agg(
            F.max("description.start").alias("last_start"),
            F.max("description.end").alias("old_end"),
        )
    )
    grown = grown.join(ends, F.expr("content = substring_index(id, '#', 1)"))
    earlier = cluster.read(segments).join(grown, F.expr(f"id = {PROGRAMME_ID.format('video_key')}"))
    is_settled = "video_start < last_start and forall(matches, m -> m.video_end < old_end - 2)"
    kept = earlier.where(f"not is_failed and {is_settled}").withColumn("video_key", F.col("key"))
    segments.take_over(cluster.save(kept.select(*Segments._fields)))


def verify_search(run: Run, catalog: Catalog, found: Table, role: str, videos: DataFrame) -> None:
    """The candidates of the queries that have this role."""
    columns = found.select(*PAIR, "query_start", "video_start", "seconds", "place")
    candidates = run.cluster.read(columns).withColumn("is_whole", F.lit(False))
    stored = run.cluster.read(catalog.programmes.select("side", "key", "stretches"))
    stored = stored.where("side = 'query'").selectExpr("key as query_key", "stretches")
    is_searched = "true" if catalog.store.method_class.whole_videos else "s.start = query_start"
    candidates = candidates.join(stored, "query_key").selectExpr(
        *candidates.columns, f"filter(stretches, s -> {is_searched}).place as query_places"
    )
    candidates = paired(candidates, programmes(run, catalog, role), videos)
    verify(run, catalog, candidates, VerifyingCandidates, found)


def videos_less_ignored(
    run: Run, catalog: Catalog, candidates: Table | None, query_role: str
) -> DataFrame:
    """The archive's programmes, with `ignored` filled in for those that have matches."""
    videos = programmes(run, catalog, "archive")
    if not candidates or "ignore" not in catalog.roles():
        return videos
    queries = programmes(run, catalog, query_role).selectExpr("key as query_key")
    matches = answers(run, catalog).where("size(matches) > 0").join(queries, "query_key", "semi")
    matched = matches.select(F.explode(F.array(*PAIR)).alias("key"))
    verify_search(run, catalog, candidates, "ignore", videos.join(matched, "key", "semi"))

    clips = programmes(run, catalog, "ignore")
    shown = paired(answers(run, catalog), clips, programmes(run, catalog, "archive"))
    shown = shown.selectExpr("video_key as key", "explode(matches) as match").selectExpr(
        "key", "array(match.video_start, match.video_end) as span"
    )
    # A clip may be in the archive itself.
    ids = programmes(run, catalog, "ignore").select("programme.content_id")
    own = videos.select("key", "programme.content_id", "programme.seconds")
    own = own.join(ids, "content_id", "semi").selectExpr("key", "array(0D, seconds) as span")
    spans = shown.union(own).groupBy("key").agg(F.sort_array(F.collect_set("span")).alias("spans"))
    ignored = F.col("programme").withField("ignored", F.coalesce("spans", "programme.ignored"))
    videos = programmes(run, catalog, "archive").join(spans, "key", "left")
    return run.cluster.read(run.cluster.save(videos.select("key", ignored.alias("programme"))))


def unverified(run: Run, catalogs: Catalogs) -> Table | None:
    """A row for each pair that was given up, or is left for the next run."""
    troubled = [c for c in catalogs.values() if segments_table(run, c).total("is_failed")]
    if not troubled:
        return None
    table = run.cluster.save(
        reduce(lambda a, b: a.union(b), (_unverified(run, c) for c in troubled))
    )
    if table.total("is_postponed"):
        run.check_sources()
    return table


def _unverified(run: Run, catalog: Catalog) -> DataFrame:
    failed = answers(run, catalog).where(f"error is not null and (is_final or run = '{run.id}')")
    queries = programmes(run, catalog, "archive", "query", "ignore").dropDuplicates(["key"])
    videos, is_dedup = programmes(run, catalog, "archive"), "query" not in run.locations
    pairs = paired(failed, queries, videos, repeats=is_dedup).dropDuplicates(PAIR)
    why = "'a likely copy of ' || query.name || ': ' || error.reason"
    return pairs.selectExpr(
        "video.content_id",
        "error",
        "not is_final as is_postponed",
        f"if(is_final, '', '{POSTPONED}') || {why} as note",
    )
