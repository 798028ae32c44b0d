"""The join's work at 1, 10 and 100 times the stored hours, and for one new video."""

import os
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
from pyspark.sql import functions as F

import vcd
from scripts.benchmark.output import print_table
from scripts.dedup.duplicates import Duplicate
from scripts.operations.processes import cpu_seconds
from vcd.media.identity import full_id
from vcd.methods.protocol import Fingerprint
from vcd.pipeline.catalog.rows import Fingerprinted, Stretch
from vcd.pipeline.fingerprint import Catalog
from vcd.pipeline.run import Run, begin
from vcd.pipeline.self_join import nominate
from vcd.progress import silent
from vcd.results.programme import Programme
from vcd.settings import Settings
from vcd.storage.batches import BatchRow, Description
from vcd.storage.folder import Folder
from vcd.storage.records import from_arrow, schema_of
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Place

TIMES = (1, 10, 100)


def measure(duplicates: list[Duplicate], folders: list[Path], location: Path) -> None:
    """The first folder is the archive of duplicates, and the smallest size. The store is spoilt."""
    for folder in folders:
        vcd.index(folder, location)
    store = FingerprintStore.open(Folder(str(location)), Settings(), lambda: np.empty(0))
    wanted = {frozenset(full_id(str(path)) for path in each[:2]) for each in duplicates}
    planted = frozenset().union(*wanted)
    real = sorted(_stored(store), key=lambda video: video.key not in planted)
    unit = sum(video.programme.seconds for video in real if video.key in planted)
    real_seconds = sum(video.programme.seconds for video in real)
    scrambled = _scrambled(store.read("archive", [video.stretches[0].place for video in real]))
    for copy in range(int(max(TIMES) * unit / real_seconds)):
        described = (Description(f"{copy}-{n}", 0.0, status="ok", part=0) for n in count())
        rows = zip(described, next(scrambled), strict=False)
        store.write("archive", [BatchRow(row, None, fingerprint) for row, fingerprint in rows])
    known = {video.key for video in real}
    everything = real + [video for video in _stored(store) if video.key not in known]
    reached = np.cumsum([video.programme.seconds for video in everything])

    table = []
    with begin([], store.folder, None, store.settings, silent) as run:
        # The first starts Spark and its workers.
        for times, new in (TIMES[0], None), *((t, None) for t in TIMES), (TIMES[-1], real[0].key):
            videos = everything[: np.searchsorted(reached, times * unit - 1e-3) + 1]
            began, spent = time.monotonic(), cpu_seconds(os.getpid())
            pairs = _nominated(run, store, videos, new)
            cost = cpu_seconds(os.getpid()) - spent, time.monotonic() - began
            keys = (f"{run.counts[name]:,}" for name in ("keys_shuffled", "comparisons"))
            sought = {pair for pair in wanted if not new or new in pair}
            counts = *keys, len(pairs), f"{len(pairs & sought)} of {len(sought)}"
            table.append([times * unit / 3600, len(videos), 1 if new else "all", *counts, *cost])
    header = "Hours", "Videos", "New", "Keys shuffled", "Compared", "Pairs", "Duplicates among them"
    title = f"The join; {real_seconds / 3600:.1f} hours are real"
    print_table(title, [*header, "CPU s", "Wall s"], table[1:])


def _nominated(
    run: Run, store: FingerprintStore, videos: list[Fingerprinted], new: str | None
) -> set[frozenset[str]]:
    run.counts.clear()
    table = run.cluster.scratch(schema_of(Fingerprinted))
    table.append_rows(videos)
    keys = run.cluster.read(table.select("key"))
    keys = keys.withColumn("is_new", F.col("key") == new if new else F.lit(True))
    found = nominate(run, Catalog(store, table, table, table), keys)
    return set(map(frozenset, found.select("query_key", "video_key").collect()))


def _stored(store: FingerprintStore) -> Iterator[Fingerprinted]:
    """The first stretch of each video."""
    for rows in store.table("archive").select(*Description._fields, "place").groups():
        for row, at in zip(from_arrow(Description, rows), rows["place"].to_pylist(), strict=True):
            if row.status == "ok" and row.part == 0:
                key, place = row.key, Place(**at)
                video = Programme(
                    key, "archive", key, None, row.end, 0, 0, place, (), "", 1, None, 0
                )
                stretch = Stretch(key, row.start, row.end, row.bytes, place)
                yield Fingerprinted(key, "archive", ["archive"], row.bytes, video, [stretch])


def _scrambled(real: list[Fingerprint]) -> Iterator[list[Fingerprint]]:
    """Ever more hours, in which each point has the descriptor of another, drawn at random.

    No picture repeats, and words and codes are as unevenly spread as in the real footage.
    """
    pool = {n: np.concatenate([f.arrays[n] for f in real]) for n in ("word", "side", "code")}
    edges = np.cumsum([len(fingerprint.arrays["code"]) for fingerprint in real])
    for seed in count():
        draws = np.split(np.random.default_rng(seed).permutation(edges[-1]), edges[:-1])
        yield [
            Fingerprint(f.start, f.end, f.arrays | {name: pool[name][drawn] for name in pool})
            for f, drawn in zip(real, draws, strict=True)
        ]
