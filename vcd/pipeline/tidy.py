"""Merging small files, so that daily runs do not pile them up, and clearing what is of no use."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

import pyarrow as pa

from vcd.chunks import chunked
from vcd.errors import BusyError, FileGoneError
from vcd.pipeline.run import Run
from vcd.spark.cluster import NOTHING
from vcd.storage.folder import SCRATCH, STAGING
from vcd.storage.locks import locked
from vcd.storage.store import FingerprintStore, known_paths
from vcd.storage.table import Table

MOST_SMALL_FILES = 8
_FULL_BYTES = 32 << 20
_LONGEST_RUN = timedelta(days=30)


def tidy(run: Run, stores: list[FingerprintStore]) -> list[tuple[str, str]]:
    """Returns the files that had been found damaged, as problems for the summary."""
    shared = [known_paths(run.store)]
    shared += [table for each in stores for table in (each.table("archive"), each.table("query"))]
    own, damaged = list(run.state.values()), []
    for table in [*shared, *own]:
        files = table.set_aside()
        table.delete(files)
        damaged += [f"{table.folder.location}/{table.path(file)}" for file in files]
    run.check_lock()
    _compact(run, own)
    if own:
        _drop_other_state(run)
    with suppress(BusyError), locked(run.store, "store"):  # or another run is at it
        _compact(run, shared)
        _drop_leftovers(run)
    why = "it was damaged, and what was needed of it has been made anew"
    return [(path.rpartition(".")[0], why) for path in damaged]


def _compact(run: Run, tables: list[Table]) -> None:
    merges = []
    for table in tables:
        small = {file: size for file, size in table.files().items() if size < _FULL_BYTES / 2}
        if len(small) > MOST_SMALL_FILES:
            merges += [(table, own) for own in chunked(small, small.__getitem__, _FULL_BYTES)]
    if merges:
        run.cluster.tasks(len(merges), partial(_merge, merges), NOTHING).collect()


def _merge(merges: list[tuple[Table, list[str]]], number: int) -> list[pa.Table]:
    table, files = merges[number]
    with suppress(FileGoneError):  # this task has run before
        table.rewrite(files)
    return []


def _drop_other_state(run: Run) -> None:
    """That of other versions and settings, and the ledgers of format 1."""
    for child in run.home.children("state"):
        name = f"state/{child.base_name}"
        if child.is_file:
            run.home.delete(name)
            continue
        for table in {f"{name}/{each.base_name}" for each in run.home.children(name)}:
            if table not in run.state:
                run.home.delete_folder(table)


def _drop_leftovers(run: Run) -> None:
    """What killed runs left in the store. Other runs may be using it, so age has to tell."""
    long_ago = run.started - _LONGEST_RUN
    for each in run.store.children(SCRATCH):
        if each.base_name < f"{long_ago:%Y%m%d}":
            run.store.delete_folder(f"{SCRATCH}/{each.base_name}")
    for each in run.store.children(STAGING):
        if each.mtime and each.mtime < long_ago:
            run.store.delete(f"{STAGING}/{each.base_name}")
