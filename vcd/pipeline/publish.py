"""Publish: from contents to files, ranked within each query, and into the users' tables."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.match import SIDES, TIMES, Box
from vcd.pipeline.fingerprint import Catalog
from vcd.pipeline.history import earlier_matches, with_history
from vcd.pipeline.recordings import timed_files, wall_clock_sql
from vcd.pipeline.run import Run
from vcd.results.claims import PIECE_COLUMNS, claims
from vcd.spark.cluster import Batches, arrow_schema, row_groups, to_each
from vcd.storage import schemas
from vcd.storage.output import SCHEMAS, file_count, replace_files, user_table
from vcd.storage.table import Table

_LATEST = 2**36  # seconds; a later time fits no timestamp
_RANK_ORDER = "score desc, video, video_start, query_start, video_programme, query_programme"
_FOR_LATER_STAGES = [
    "real_path",
    "first_path",
    "searched",
    "is_kept",
    "is_postponed",
    "is_waiting",
    "grown_from",
    "has_grown",
    "timing",
]


class Staged(NamedTuple):
    """A user's table that is written, but not yet in its place."""

    name: str
    table: Table
    files: int


def stage_files(run: Run, catalog: Catalog, unverified: Table | None) -> tuple[Staged, Table]:
    """`files`; and the same rows with the columns that later stages need."""
    files = timed_files(run, catalog)
    files = files.withColumns(dict.fromkeys(["is_postponed", "is_waiting"], F.isnotnull("error")))
    if unverified:
        worst = F.expr("min(struct(error.kind != 'crash' as is_mild, note)) as worst")
        notes = (
            run.cluster.read(unverified)
            .groupBy("content_id")
            .agg(worst, F.max("is_postponed").alias("has_postponed_pair"))
        )
        files = files.join(
            notes.withColumn("role", F.lit("archive")), ["role", "content_id"], "left"
        )
        files = files.withColumn("is_waiting", F.expr("is_waiting or has_postponed_pair is true"))
        status = F.expr("if(not worst.is_mild, 'failed', status)")
        files = files.withColumns({"status": status, "reason": F.coalesce("worst.note", "reason")})
    micros = f"cast(round(1e6 * least(greatest(modified, 0), {_LATEST})) as bigint)"
    known = {"bytes": "size", "modified": f"timestamp_micros({micros})"}
    files = files.withColumns(
        {name: F.expr(f"if(content_id is null, null, {sql})") for name, sql in known.items()}
    )
    count = file_count(user_table(run.home, "files"), catalog.inventory.count())
    files = files.select(*schemas.FILES.names, *_FOR_LATER_STAGES).repartition(count, "path")
    files = files.sortWithinPartitions(F.desc("role"), "path")
    files = files.withColumn("has_start", F.isnotnull("channel"))
    route = partial(to_each, tables=2)
    staged, wide = run.cluster.write(files, route, schemas.FILES, arrow_schema(files))
    return Staged("files", staged, count), wide


def stage_matches(run: Run, files: Table, *occurrences: Table) -> list[Staged]:
    """`history`, `matches` and, for a scan, `claims`. Each file holds whole queries."""
    rows = with_history(run, _by_path(run, files, occurrences), files)
    size = max(sum(each.total("rows") for each in occurrences), earlier_matches(run).count())
    count = max(file_count(user_table(run.home, name), size) for name in ("history", "matches"))
    rank = f"row_number() over (partition by query, gone_since order by {_RANK_ORDER})"
    rows = rows.repartition(count, "query").withColumn("place", F.expr(rank))
    kept_rank = "rank" if "rank" in rows.columns else "null"
    rows = rows.withColumn("rank", F.expr(f"if(gone_since is null, place, {kept_rank})"))
    rows = rows.select(*schemas.HISTORY.names)
    names = ["history", "matches", *["claims"] * ("query" in run.locations)]
    route = partial(_current_too, "claims" in names)
    tables = run.cluster.write(rows, route, *(SCHEMAS[name] for name in names))
    return [Staged(name, table, count) for name, table in zip(names, tables, strict=True)]


def publish(run: Run, tables: list[Staged]) -> None:
    """Only the driver does this, so the executors of a run that was killed change nothing."""
    run.check_lock()
    for name, staged, count in tables:
        replace_files(user_table(run.home, name), staged, count)


def _by_path(run: Run, files: Table, occurrences: Sequence[Table]) -> DataFrame:
    """In a de-duplication, each further identical file adds one row, not one for each pair."""
    is_scan = "query" in run.locations

    def copies(side: str, role: str) -> DataFrame:
        names = (
            "role",
            "path",
            "real_path",
            "first_path",
            "content_id",
            "recorded_at",
            "dropouts",
            "searched",
        )
        rows = run.cluster.read(files.select(*names)).where(F.col("role") == role)
        return rows.withColumn("programme", F.explode("searched")).selectExpr(
            *(f"programme.{name} as {side}_{name}" for name in ("key", "is_largest", "seconds")),
            *(f"{name} as {side}_{name}" for name in ("real_path", "recorded_at", "dropouts")),
            f"programme.number as {side}_programme",
            f"path = first_path as {side}_is_first",
            f"content_id as {side}_id",
            f"path as {side}",
        )

    def joined(query_filter: str = "true", video_filter: str = "true") -> DataFrame:
        queries = copies("query", "query" if is_scan else "archive").where(query_filter)
        rows = reduce(lambda a, b: a.union(b), map(run.cluster.read, occurrences))
        rows = rows.join(queries, "query_key")
        return rows.join(copies("video", "archive").where(video_filter), "video_key")

    are_two_files = "query_real_path != video_real_path and not is_repeat"
    if is_scan:
        rows = joined().where(are_two_files)
    else:
        further = joined("query_is_first", "not video_is_first").where("query_id != video_id")
        rows = joined("true", "video_is_first").unionByName(further).where(are_two_files)
        rows = rows.unionByName(joined().where("is_repeat and query = video"))
    aired = wall_clock_sql("video_recorded_at", "video_dropouts", "match.video_start")
    return rows.selectExpr(
        *SIDES,
        *(f"{s}_{name}" for s in SIDES for name in ("id", "programme", "is_largest", "seconds")),
        *(
            f"match.{name}"
            for name in (*TIMES, "score", "mirrored", "rotation", "still", "backwards")
        ),
        *(f"match.{name}" for name in ("evidence", "sound", "pitch")),
        *(f"match.{s}_box.`{edge}` as {s}_{edge}" for s in SIDES for edge in Box._fields),
        *("speed", "query_covered", "best", "tied_with", "verdict"),
        f"if(match.evidence = 'sound', 'sound', '{run.settings.method}') as method",
        f"{aired} as aired_at",
    )


def _current_too(has_claims: bool, batches: Batches) -> Iterator[tuple[int, pa.Table]]:
    """A partition holds whole queries, and so whole claims."""
    pieces = []
    for rows in row_groups(batches):
        current = rows.filter(rows["gone_since"].is_null())
        yield from ((0, rows), (1, current))
        pieces += [current.select(PIECE_COLUMNS)] * has_claims
    if pieces:
        yield from ((2, own) for own in claims(pa.concat_tables(pieces)))
