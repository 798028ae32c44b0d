"""Fingerprint: bring the store up to date with the inventory, and say what it holds."""

import io
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.digests import digest, source_digest
from vcd.errors import UnavailableError, UsageError
from vcd.match import EvidenceKind
from vcd.methods import method_named
from vcd.methods.protocol import Role
from vcd.methods.stretches import TRAINING_FILES
from vcd.pipeline.catalog.cataloguing import ROW_TYPES, Cataloguing
from vcd.pipeline.catalog.rows import POSTPONED, Copies, FileFacts, FileVisit
from vcd.pipeline.inventory import SAMPLE, with_errors
from vcd.pipeline.mappers.fingerprinting import Fingerprinting
from vcd.pipeline.mappers.sampling import Examples, Sampling
from vcd.pipeline.run import Run
from vcd.pipeline.sources import Source
from vcd.spark.mapping import run_mapper
from vcd.spark.reducing import Keyed, reduce_groups
from vcd.storage.batches import Description, StoredRow
from vcd.storage.records import from_arrow, schema_of
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Table

_LACKS = {
    "archive": "no readable video in the archive",
    "query": "no usable query",
    "ignore": "no usable clip to ignore",
}


class Catalog(NamedTuple):
    """What the later stages start from, for one kind of evidence."""

    store: FingerprintStore
    inventory: Table
    facts: Table  # of `FileFacts`
    programmes: Table  # of `Fingerprinted`

    def roles(self) -> set[str]:
        """Those of the programmes."""
        columns = (rows["roles"] for rows in self.programmes.select("roles").groups())
        return {
            role for own in columns for role in own.combine_chunks().flatten().unique().tolist()
        }


#: With the picture's first. They share their inventory and their facts.
Catalogs = dict[EvidenceKind, Catalog]


def first_of(catalogs: Catalogs) -> Catalog:
    return next(iter(catalogs.values()))


def decoder_version() -> str:
    return digest([source_digest("media/*.py"), version("av")])


def fingerprint(run: Run, inventory: Table) -> Catalogs:
    """In rounds: queries before the archive, and long files' stretches after they are probed."""
    with run.timing("fingerprint"):
        examples = partial(_draw_examples, run, inventory)
        opened = (
            FingerprintStore.open(run.store, run.settings, examples, method)
            for method in run.settings.methods
        )
        stores = {store.method_class.evidence: store for store in opened}
        while True:
            catalogs, visits = _catalogued(run, inventory, stores)
            side: Role = "query" if visits.total("is_query") else "archive"
            if side == "archive":
                _require_usable(run, catalogs, ["query", "ignore"])
            if not visits.files():
                break
            known = run.id, decoder_version(), run.locations
            mapper = Fingerprinting(stores, side, run.postponed, *known)
            items = run.cluster.read(visits).where(F.col("is_query") == (side == "query"))
            meter = run.meter(f"fingerprint {'queries' if side == 'query' else side}")
            run_mapper(
                run.cluster, mapper, items, meter, "struct(path, part)", ["-cost", "path", "part"]
            )
    if run.postponed.files():
        run.check_sources()
    _require_usable(run, catalogs, ["archive"])
    return catalogs


def _catalogued(
    run: Run, inventory: Table, stores: dict[EvidenceKind, FingerprintStore]
) -> tuple[Catalogs, Table]:
    """With the table of `FileVisit`."""
    key = "side || " + SAMPLE
    stored = (_by_sample(run, inventory, stored_rows(run, store)) for store in stores.values())
    facts, visits, *programmes = reduce_groups(
        run.cluster,
        [
            Keyed(_copies(run, inventory), Copies, key.format("content_id")),
            *(Keyed(rows, StoredRow, "side || sample") for rows in stored),
        ],
        Cataloguing(run.id, decoder_version(), tuple(stores)),
        *(FileFacts, FileVisit, *(ROW_TYPES[kind] for kind in stores)),
    )
    tables = zip(stores.items(), programmes, strict=True)
    return {kind: Catalog(store, inventory, facts, own) for (kind, store), own in tables}, visits


def _by_sample(run: Run, inventory: Table, stored: DataFrame) -> DataFrame:
    """The rows of a file before it grew also go with what it is now."""
    rows = stored.withColumn("sample", F.expr(SAMPLE.format("description.key")))
    if not inventory.total("has_grown"):
        return rows
    grown = (
        run.cluster.read(inventory)
        .where("has_grown")
        .selectExpr(
            f"{SAMPLE.format('element_at(grown_from, -1)')} as sample",
            f"{SAMPLE.format('content_id')} as heir",
        )
    )
    heirs = grown.groupBy("sample").agg(F.collect_set("heir").alias("heirs"))
    samples = F.expr("explode(array_append(coalesce(heirs, array()), sample))")
    return rows.join(heirs, "sample", "left").withColumn("sample", samples)


