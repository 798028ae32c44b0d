"""Joining the archive's keys with themselves, to nominate stretches that may be alike."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.chunks import chunked
from vcd.methods import votes
from vcd.pipeline.fingerprint import Catalog
from vcd.pipeline.run import Run
from vcd.spark.cluster import Batches
from vcd.storage.records import from_arrow, schema_of, to_arrow
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Place, Table

_PART_BYTES = 32e6  # of fingerprints, whose keys one task sorts
_PARTS_A_TASK = 4  # so that their hashes share them out evenly
_MOST_PARTS = 1 << 16  # as a part holds whole words
_FEW_NEW_BYTES = 128e6  # which every task can hold


class _OwnedStretch(NamedTuple):
    place: Place
    bytes: int
    stretch: int  # this and what follows are a `votes.OWNER`
    video: int
    is_new: bool


class _Share(NamedTuple):
    """Arrays on their way to the reducer of one part. The counts ride along."""

    part: int
    arrays: list[bytes]
    compared: int = 0
    shuffled: int = 0


class _Elected(NamedTuple):
    stretch: int | None = None
    other: int | None = None
    time: float | None = None
    other_time: float | None = None
    score: float | None = None
    compared: int = 0
    shuffled: int = 0


def nominate(run: Run, catalog: Catalog, videos: DataFrame) -> DataFrame:
    """Pairs of stretches of which one is new. `videos` has `key` and `is_new`.

    If little is new, only the old keys that agree with a new one are shuffled.
    """
    cluster, store = run.cluster, catalog.store
    stretches = cluster.save(_stretches(run, catalog, videos))
    new, size = stretches.total("new_bytes"), stretches.total("bytes")
    few_new = stretches if new <= _FEW_NEW_BYTES and new < size else None
    readers = max(math.ceil(size / _PART_BYTES), cluster.cores)
    tasks = max(math.ceil(new / _PART_BYTES), cluster.cores) if few_new else readers
    parts = min(_PARTS_A_TASK * tasks, _MOST_PARTS)

    def by_part(rows: DataFrame) -> DataFrame:
        return rows.repartition(tasks, "part").sortWithinPartitions("part")

    key_type = store.method_class.key_type
    stored = cluster.read(stretches).repartition(readers, "place.file", "place.group")
    keying = partial(_keyed, store, few_new, parts)
    keys = cluster.map_batches(stored.sortWithinPartitions("place"), keying, schema_of(_Share))
    meeting = partial(_met, store.method_class.keys_agree, key_type, parts)
    hits = cluster.map_batches(by_part(keys), meeting, schema_of(_Share))
    meter = run.meter("search")
    meter.total += 1
    meter.reach(meter.done)
    with run.timing("search"):
        electing = partial(_elected, run.settings.dedup.partners)
        (elected,) = cluster.write(by_part(hits), electing, schema_of(_Elected))
    meter.reach(meter.total)
    run.counts["comparisons"] += elected.total("compared")
    run.counts["keys_shuffled"] += elected.total("shuffled")

    found = cluster.read(elected)
    for own, time in ("stretch", "time"), ("other", "other_time"):
        sides = cluster.read(stretches).selectExpr(f"stretch as {own}", "seconds", "key", "span")
        side = F.struct("seconds", "key", "span", F.col(time).alias("time")).alias(f"{own}_side")
        found = found.join(sides, own).select(*found.columns, side)
    shorter, longer = (f"{pick}(stretch_side, other_side)" for pick in ("least", "greatest"))
    return (
        found.selectExpr(f"{shorter} as q", f"{longer} as v", "score")
        .groupBy(
            *(F.col("q.key").alias("query_key"), F.col("v.key").alias("video_key")),
            *(F.col("q.span.start").alias("query_start"), F.col("q.span.end").alias("query_end")),
            F.col("v.span.start").alias("video_start"),
        )
        .agg(F.expr("sort_array(collect_list(struct(score, q.time)), false).time as moments"))
    )


def _stretches(run: Run, catalog: Catalog, videos: DataFrame) -> DataFrame:
    rows = run.cluster.read(catalog.programmes).where("side = 'archive'").join(videos, "key")
    name = "programme.content_id, programme.number"
    return rows.withColumn("own", F.explode("stretches")).selectExpr(
        *("key", "is_new", "programme.seconds", "own.place", "own.bytes + 1000 as bytes"),
        "if(is_new, own.bytes + 1000, 0) as new_bytes",
        "struct(own.start, own.end) as span",
        f"xxhash64({name}, own.start) as stretch",
        f"xxhash64({name}) as video",
    )


def _keys_of(store: FingerprintStore, stretches: list[_OwnedStretch]) -> list[np.ndarray]:
    each = list(map(store.method.keys, store.read("archive", [own.place for own in stretches])))
    owners = np.array([own[2:] for own in stretches], votes.OWNER).repeat(list(map(len, each)))
    return [np.concatenate(each), owners]


def _keyed(
    store: FingerprintStore, few_new: Table | None, parts: int, batches: Batches
) -> Iterator[pa.Table]:
    new_keys = None
    if few_new:
        table = few_new.select(*_OwnedStretch._fields)
        new = (rows.filter(rows["is_new"]) for rows in table.groups())
        new_keys, _ = _keys_of(
            store, [own for rows in new for own in from_arrow(_OwnedStretch, rows)]
        )
        new_keys = new_keys[np.argsort(new_keys["key"])]
    stretches = (own for batch in batches for own in from_arrow(_OwnedStretch, batch))
    for chunk in chunked(stretches, lambda own: own.bytes, _PART_BYTES / 2):
        keys, owners = _keys_of(store, chunk)
        if new_keys is not None:
            wanted = owners["is_new"] | votes.agreeing(keys, new_keys, store.method.keys_agree)
            keys, owners = keys[wanted], owners[wanted]
        yield _shares(votes.dealt(keys["key"] >> 48, parts, keys, owners))


def _met(
    agree: votes.Agree, key_type: np.dtype, parts: int, batches: Batches
) -> Iterator[pa.Table]:
    for _, (keys, owners) in _gathered(batches, key_type, votes.OWNER):
        hits, compared = votes.hits_among(keys, owners, agree)
        yield to_arrow(_Share, [_Share(0, [b""], compared, len(keys))])
        yield _shares(votes.dealt(hits["stretch"], parts, hits))


def _elected(partners: int, batches: Batches) -> Iterator[tuple[int, pa.Table]]:
    for shares, (hits,) in _gathered(batches, votes.HIT):
        counts = sum(each.compared for each in shares), sum(each.shuffled for each in shares)
        rows = [_Elected(*row) for row in votes.nominations(hits, partners).tolist()]
        yield 0, to_arrow(_Elected, [*rows, _Elected(compared=counts[0], shuffled=counts[1])])


def _shares(dealt: Iterator[tuple[int, list[np.ndarray]]]) -> pa.Table:
    return to_arrow(_Share, [_Share(part, [a.tobytes() for a in arrays]) for part, arrays in dealt])


def _gathered(
    batches: Batches, *types: np.dtype
) -> Iterator[tuple[list[_Share], list[np.ndarray]]]:
    shares = (share for batch in batches for share in from_arrow(_Share, batch))
    for own in (list(group) for _, group in groupby(shares, lambda share: share.part)):
        joined = (b"".join(share.arrays[n] for share in own) for n in range(len(types)))
        yield own, list(map(np.frombuffer, joined, types, strict=True))
