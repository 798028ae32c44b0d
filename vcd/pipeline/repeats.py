"""The `repeats` of a de-duplication: a reduce by set of videos that matches connect."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.match import SIDES
from vcd.pipeline.grouping import components_of
from vcd.pipeline.publish import Staged
from vcd.pipeline.recordings import wall_clock_sql
from vcd.pipeline.run import Run
from vcd.results.recurring import Link, RepeatOccurrence, find_repeats
from vcd.results.verdicts import REJECTED
from vcd.spark.cluster import to_each
from vcd.spark.reducing import Keyed, reduce_groups
from vcd.storage import schemas
from vcd.storage.output import file_count, user_table
from vcd.storage.table import Table

_ORDER = "plays desc, seconds desc, first_key, first_start"


def stage_repeats(run: Run, files: Table, matches: Table, followers: Table) -> Staged:
    """The repeat that plays most often is number 1. Each file holds whole repeats."""
    cluster, published = run.cluster, user_table(run.home, "repeats")
    found = _occurrences(run, files, matches, followers) if matches.count() else None
    if not found or not found.count():
        return Staged("repeats", cluster.scratch(schemas.REPEATS), file_count(published, 0))
    rows = cluster.read(found).withColumn(
        "repeat", F.expr(f"dense_rank() over (order by {_ORDER})")
    )
    rows = rows.join(_videos(run, files), "key").withColumn(
        "aired_at", F.expr(wall_clock_sql("recorded_at", "dropouts", "video_start"))
    )
    count = file_count(published, found.count())
    rows = rows.select(*schemas.REPEATS.names).repartition(count, "repeat")
    rows = rows.sortWithinPartitions("repeat", "aired_at", "video", "video_start")
    (staged,) = cluster.write(rows, lambda batches: to_each(batches, 1), schemas.REPEATS)
    return Staged("repeats", staged, count)


def _occurrences(run: Run, files: Table, matches: Table, followers: Table) -> Table:
    """The first of a group of duplicates stands for all of it."""
    cluster, keys = run.cluster, [f"{side}_key" for side in SIDES]
    links = cluster.read(matches).where(f"verdict is distinct from '{REJECTED}'")
    components = components_of(cluster, cluster.read(matches).select(*map(F.xxhash64, keys)))
    links = links.join(components, F.xxhash64("query_key") == F.col("content"))
    videos = _videos(run, files).join(cluster.read(followers), "key", "anti")
    for side in SIDES:
        own = videos.selectExpr(f"key as {side}_key", f"length as {side}_seconds")
        links = links.join(own, f"{side}_key")
    return reduce_groups(
        cluster, [Keyed(links, Link, "component")], find_repeats, RepeatOccurrence
    )[0]


def _videos(run: Run, files: Table) -> DataFrame:
    """A row for each programme, in the first of the identical files that hold it."""
    clock = "channel", "recorded_at", "dropouts"
    columns = files.select("role", "path", "first_path", "content_id", "searched", *clock)
    rows = run.cluster.read(columns).where("role = 'archive' and path = first_path")
    return rows.withColumn("programme", F.explode("searched")).selectExpr(
        *("programme.key", "programme.seconds as length", "programme.number as video_programme"),
        *("path as video", "content_id as video_id", *clock),
    )
