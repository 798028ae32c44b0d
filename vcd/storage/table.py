"""A folder of Parquet files with one schema, which driver and executors use through pyarrow."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from vcd.chunks import chunked
from vcd.errors import FileGoneError, UnavailableError, damaged, one_line
from vcd.storage.folder import Folder
from vcd.storage.records import conformed, schema_of, to_arrow

_GROUP_BYTES = 4 << 20
_SET_ASIDE = ".damaged"
_ROWS, _SUMMED = "*", (pa.bool_(), pa.int64(), pa.float64())
# Arrow reports some damage as it does a failure of storage.
_READ_ERRORS = OSError, ValueError, LookupError, TypeError, NotImplementedError


class Place(NamedTuple):
    """Where a row lies in its table. A table with no column `place` can be read with one."""

    file: str
    group: int
    row: int


PLACE = pa.field("place", pa.struct(schema_of(Place)))


@dataclass(frozen=True)
class Table:
    folder: Folder
    name: str
    schema: pa.Schema
    #: Columns that older files lack.
    optional: frozenset[str] = frozenset()
    #: Whether a run works out again what is missing. Then a damaged file is set aside.
    is_rebuildable: bool = False
    #: As `column_sums` of all its rows, if the tasks that wrote it have reported them.
    sums: Mapping[str, float] | None = None

    def select(self, *names: str) -> Table:
        fields = {field.name: field for field in [PLACE, *self.schema]}
        return replace(self, schema=pa.schema(fields[name] for name in names))

    def files(self, suffix: str = ".parquet") -> dict[str, int]:
        """Their sizes, by name."""
        return {
            info.base_name: info.size
            for info in self.folder.children(self.name)
            if info.base_name.endswith(suffix) and not info.base_name.startswith(".")
        }

    def set_aside(self) -> list[str]:
        """The files that were found damaged."""
        return list(self.files(_SET_ASIDE))

    def path(self, file: str) -> str:
        return f"{self.name}/{file}"

    def open(self, file: str) -> TableFile:
        return TableFile(self, file)

    def groups(self, files: Iterable[str] | None = None) -> Iterator[pa.Table]:
        """The rows, a row group at a time."""
        for file in map(self.open, self.files() if files is None else files):
            yield from map(file.read, range(file.metadata().num_row_groups))

    def count(self) -> int:
        if self.sums is not None:
            return int(self.sums.get(_ROWS, 0))
        return sum(self.open(file).metadata().num_rows for file in self.files())

    def total(self, column: str) -> Any:
        each = map(column_sums, self.select(column).groups()) if self.sums is None else [self.sums]
        return sum(sums.get(column, 0) for sums in each)

    def append(self, rows: pa.Table) -> None:
        sink = pa.BufferOutputStream()
        with _writer(sink, rows.schema) as writer:
            writer.write_table(rows, max(len(rows) * _GROUP_BYTES // (rows.nbytes + 1), 1))
        try:
            self.folder.write(self.path(f"{uuid4().hex}.parquet"), sink.getvalue())
        except OSError as error:
            where = f"{self.folder.location}/{self.name}"
            raise UnavailableError(f"cannot write to {where}: {one_line(error)}") from None

    def append_rows(self, rows: Sequence[Any]) -> None:
        if rows:
            self.append(to_arrow(type(rows[0]), rows))

    def rewrite(self, files: list[str], without: Collection[Place] = ()) -> None:
        """As one file. A kill between the writing and the deleting leaves harmless repeats."""
        schemas = [self.open(file).metadata().schema.to_arrow_schema() for file in files]
        whole = replace(self, schema=pa.unify_schemas(schemas, promote_options="permissive"))
        whole = replace(whole, optional=frozenset(whole.schema.names))
        dropped = defaultdict(list)
        for place in without:
            dropped[place.file, place.group].append(place.row)

        def parts() -> Iterator[pa.Table]:
            for file in files:
                for group, rows in enumerate(whole.groups([file])):
                    yield rows.take(np.delete(np.arange(len(rows)), dropped[file, group]))

        with whole.writing(f"{uuid4().hex}.parquet") as write:
            for chunk in chunked(filter(len, parts()), lambda rows: rows.nbytes, _GROUP_BYTES):
                write(pa.concat_tables(chunk))
        self.delete(files)

    def take_over(self, other: Table) -> None:
        """Move the other's files here."""
        for file in other.files():
            self.folder.move(other.path(file), self.path(f"{uuid4().hex}.parquet"))

    @contextmanager
    def writing(self, file: str) -> Iterator[Callable[[pa.Table], None]]:
        """Yields a call that adds a row group."""
        with self.folder.writing(self.path(file)) as sink, _writer(sink, self.schema) as writer:
            yield lambda rows: writer.write_table(conformed(rows, self.schema))

    def delete(self, files: Iterable[str]) -> None:
        for file in files:
            self.folder.delete(self.path(file))


