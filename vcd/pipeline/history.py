"""Recognising today's matches among the earlier ones, so that `first_seen` stays put."""

from datetime import datetime

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from vcd.match import SIDES, TIMES
from vcd.pipeline.inventory import SAMPLE
from vcd.pipeline.run import Run
from vcd.pipeline.runs import unreported_starts
from vcd.storage.output import user_table
from vcd.storage.table import Table

# By the sample, which stays when an id of format 1 gains its second part.
_CONTENTS = ", ".join(SAMPLE.format(f"{side}_id") for side in SIDES)
_FIELDS = [*TIMES, *(f"{s}_{name}" for s in SIDES for name in ("programme", "is_largest"))]


def earlier_matches(run: Run) -> Table:
    history = user_table(run.home, "history")
    return history if history.files() else user_table(run.home, "matches")


def with_history(run: Run, matches: DataFrame, files: Table | None = None) -> DataFrame:
    """The matches with `first_seen`, and the earlier ones that are gone, with `gone_since`."""
    now, never = F.lit(run.started), F.lit(None).cast("timestamp")
    if not (table := earlier_matches(run)).count():
        return matches.withColumns({"first_seen": now, "gone_since": never})
    # As all rows were before there were these columns.
    earlier = run.cluster.read(table).fillna({"backwards": False, "evidence": "picture"})
    if "gone_since" not in table.schema.names:
        earlier = earlier.withColumn("gone_since", never)
    if files and files.total("has_grown"):
        earlier = _as_grown(run, earlier, files)
    rows = matches.withColumn("is_current", F.lit(True)).unionByName(
        earlier.withColumn("is_current", F.lit(False)), allowMissingColumns=True
    )
    # A file has moved only if it left in this run. Otherwise it is a fresh upload.
    rows = _recognised(rows, "query, video").selectExpr(
        "*",
        "is_current and first_seen is null as is_new",
        "not is_current and gone_since is null as has_left",
    )
    saved = run.cluster.save(rows)
    rows = run.cluster.read(saved)
    if saved.total("is_new") and saved.total("has_left"):
        number = f"dense_rank() over (partition by {_CONTENTS}, is_new order by query, video)"
        unsettled = run.cluster.read(saved).where("is_new or has_left")
        moved = _recognised(unsettled.withColumn("number", F.expr(number)), "number")
        rows = rows.where("not (is_new or has_left)").unionByName(moved.drop("number"))
    if files and files.total("is_waiting"):
        rows = _with_waiting(run, rows, files)
    return rows.withColumns(
        {
            "first_seen": _first_seen(run.started, unreported_starts(run.home)),
            "gone_since": F.when(~F.col("is_current"), F.coalesce("gone_since", now)),
        }
    )


def _as_grown(run: Run, earlier: DataFrame, files: Table) -> DataFrame:
    """A recording that has only grown is the same one."""
    grown = run.cluster.read(files.select("role", "path", "content_id", "grown_from"))
    ids = grown.where("role = 'archive'").selectExpr(
        "path as video", "explode(grown_from) as video_id", "content_id"
    )
    rows = earlier.join(ids, ["video", "video_id"], "left")
    return rows.withColumn("video_id", F.coalesce("content_id", "video_id")).drop("content_id")


def _with_waiting(run: Run, rows: DataFrame, files: Table) -> DataFrame:
    """A match is not gone while one of its files waits to be read, and both are still listed."""
    for side in SIDES:
        listed = run.cluster.read(files.select("path", "is_waiting"))
        waits = listed.groupBy(F.col("path").alias(side)).agg(
            F.max("is_waiting").alias(f"{side}_waits")
        )
        rows = rows.join(waits, side, "left")
    stays = "has_left and int(query_waits) + int(video_waits) > 0"
    return rows.withColumn("is_current", F.expr(f"is_current or ({stays}) is true"))


def _first_seen(now: datetime, unreported: list[datetime]) -> Column:
    """What a run published without finishing is news still."""
    seen = F.col("first_seen")
    is_news = seen.isNull() | (F.col("is_current") & seen.isin(unreported))
    return F.when(is_news, F.lit(now)).otherwise(seen)


def _recognised(rows: DataFrame, files: str) -> DataFrame:
    """Current rows replace the earlier ones of the same occurrence, and take `first_seen`."""
    own = f"struct({', '.join(_FIELDS)}, first_seen)"
    window = f"over (partition by {_CONTENTS}, {files})"
    rows = rows.selectExpr(
        "*",
        f"{own} as own",
        f"collect_list(if(is_current, {own}, null)) {window} as later",
        f"collect_list(if(is_current, null, {own})) {window} as before",
    )
    inherited = f"array_min(filter(before, e -> {_are_one('own', 'e')}).first_seen)"
    return (
        rows.where(f"is_current or not exists(later, c -> {_are_one('c', 'own')})")
        .withColumn("first_seen", F.expr(f"if(is_current, {inherited}, first_seen)"))
        .drop("own", "later", "before")
    )


def _are_one(current: str, earlier: str) -> str:
    """Other settings move a match's ends a little. Format 1 read only the largest programme."""
    template = """(
        {c}.{s}_programme <=> {e}.{s}_programme
        or ({e}.{s}_programme is null and {c}.{s}_is_largest)
    ) and 2 * (least({c}.{s}_end, {e}.{s}_end) - greatest({c}.{s}_start, {e}.{s}_start))
        >= least({c}.{s}_end - {c}.{s}_start, {e}.{s}_end - {e}.{s}_start)"""
    return " and ".join(template.format(c=current, e=earlier, s=side) for side in SIDES)
