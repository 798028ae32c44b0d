"""Plain functions over typed rows, run on the groups that Spark has shuffled and sorted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.spark.cluster import Batches, Cluster
from vcd.storage.records import from_arrow, from_dicts, schema_of, to_arrow
from vcd.storage.table import Table

_ROWS_AT_A_TIME = 5000


class Keyed(NamedTuple):
    """The rows of one argument of a reduce, and the SQL of the key that they are grouped by."""

    rows: DataFrame
    row_type: type
    key: str


def reduce_groups(
    cluster: Cluster,
    inputs: Sequence[Keyed],
    function: Callable[..., Iterable[Any]],
    *outputs: type,
) -> list[Table]:
    """Calls the function for each key, with a list from each input. What it yields is saved in
    the table of its type.
    """
    tagged = (
        rows.select(F.expr(key).alias("key"), F.struct(*schema_of(kind).names).alias(f"input_{n}"))
        for n, (rows, kind, key) in enumerate(inputs)
    )
    rows = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), tagged)
    kinds = [each.row_type for each in inputs]

    def reduced(batches: Batches) -> Iterator[Any]:
        for _, group in groupby(_tagged_rows(batches, kinds), itemgetter(0)):
            arguments: list[list[Any]] = [[] for _ in kinds]
            for _, number, row in group:
                arguments[number].append(row)
            yield from function(*arguments)

    return _save_rows(
        cluster, rows.repartition("key").sortWithinPartitions("key"), reduced, outputs
    )


def map_partitions(
    cluster: Cluster,
    rows: DataFrame,
    row_type: type,
    function: Callable[[Iterator[Any]], Iterable[Any]],
    *outputs: type,
) -> list[Table]:
    """As `reduce_groups`, with a call for each partition."""

    def mapped(batches: Batches) -> Iterable[Any]:
        return function(row for batch in batches for row in from_arrow(row_type, batch))

    return _save_rows(cluster, rows.select(*schema_of(row_type).names), mapped, outputs)


def _tagged_rows(batches: Batches, kinds: list[type]) -> Iterator[tuple[Any, int, Any]]:
    for batch in batches:
        columns = batch.columns[1:]
        rows = [
            iter(from_dicts(kind, column.drop_null().to_pylist()))
            for kind, column in zip(kinds, columns, strict=True)
        ]
        is_valid = [column.is_valid().to_pylist() for column in columns]
        for key, *valid in zip(batch["key"].to_pylist(), *is_valid, strict=True):
            number = valid.index(True)
            yield key, number, next(rows[number])


def _save_rows(
    cluster: Cluster,
    rows: DataFrame,
    function: Callable[[Batches], Iterable[Any]],
    outputs: Sequence[type],
) -> list[Table]:
    def route(batches: Batches) -> Iterator[tuple[int, pa.Table]]:
        waiting: dict[type, list[Any]] = defaultdict(list)
        for row in function(batches):
            kind = type(row)
            waiting[kind].append(row)
            if len(waiting[kind]) == _ROWS_AT_A_TIME:
                yield outputs.index(kind), to_arrow(kind, waiting.pop(kind))
        yield from ((outputs.index(kind), to_arrow(kind, rest)) for kind, rest in waiting.items())

    return cluster.write(rows, route, *map(schema_of, outputs))
