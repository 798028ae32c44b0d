"""Tables as DataFrames, and back. Spark has no jars for S3, so executors use pyarrow."""

import gc
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import count

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_type
from pyspark.sql.types import ArrayType, DataType, StructType, TimestampType

from vcd.chunks import chunked
from vcd.errors import UnavailableError, one_line
from vcd.settings.run import RunSettings
from vcd.spark.session import context_of, spark_session
from vcd.storage.folder import Folder
from vcd.storage.records import INSTANT
from vcd.storage.table import Table, column_sums

Batches = Iterator[pa.RecordBatch]
#: Turns a partition into row groups, each with the position of the table that it goes to.
Router = Callable[[Batches], Iterable[tuple[int, pa.Table]]]

NOTHING, _REPORT = pa.schema({"nothing": pa.bool_()}), pa.schema({"sums": pa.string()})
_SPLIT_BYTES, _OPENING_BYTES = 64 << 20, 1 << 20
_GROUP_BYTES = 16 << 20
_S3_VARIABLES = re.compile(
    "AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|(DEFAULT_)?REGION|ENDPOINT_URL(_S3)?"
    "|EC2_METADATA_DISABLED)"
)


class Cluster:
    """Starts Spark when it is first needed. Tables between stages go into a scratch folder."""

    def __init__(
        self, settings: RunSettings, folder: Folder, scratch: str, uses_s3: bool = False
    ) -> None:
        self.settings, self._folder, self._scratch = settings, folder, scratch
        self._stack, self._numbers = ExitStack(), count()
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if uses_s3 and _S3_VARIABLES.fullmatch(name)
        }

    def close(self) -> None:
        self._stack.close()

    @cached_property
    def session(self) -> SparkSession:
        return self._stack.enter_context(spark_session(self.settings))

    @property
    def cores(self) -> int:
        if context := context_of(self.session):
            return context.defaultParallelism
        numbers = self.session.range(1 << 20).select(F.spark_partition_id().alias("number"))
        return numbers.distinct().count()

    def scratch(self, schema: pa.Schema) -> Table:
        return Table(self._folder, f"{self._scratch}/{next(self._numbers)}", schema)

    def map_batches(
        self, rows: DataFrame, function: Callable[[Batches], Iterable[pa.Table]], schema: pa.Schema
    ) -> DataFrame:
        task = partial(_in_task, self._environment, function)
        return rows.mapInArrow(task, from_arrow_schema(schema))

    def tasks(
        self, count: int, function: Callable[[int], Iterable[pa.Table]], schema: pa.Schema
    ) -> DataFrame:
        """One task for each number."""
        numbers = self.session.range(count, numPartitions=max(count, 1))
        rows = self.map_batches(numbers, partial(_for_each_number, function), schema)
        return rows if count else rows.limit(0)  # which lets Spark drop whole joins

    def read(self, table: Table) -> DataFrame:
        sizes = table.files()
        splits = list(chunked(sizes, lambda file: sizes[file] + _OPENING_BYTES, _SPLIT_BYTES))
        return self.tasks(len(splits), lambda number: table.groups(splits[number]), table.schema)

    def save(self, rows: DataFrame) -> Table:
        (table,) = self.write(rows, lambda batches: to_each(batches, 1), arrow_schema(rows))
        return table

    def write(self, rows: DataFrame, route: Router, *schemas: pa.Schema) -> list[Table]:
        """Scratch tables with a file for each partition, which a retried task replaces."""
        tables = list(map(self.scratch, schemas))
        sums: list[Counter[str]] = [Counter() for _ in tables]
        for (report,) in self.map_batches(rows, partial(_write, route, tables), _REPORT).collect():
            for total, own in zip(sums, json.loads(report), strict=True):
                total.update(own)
        return [replace(table, sums=own) for table, own in zip(tables, sums, strict=True)]


def arrow_schema(rows: DataFrame) -> pa.Schema:
    return pa.schema(_arrow_type(rows.schema))


def _arrow_type(kind: DataType) -> pa.DataType:
    """Spark's own conversion takes the time zone in another way in each version."""
    if isinstance(kind, StructType):
        return pa.struct({field.name: _arrow_type(field.dataType) for field in kind})
    if isinstance(kind, ArrayType):
        return pa.list_(_arrow_type(kind.elementType))
    return INSTANT if isinstance(kind, TimestampType) else to_arrow_type(kind)


def row_groups(batches: Batches) -> Iterator[pa.Table]:
    return map(pa.Table.from_batches, chunked(batches, lambda batch: batch.nbytes, _GROUP_BYTES))


def to_each(batches: Batches, tables: int) -> Iterator[tuple[int, pa.Table]]:
    """Every table takes its own columns of every row."""
    return ((number, rows) for rows in row_groups(batches) for number in range(tables))


def _in_task(
    environment: dict[str, str], function: Callable[[Batches], Iterable[pa.Table]], batches: Batches
) -> Batches:
    os.environ.update(environment)
    try:
        for rows in function(batches):
            yield from rows.to_batches()
        _freeze_modules(len(sys.modules))
    except OSError as error:
        raise UnavailableError(f"an executor cannot use storage: {one_line(error)}") from None


@cache
def _freeze_modules(count: int) -> None:
    """After each import, so that Spark's garbage collection after every task passes them by."""
    gc.freeze()


def _for_each_number(
    function: Callable[[int], Iterable[pa.Table]], batches: Batches
) -> Iterator[pa.Table]:
    for number in [number for batch in batches for number in batch["id"].to_pylist()]:
        yield from function(number)


def _write(route: Router, tables: list[Table], batches: Batches) -> list[pa.Table]:
    context = TaskContext.get()
    assert context
    sums: list[Counter[str]] = [Counter() for _ in tables]
    writers: dict[int, Callable[[pa.Table], None]] = {}
    with ExitStack() as stack:
        for number, rows in route(batches):
            if len(rows):
                if number not in writers:
                    writing = tables[number].writing(f"{context.partitionId()}.parquet")
                    writers[number] = stack.enter_context(writing)
                writers[number](rows)
                sums[number].update(column_sums(rows))
    return [pa.table([[json.dumps(sums)]], schema=_REPORT)]
