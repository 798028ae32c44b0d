"""The join's work at 1, 10 and 100 times the hours of stored fingerprints."""

import os
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

import vcd
from scripts.benchmark.output import print_table
from scripts.dedup.duplicates import Duplicate
from vcd.methods.protocol import Fingerprint
from vcd.pipeline.joining import join
from vcd.progress import Meter, silent
from vcd.settings import Settings
from vcd.spark.cluster import Cluster
from vcd.storage.batches import describe_batch, fingerprint_columns, write_batch
from vcd.storage.catalog import Outcome
from vcd.storage.folder import Folder
from vcd.storage.paths import load_paths
from vcd.storage.shelf import Shelf

TIMES = (1, 10, 100)


def measure(duplicates: list[Duplicate], folders: list[Path], store: Path) -> None:
    """The first folder is the archive of duplicates, and the smallest size. `store` is spoilt."""
    for folder in folders:
        vcd.index(folder, store)
    shelf = Shelf.open(Folder(str(store)), Settings(), lambda: np.empty(0))
    ids = {Path(path): each.content_id for path, each in load_paths(shelf.folder).items()}
    wanted = {frozenset((ids[each.original], ids[each.copy])) for each in duplicates}
    planted = frozenset().union(*wanted)
    real = sorted(_stored(shelf), key=lambda stretch: stretch[0] not in planted)
    unit = sum(seconds for key, _, seconds in real if key in planted)
    real_seconds = sum(seconds for _, _, seconds in real)
    scrambled = _scrambled(shelf, shelf.read("archive", [stretch.place for _, stretch, _ in real]))
    for copy in range(int(max(TIMES) * unit / real_seconds)):
        rows = [row | {"key": f"{copy}-{n}"} for n, row in enumerate(next(scrambled))]
        write_batch(shelf.folder, shelf.batches_of("archive"), rows)
    known = {key for key, _, _ in real}
    everything = real + [stretch for stretch in _stored(shelf) if stretch[0] not in known]
    reached = np.cumsum([seconds for _, _, seconds in everything])

    table = []
    with Cluster(shelf.settings.run, uses_s3=False) as cluster:
        for times in (TIMES[0], *TIMES):  # the first starts Spark and its workers
            size = np.searchsorted(reached, times * unit - 1e-3) + 1
            parts = [(key, stretch) for key, stretch, _ in everything[:size]]
            began, spent = time.monotonic(), _cpu_seconds(os.getpid())
            found, compared = join(cluster, shelf, parts, dict(parts), Meter(silent, "search"))
            cost = _cpu_seconds(os.getpid()) - spent, time.monotonic() - began
            pairs = {frozenset((parts[a][0], parts[b][0])) for a, b, *_ in found.tolist()}
            counts = f"{compared:,}", len(pairs), f"{len(pairs & wanted)} of {len(wanted)}"
            table.append([times * unit / 3600, len(dict(parts)), *counts, *cost])
    header = "Hours", "Videos", "Comparisons", "Pairs", "Duplicates among them", "CPU s", "Wall s"
    print_table(f"The join; {real_seconds / 3600:.1f} hours are real", header, table[1:])


def _stored(shelf: Shelf) -> list[tuple[str, Outcome, float]]:
    return [
        (row["key"], Outcome("ok", None, 1, None, row["bytes"], place), row["end"] - row["start"])
        for batch in shelf.catalog("archive").batches
        for place, row in describe_batch(shelf.folder, batch)
        if row["status"] == "ok"
    ]


def _scrambled(shelf: Shelf, real: list[Fingerprint]) -> Iterator[list[dict]]:
    """Rows for ever more hours, in which each point has the descriptor of another, drawn at random.

    No picture repeats, and words and codes are as unevenly spread as in the real footage.
    """
    pool = {n: np.concatenate([f.arrays[n] for f in real]) for n in ("word", "side", "code")}
    edges = np.cumsum([len(fingerprint.arrays["code"]) for fingerprint in real])
    for seed in count():
        draws = np.split(np.random.default_rng(seed).permutation(edges[-1]), edges[:-1])
        made = (
            Fingerprint(f.start, f.end, f.arrays | {name: pool[name][drawn] for name in pool})
            for f, drawn in zip(real, draws, strict=True)
        )
        row = {"status": "ok", "part": 0, "attempt": 1, "modified": 0.0}
        yield [row | fingerprint_columns(each, shelf.method.layout("archive")) for each in made]


def _cpu_seconds(pid: int | str) -> float:
    """Of a process and all that descend from it: here, the JVM and its workers."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for each in lists for child in each.read_text().split()]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(_cpu_seconds, children))