def column_sums(rows: pa.Table) -> dict[str, float]:
    """Of its numbers and truth values, and the count of its rows."""
    names = (field.name for field in rows.schema if field.type in _SUMMED)
    return {_ROWS: len(rows), **{name: pc.sum(rows[name]).as_py() or 0 for name in names}}


class TableFile:
    def __init__(self, table: Table, name: str) -> None:
        self._table, self._name = table, name
        self._file: pq.ParquetFile | None = None

    def metadata(self) -> pq.FileMetaData:
        return self._attempt(lambda file: file.metadata)

    def whole(self) -> pa.Table:
        """With all the columns that it was written with."""
        return self._attempt(lambda file: file.read(use_threads=False))

    def read(self, group: int) -> pa.Table:
        schema = self._table.schema

        def read_group(file: pq.ParquetFile) -> pa.Table:
            rows = file.read_row_group(group, schema.names, use_threads=False)
            if PLACE.name in schema.names and PLACE.name not in rows.schema.names:
                count = len(rows)
                fields = pa.repeat(self._name, count), np.full(count, group), np.arange(count)
                rows = rows.append_column(PLACE, pa.StructArray.from_arrays(fields, Place._fields))
            if lacking := set(schema.names) - {*rows.schema.names, *self._table.optional}:
                raise ValueError(f"it has no column {min(lacking)}")
            rows.validate(full=True)
            return conformed(rows, schema)

        return self._attempt(read_group)

    def _attempt[T](self, read: Callable[[pq.ParquetFile], T]) -> T:
        folder, path = self._table.folder, self._table.path(self._name)
        try:
            self._file = self._file or folder.parquet(path)
            return read(self._file)
        except _READ_ERRORS:
            data = self._bytes()  # if these arrive, storage is not at fault
        try:
            return read(pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True))
        except _READ_ERRORS as error:
            if not self._table.is_rebuildable:
                raise damaged(f"{folder.location}/{path}", error) from None
        with suppress(FileNotFoundError):  # another task was quicker
            folder.move(path, path + _SET_ASIDE)
        raise self._gone()

    def _bytes(self) -> bytes:
        folder, path = self._table.folder, self._table.path(self._name)
        try:
            data = folder.read(path)
        except OSError as error:
            why = one_line(error)
            raise UnavailableError(f"cannot read {folder.location}/{path}: {why}") from None
        if data is None:
            raise self._gone()
        return data

    def _gone(self) -> UnavailableError:
        kind = FileGoneError if self._table.is_rebuildable else UnavailableError
        where = f"{self._table.folder.location}/{self._table.path(self._name)}"
        return kind(f"cannot find {where}, which every executor must reach at that location")


def _writer(sink: Any, schema: pa.Schema) -> pq.ParquetWriter:
    # A dictionary and statistics would only repeat fingerprints and other long values.
    short = [field.name for field in schema if field.type != pa.binary()]
    return pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        use_dictionary=short,
        write_statistics=short,
        write_page_checksum=True,
        store_schema=False,
    )


def read_bytes(table: Table, column: str, place: Place) -> bytes:
    """One value of a binary column."""
    values = _binary_column(table.folder, table.name, column, place.file, place.group)
    return values[place.row].as_py()


@lru_cache(16)  # a file never changes
def _binary_column(
    folder: Folder, table: str, column: str, file: str, group: int
) -> pa.ChunkedArray:
    schema = pa.schema({column: pa.binary()})
    return Table(folder, table, schema, is_rebuildable=True).open(file).read(group)[column]
