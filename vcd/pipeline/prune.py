"""`vcd prune`: take out of a store all that it holds of videos that no longer exist."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pyarrow.fs import FileType
from pyspark.sql import functions as F

from vcd.errors import UnavailableError, UsageError
from vcd.media.identity import content_id, sampled_id
from vcd.pipeline.run import Run, begin, own_folder
from vcd.pipeline.sources import holds_videos
from vcd.progress import Progress
from vcd.settings import Settings
from vcd.spark.reducing import Keyed, map_partitions, reduce_groups
from vcd.storage.batches import batch_table
from vcd.storage.folder import Folder
from vcd.storage.listing import walk
from vcd.storage.locations import lies_in
from vcd.storage.locks import locked
from vcd.storage.ownership import MARKERS
from vcd.storage.store import KnownPath, known_paths, seen_source
from vcd.storage.table import Place, Table
from vcd.summary import Pruned


class _Present(NamedTuple):
    content_id: str


class _Row(NamedTuple):
    place: Place


class _Removed(NamedTuple):
    rows: int


def run_prune(location: str, missing_too: bool, settings: Settings, progress: Progress) -> Pruned:
    store = own_folder(location, "store")
    if not store.info(MARKERS["store"]).is_file:
        raise UsageError(f"{store.location} is no store; that of an output is OUT/store")
    with begin([], store, None, settings, progress) as run, locked(store, "store"):
        records = (f"sources/{file.base_name}" for file in store.children("sources"))
        sources = {name: seen for name in records if (seen := seen_source(store, name))}
        missing = {
            at: name
            for name, seen in sources.items()
            for at in [seen.location, *seen.mounts]
            if not holds_videos(at)
        }
        if missing and not missing_too:
            raise UnavailableError(
                f"there are no videos in {' or '.join(missing)} now, as if a mount were lost; "
                "if they are gone for good, pass --missing-too"
            )
        within = None if missing_too else [seen.location for seen in sources.values()]
        pruned = run.through(partial(_prune, run, within))
        for record in missing.values():
            store.delete(record)
        return pruned


def _prune(run: Run, within: list[str] | None) -> Pruned:
    cluster, paths = run.cluster, known_paths(run.store)
    # Listed first, so that what a scan adds meanwhile is left alone.
    stored = [
        (table, cluster.save(cluster.read(table.select(column, "place")).toDF("key", "place")))
        for table, column in [
            *((table, "key") for table in _batch_tables(run.store)),
            (paths, "content_id"),
        ]
    ]
    known = cluster.read(paths).repartition(cluster.cores * 8, "path")
    (present,) = map_partitions(cluster, known, KnownPath, partial(_still_there, within), _Present)
    stretches = size = 0
    for table, rows in stored:
        ids = cluster.read(rows).withColumn("content_id", F.regexp_extract("key", "^[^#.]*", 0))
        gone = Keyed(ids.join(cluster.read(present), "content_id", "anti"), _Row, "place.file")
        size += sum(table.files().values())
        (removed,) = reduce_groups(cluster, [gone], partial(_rewrite, table), _Removed)
        table.delete(table.set_aside())
        stretches += removed.total("rows") if table is not paths else 0
        size -= sum(table.files().values())
    return Pruned(run.store.location, stretches, max(size, 0))


def _batch_tables(store: Folder) -> Iterator[Table]:
    def folders(within: str) -> list[str]:
        found = (each for each in store.children(within) if each.type == FileType.Directory)
        return [f"{within}/{each.base_name}".lstrip("/") for each in found]

    for home in (name for name in folders("") if store.info(f"{name}/settings.json").is_file):
        yield from (batch_table(store, name) for part in folders(home) for name in folders(part))


def _still_there(within: list[str] | None, paths: Iterator[KnownPath]) -> Iterator[_Present]:
    """Outside the locations that were checked, a missing file may be on a lost mount."""
    for known in paths:
        is_checked = within is None or any(lies_in(known.path, folder) for folder in within)
        if not (is_checked and _is_gone(known)):
            yield from map(_Present, {known.content_id, sampled_id(known.content_id)})


def _is_gone(known: KnownPath) -> bool:
    try:
        entry = next(walk(known.path), None)
        if not entry or (entry.path, entry.size) != (known.path, known.size):
            return True
        is_touched = entry.modified != known.modified
        return is_touched and content_id(known.path) != sampled_id(known.content_id)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def _rewrite(table: Table, gone: list[_Row]) -> Iterator[_Removed]:
    table.rewrite([gone[0].place.file], without=[row.place for row in gone])
    yield _Removed(len(gone))
