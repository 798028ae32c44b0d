"""Inventory: every listed file with its content id. Only new and changed files are opened."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.media.identity import HASHED_WHOLE
from vcd.media.kinds import SOUND_EXTENSIONS
from vcd.pipeline.mappers.hashing import Hashing
from vcd.pipeline.run import Run
from vcd.spark.mapping import run_mapper
from vcd.storage.output import user_table
from vcd.storage.store import known_paths
from vcd.storage.table import Table

#: An id's first part, which is all that format 1 had.
SAMPLE = "regexp_extract({}, '^[^-#.]*', 0)"
_COST = "0.002D + 2e-9 * size"  # rough seconds on one core


def inventory(run: Run) -> Table:
    """A row for each file and role."""
    hashing = Hashing(known_paths(run.store), run.postponed, run.id, run.locations)
    while (files := run.cluster.save(_identified(run))).total("is_to_hash"):
        unknown = run.cluster.read(files).where("is_to_hash").dropDuplicates(["path"])
        items = unknown.withColumn("cost", F.expr(_COST))
        run_mapper(run.cluster, hashing, items, run.meter("identify"), "path", ["path"])
    return files


def with_errors(run: Run, files: DataFrame) -> DataFrame:
    """Brings the column `error` up to date: why the file is postponed."""
    errors = run.cluster.read(run.postponed).groupBy("path").agg(F.max("error.reason").alias("new"))
    return (
        files.join(errors, "path", "left")
        .withColumn("error", F.coalesce("error", "new"))
        .drop("new")
    )


def _identified(run: Run) -> DataFrame:
    hashed = run.cluster.read(known_paths(run.store)).where("run is not null")
    facts = F.struct("run", "size", "modified", "content_id", "grown_from", "path")
    known = hashed.groupBy("path").agg(F.collect_list(facts).alias("known"))
    files = with_errors(run, _listed(run)).join(known, "path", "left")
    files = files.selectExpr(
        "*",
        "if(kind = 'file', array_max(filter(known, k -> k.size = size and k.modified = modified)),"
        " null) as current",
    )
    # A new copy has the files that it equals hashed again, as one may have rotted since.
    copies = "if(contains(current.content_id, '-'), current.content_id, path)"
    is_doubted = f"current.run < least('{run.id}', max(current.run) over (partition by {copies}))"
    # Up to 0.3.0, files of sound were not searched, and so were only sampled.
    is_doubted += f""" or (current.run < '{run.id}' and size > {HASHED_WHOLE}
        and not contains(current.content_id, '-') and path rlike '(?i)[.]({SOUND_EXTENSIONS})$')"""
    # A known file that cannot be read just now is taken to be as it was.
    known_as = "coalesce(current, if(kind = 'file', array_max(known), null))"
    return files.selectExpr(
        *("role", "path", "kind", "reason", "size", "modified", "real_path", "is_link"),
        *("is_kept", "error"),
        "if(role = 'archive', 'archive', 'query') as side",
        r"lower(regexp_extract(path, '[^/][.]([^./]+)$', 1)) as extension",
        *(f"{known_as}.{name} as {name}" for name in ("content_id", "grown_from")),
        f"{known_as}.grown_from is not null as has_grown",
        "array_max(known) as last",
        f"kind = 'file' and error is null and (current is null or {is_doubted}) as is_to_hash",
    )


def _listed(run: Run) -> DataFrame:
    listing = run.cluster.read(run.listing)
    entries = listing.where("role != 'keep'").withColumn("error", F.lit(None).cast("string"))
    for folder in {folder for source in run.sources for folder in source.foreign}:
        entries = entries.where(~F.col("path").startswith(f"{folder}/"))

    # A file with several names goes by its own, or else by the one nearest the top.
    first = """first(path) over (
        partition by role, kind, coalesce(identity, path)
        order by is_link, size(split(path, '/')), path
    )"""
    is_repeat = "kind = 'file' and path != first"
    entries = entries.withColumn("first", F.expr(first)).withColumns(
        {
            "kind": F.expr(f"if({is_repeat}, 'skipped', kind)"),
            "reason": F.expr(f"if({is_repeat}, 'the same file as ' || first, reason)"),
        }
    )
    if any(source.has_unlisted for source in run.sources):
        entries = entries.unionByName(_out_of_reach(run), allowMissingColumns=True)

    if not any(source.role == "keep" for source in run.sources):
        return entries.withColumn("is_kept", F.lit(False))
    kept = listing.where("role = 'keep'").selectExpr("real_path", "true as is_kept").distinct()
    return entries.join(kept, "real_path", "left").fillna({"is_kept": False})


def _out_of_reach(run: Run) -> DataFrame:
    """The last run's files in the folders that cannot be listed now."""
    listing = run.cluster.read(run.listing)
    folders = listing.where("kind = 'unlisted'").selectExpr(
        "role as folder_role", "path as folder", "reason as error"
    )
    earlier = run.cluster.read(user_table(run.home, "files")).where("content_id is not null")
    is_inside = F.expr("role = folder_role and startswith(path || '/', folder || '/')")
    return (
        earlier.join(F.broadcast(folders), is_inside)
        .join(run.cluster.read(run.listing).where("kind != 'unlisted'"), ["role", "path"], "anti")
        .dropDuplicates(["role", "path"])
        .selectExpr(
            *("role", "path", "error", "'file' as kind", "bytes as size", "path as real_path"),
            *("cast(modified as double) as modified", "false as is_link"),
        )
    )
