"""Search: every shard of the archive for every block of queries, each such tile once.

A stretch joins a shard or a block when it first arrives, and stays in it while it is away. So a
tile is searched whole, and a file that comes back needs no searching.
"""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import groupby
from typing import NamedTuple
from uuid import uuid4

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.chunks import chunked
from vcd.digests import source_digest
from vcd.pipeline.catalog.rows import Stretch
from vcd.pipeline.fingerprint import Catalog, stored_rows
from vcd.pipeline.mappers.searching import CandidateRow, Searching
from vcd.pipeline.run import Run
from vcd.spark.mapping import run_mapper
from vcd.spark.reducing import map_partitions
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Table

_SHARD_BYTES = 1e5, 64e6  # at least, and at most
_SHARDS_A_CORE = 4
_PER_TILE, _PER_STORED_BYTE = 0.02, 1e-7  # rough seconds on one core


class ShardMember(NamedTuple):
    side: str
    id: str  # of a stretch
    key: str  # of its programme
    shard: str  # or block


class _Arrival(NamedTuple):
    side: str
    key: str
    stretches: list[Stretch]


def search_version(store: FingerprintStore) -> list:
    """All that candidates depend on."""
    name, settings = store.method_name, store.settings
    code = store.method_class.__qualname__, source_digest("methods/*.py", f"methods/{name}/**/*.py")
    return [store.name, settings.seed, asdict(settings).get(name), *code]


def search(run: Run, catalog: Catalog) -> Table:
    """Returns the table of `CandidateRow`."""
    store, cluster = catalog.store, run.cluster
    kind, version = store.method_class.evidence, search_version(store)
    members = run.stage_table(kind, "shards", ShardMember, store.name)
    candidates = run.stage_table(kind, "candidates", CandidateRow, version)
    if "archive" not in (roles := catalog.roles()) or len(roles) < 2:
        return candidates
    with run.timing("search"):
        _admit(run, catalog, members)
        tiles = _tiles(run, cluster.save(_shards(run, catalog, members)), candidates)
        spread = "struct(blocks, pmod(hash(shard), 64))"
        mapper, meter = Searching(store, candidates), run.meter("search")
        done = run_mapper(cluster, mapper, tiles, meter, spread, ["blocks", "shard"])
    run.counts["pairs_searched"] = max(run.counts["pairs_searched"], done.total("pairs"))
    return candidates


def _admit(run: Run, catalog: Catalog, members: Table) -> None:
    cluster, (least, most) = run.cluster, _SHARD_BYTES
    even = catalog.programmes.total("bytes") / (_SHARDS_A_CORE * cluster.cores)
    limits = {
        "archive": min(max(even, least), most),
        "query": run.settings.run.query_block_megabytes * 1e6,
    }
    programmes = cluster.read(catalog.programmes.select("side", "key", "stretches"))
    arrivals = programmes.join(cluster.read(members.select("side", "key")), ["side", "key"], "anti")
    as_stored = arrivals.withColumn("place", F.expr("stretches[0].place"))
    as_stored = as_stored.repartition("side", "place.file").sortWithinPartitions("side", "place")
    assign = partial(_assigned, limits, catalog.store.method_class.whole_videos)
    members.take_over(*map_partitions(cluster, as_stored, _Arrival, assign, ShardMember))


def _assigned(
    limits: dict[str, float], whole_videos: bool, arrivals: Iterator[_Arrival]
) -> Iterator[ShardMember]:
    for side, own in groupby(arrivals, lambda each: each.side):
        units = (
            (key, together)
            for _, key, stretches in own
            for together in ([stretches] if whole_videos else [[each] for each in stretches])
        )
        for chunk in chunked(units, lambda unit: sum(s.bytes for s in unit[1]), limits[side]):
            shard = uuid4().hex
            yield from (ShardMember(side, s.id, key, shard) for key, unit in chunk for s in unit)


def _shards(run: Run, catalog: Catalog, members: Table) -> DataFrame:
    """Shards and blocks that have a member here now, with where all their members lie."""
    stored = stored_rows(run, catalog.store).where("description.status = 'ok'")
    stored = stored.select("side", "id", "place", "description.start", "description.bytes")
    # A listing may miss a batch that another run is merging. The catalog's place then fails aloud.
    known = run.cluster.read(catalog.programmes.select("side", "stretches"))
    stored = stored.union(known.selectExpr("side", "inline(stretches)").select(*stored.columns))
    here = run.cluster.read(catalog.programmes.select("side", "key"))
    return (
        run.cluster.read(members)
        .join(stored.dropDuplicates(["side", "id"]), ["side", "id"])
        .join(here.withColumn("is_here", F.lit(True)), ["side", "key"], "left")
        .groupBy("side", "shard")
        .agg(
            F.collect_list(F.struct("key", "start", "place")).alias("stretches"),
            F.sum(F.col("bytes") + 1000).alias("bytes"),
            F.expr("count_if(is_here and start = 0) as videos"),
            F.max("is_here").alias("is_here"),
        )
        .where("is_here")
    )


def _tiles(run: Run, shards: Table, candidates: Table) -> DataFrame:
    """Those not yet done. The small blocks that a shard lacks are searched for together."""
    read, half = run.cluster.read, run.settings.run.query_block_megabytes * 1e6 / 2
    sizes = shards.select("side", "shard", "bytes")
    blocks = read(sizes).where("side = 'query'").selectExpr("shard as block", "bytes")
    every = read(sizes).where("side = 'archive'").select("shard").crossJoin(F.broadcast(blocks))
    done = read(candidates.select("block", "shard")).where("block is not null")
    small_bytes = f"sum(if(bytes > {half}, 0, bytes)) over (partition by shard order by block)"
    pack = f"if(bytes > {half}, block, string(floor({small_bytes} / {half})))"
    lacking = every.join(done, ["block", "shard"], "anti").withColumn("pack", F.expr(pack))
    queries = read(shards).selectExpr("shard as block", "stretches", "videos")
    return (
        lacking.join(queries, "block")
        .groupBy("shard", "pack")
        .agg(
            F.sort_array(F.collect_list("block")).alias("blocks"),
            F.flatten(F.collect_list("stretches")).alias("queries"),
            F.sum("videos").alias("query_count"),
        )
        .join(read(shards), "shard")
        .selectExpr(
            *("blocks", "shard", "queries", "stretches as videos", "query_count * videos as pairs"),
            f"{_PER_TILE}D + {_PER_STORED_BYTE}D * bytes as cost",
        )
    )
