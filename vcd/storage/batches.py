"""The store's fingerprints: Parquet files, with a row for each stretch of a video."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from vcd.media.timing import Timing
from vcd.methods.protocol import Fingerprint
from vcd.storage.folder import Folder
from vcd.storage.records import schema_of, to_arrow
from vcd.storage.table import Place, Table

#: The part under which a file is given what an earlier release did not record.
HEADER = -1
Status = Literal["ok", "failed", "skipped", "crashed"]
_ARRAY = "array_"
_ADDED_COLUMNS = frozenset({"streams", "run", "decoder", "unsearchable", "timing"})


class Description(NamedTuple):
    """A file's facts (from `seconds` on), a stretch (`part`) or both; or why it did not open."""

    key: str
    modified: float
    run: str | None = None
    decoder: str | None = None  # stands for the code that read it
    status: Status | None = None
    reason: str | None = None
    part: int | None = None
    start: float | None = None
    end: float | None = None
    damage: list[float] | None = None  # starts and ends by turns
    bytes: int | None = None
    unsearchable: str | None = None  # why it is of no use as a query
    seconds: float | None = None
    cuts: list[float] | None = None
    width: int | None = None
    height: int | None = None
    codec: str | None = None
    recorded_at: datetime | None = None
    streams: str | None = None
    timing: Timing | None = None


class BatchRow(NamedTuple):
    description: Description
    probe: bytes | None = None
    fingerprint: Fingerprint | None = None


class StoredRow(NamedTuple):
    description: Description
    id: str  # the same after its batch has been merged with others
    place: Place


def batch_table(store: Folder, name: str) -> Table:
    return Table(store, name, schema_of(Description), _ADDED_COLUMNS, is_rebuildable=True)


def write_batch(table: Table, layout: Mapping[str, np.dtype], rows: Sequence[BatchRow]) -> None:
    descriptions, columns = [], defaultdict(list)
    for description, probe, fingerprint in rows:
        arrays: dict[str, bytes] = {}
        if fingerprint:
            for name, row_type in layout.items():
                array = np.ascontiguousarray(fingerprint.arrays[name], row_type.base)
                arrays[name] = array.tobytes()
            size = sum(map(len, arrays.values()))
            description = description._replace(
                start=fingerprint.start, end=fingerprint.end, bytes=size
            )
        descriptions.append(description)
        columns["probe"].append(probe)
        for name in layout:
            columns[_ARRAY + name].append(arrays.get(name))
    batch = to_arrow(Description, descriptions)
    for name, values in columns.items():
        batch = batch.append_column(name, pa.array(values, pa.binary()))
    table.append(batch)


def read_fingerprints(
    table: Table, layout: Mapping[str, np.dtype], places: Sequence[Place]
) -> list[Fingerprint]:
    """In the order given. The arrays are views of what Parquet decompressed."""
    binary = [(_ARRAY + name, pa.binary()) for name in layout]
    table = replace(table, schema=pa.schema([*table.select("start", "end").schema, *binary]))
    by_file: dict[str, dict[int, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for place in places:
        by_file[place.file][place.group].append(place)
    found = {}
    for name, groups in by_file.items():
        file = table.open(name)
        for group, wanted in groups.items():
            rows = file.read(group)
            if 2 * len(wanted) < len(rows):  # a few views must not keep the whole group alive
                keep = np.zeros(len(rows), bool)
                keep[[place.row for place in wanted]] = True
                rows = rows.take(pa.array(np.arange(len(rows)), mask=~keep))
            starts, ends = rows["start"].to_pylist(), rows["end"].to_pylist()
            arrays = [(name, *_rows_of(rows[_ARRAY + name], layout[name])) for name in layout]
            for place in wanted:
                n = place.row
                own = {name: array[edges[n] : edges[n + 1]] for name, array, edges in arrays}
                found[place] = Fingerprint(starts[n], ends[n], own)
    return [found[place] for place in places]


def _rows_of(column: pa.ChunkedArray, row_type: np.dtype) -> tuple[np.ndarray, list[int]]:
    """A binary column as one array, and the row of it at which each value begins."""
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    _, offsets, data = values.buffers()
    edges = np.frombuffer(offsets, np.int32, len(values) + 1) // row_type.itemsize
    rows = np.frombuffer(data or bytearray(), row_type, edges[-1])
    return rows, edges.tolist()