def stored_rows(run: Run, store: FingerprintStore) -> DataFrame:
    """`StoredRow`, with its side."""
    names = schema_of(Description).names
    archive, queries = (
        run.cluster.read(store.table(side).select(*names, "place")).selectExpr(
            f"'{side}' as side",
            f"struct({', '.join(f'`{name}`' for name in names)}) as description",
            "concat_ws('/', key, cast(floor(1000 * modified) as string), string(part), run) as id",
            "place",
        )
        for side in ("archive", "query")
    )
    return archive.union(queries) if len(run.locations) > 1 else archive


def described_files(run: Run, catalog: Catalog) -> DataFrame:
    """The inventory, with each file's `FileFacts`, status and reason."""
    files = with_errors(run, run.cluster.read(catalog.inventory)).withColumnRenamed("reason", "why")
    facts = run.cluster.read(catalog.facts)
    status = "case kind when 'skipped' then kind else coalesce(status, 'failed') end"
    reason = f"""case kind
        when 'skipped' then why
        when 'unlisted' then 'cannot be listed: ' || why
        else coalesce('{POSTPONED}' || error, reason)
    end"""
    joined = files.join(facts, ["side", "content_id", "extension"], "left")
    return joined.withColumns({"status": F.expr(status), "reason": F.expr(reason)})


def _copies(run: Run, inventory: Table) -> DataFrame:
    files = with_errors(run, run.cluster.read(inventory)).where("content_id is not null")
    copy = """struct(
        error is not null as is_postponed, not is_kept as is_expendable, is_link, modified, path
    )"""
    columns = {
        "size": "max(size)",
        "roles": "collect_set(role)",
        "files": "count(*)",
        "postponed": "count(error)",
        "first": f"min({copy})",
        "newest": f"max_by({copy}, struct(modified, path)) filter (where error is null)",
        "name": "min(path)",
        "real_paths": "array(min(real_path), max(real_path))",
        "times": "collect_set(modified) filter (where contains(content_id, '-'))",
        "grown_from": "max(grown_from)",
    }
    return files.groupBy("side", "content_id", "extension").agg(
        *(F.expr(sql).alias(name) for name, sql in columns.items())
    )


def _require_usable(run: Run, catalogs: Catalogs, roles: list[str]) -> None:
    usable = {role for catalog in catalogs.values() for role in catalog.roles()}
    for source in run.sources:
        if source.role in roles and source.role not in usable:
            raise _why_unusable(run, first_of(catalogs), source)


def _why_unusable(run: Run, catalog: Catalog, source: Source) -> Exception:
    files = described_files(run, catalog).where(F.col("role") == source.role)
    telling = "error is null", "status = 'skipped' and seconds is null", "path"
    first = files.orderBy(*map(F.expr, telling)).select("path", "reason", "error").first()
    lack = f"there is {_LACKS[source.role]} at {source.location}"
    if first is None:
        return UsageError(lack)
    why = first.reason if first.path == source.location else f"{first.path}: {first.reason}"
    may_return = first.error or (source.was_seen and source.role == "archive")
    return (UnavailableError if may_return else UsageError)(f"{lack} ({why})")


def _draw_examples(run: Run, inventory: Table) -> np.ndarray:
    """From a sample of the archive that depends on its contents and the seed, and not on names."""
    files = run.cluster.read(inventory).where("role = 'archive' and content_id is not null")
    contents = files.groupBy("content_id").agg(F.min("path").alias("path"))
    position = f"xxhash64(content_id, {run.settings.seed}L) as position"
    ordered = contents.selectExpr("path", position, "1D as cost").orderBy("position")
    count, table = contents.count(), run.cluster.scratch(schema_of(Examples))
    wanted = min(count, TRAINING_FILES)
    mapper = Sampling(method_named(run.settings.method), run.settings, wanted, table)
    drawn: dict[int, bytes] = {}
    why = "none can be read"
    for first in range(0, count, TRAINING_FILES):
        items = ordered.offset(first).limit(TRAINING_FILES)
        run_mapper(run.cluster, mapper, items, run.meter("train"), "path", ["position"])
        for each in (each for rows in table.groups() for each in from_arrow(Examples, rows)):
            why = each.why_none or why
            drawn |= {each.position: each.array} if each.array else {}
        if len(drawn) >= wanted:
            break
        run.check_sources()
    if not drawn:
        raise UsageError(f"there are no readable videos in the archive to train on ({why})")
    return np.concatenate([np.load(io.BytesIO(drawn[at])) for at in sorted(drawn)[:wanted]])
