"""The store's immutable files: Parquet, with a row for each stretch of a video."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from vcd.chunks import chunked
from vcd.methods.protocol import Fingerprint
from vcd.storage.folder import Folder
from vcd.storage.schemas import INSTANT, Row

#: A row holds a file's facts (`seconds` to `probe`), or a stretch (`part`), or both.
#: With neither, it adds the `streams` that format 1 lacked, or says why the file did not open.
DESCRIPTION = pa.schema(
    [
        ("key", pa.string()),
        ("modified", pa.float64()),
        ("status", pa.string()),
        ("reason", pa.string()),
        ("attempt", pa.int32()),
        ("part", pa.int32()),
        ("start", pa.float64()),
        ("end", pa.float64()),
        ("damage", pa.list_(pa.float64())),
        ("bytes", pa.int64()),
        ("seconds", pa.float64()),
        ("cuts", pa.list_(pa.float64())),
        ("width", pa.int32()),
        ("height", pa.int32()),
        ("codec", pa.string()),
        ("recorded_at", INSTANT),
        ("streams", pa.string()),
    ]
)
_ARRAY = "array_"
_GROUP_BYTES = 4 << 20


class Place(NamedTuple):
    """Where a row lies."""

    batch: str
    group: int
    row: int


def fingerprint_columns(fingerprint: Fingerprint, layout: Mapping[str, np.dtype]) -> Row:
    arrays = {
        _ARRAY + name: np.ascontiguousarray(fingerprint.arrays[name], row_type.base).tobytes()
        for name, row_type in layout.items()
    }
    size = sum(map(len, arrays.values()))
    return {"start": fingerprint.start, "end": fingerprint.end, "bytes": size, **arrays}


def write_batch(folder: Folder, within: str, rows: Sequence[Row]) -> None:
    arrays = sorted({name for row in rows for name in row if name.startswith(_ARRAY)})
    schema = pa.schema([*DESCRIPTION, *((name, pa.binary()) for name in ["probe", *arrays])])
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
        store_schema=False,
    ) as writer:
        for group in chunked(rows, lambda row: row.get("bytes") or 0, _GROUP_BYTES):
            writer.write_table(pa.Table.from_pylist(group, schema))
    folder.write(f"{within}/{uuid4().hex}.parquet", sink.getvalue())


def describe_batch(folder: Folder, batch: str) -> Iterator[tuple[Place, Row]]:
    file = folder.parquet(batch)
    for group in range(file.num_row_groups):
        table = file.read_row_group(group, DESCRIPTION.names, use_threads=False)
        for number, row in enumerate(table.to_pylist()):
            yield Place(batch, group, number), row


def read_probes(folder: Folder, batch: str, group: int) -> pa.ChunkedArray:
    return folder.parquet(batch).read_row_group(group, ["probe"], use_threads=False)["probe"]


def read_fingerprints(
    folder: Folder, places: Sequence[Place], layout: Mapping[str, np.dtype]
) -> list[Fingerprint]:
    """In the order given. The arrays are views of what Parquet decompressed."""
    found = {}
    columns = ["start", "end", *(_ARRAY + name for name in layout)]
    for table, wanted in _row_groups(folder, places, columns):
        starts, ends = table["start"].to_pylist(), table["end"].to_pylist()
        arrays = [(name, *_rows_of(table[_ARRAY + name], layout[name])) for name in layout]
        for place in wanted:
            n = place.row
            own = {name: rows[edges[n] : edges[n + 1]] for name, rows, edges in arrays}
            found[place] = Fingerprint(starts[n], ends[n], own)
    return [found[place] for place in places]


def merge_batches(folder: Folder, within: str, batches: Sequence[str]) -> None:
    """Rewrite as one. A kill between the writing and the deleting leaves harmless repeats."""
    rows = {}
    for batch in batches:
        for row in folder.parquet(batch).read(use_threads=False).to_pylist():
            identity = [row[name] for name in ("key", "modified", "part", "status", "attempt")]
            rows[*identity, row["probe"] is None] = row
    write_batch(folder, within, list(rows.values()))
    for batch in batches:
        folder.delete(batch)


def _row_groups(
    folder: Folder, places: Iterable[Place], columns: list[str]
) -> Iterator[tuple[pa.Table, list[Place]]]:
    batches: dict[str, dict[int, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for place in places:
        batches[place.batch][place.group].append(place)
    for batch, groups in batches.items():
        file = folder.parquet(batch)
        for group, wanted in groups.items():
            with folder.parsing(batch):
                table = file.read_row_group(group, columns, use_threads=False)
            if 2 * len(wanted) < len(table):  # a few views must not keep the whole group alive
                keep = np.zeros(len(table), bool)
                keep[[place.row for place in wanted]] = True
                table = table.take(pa.array(np.arange(len(table)), mask=~keep))
            yield table, wanted


def _rows_of(column: pa.ChunkedArray, row_type: np.dtype) -> tuple[np.ndarray, list[int]]:
    """A binary column as one array, and the row of it at which each value begins."""
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    _, offsets, data = values.buffers()
    edges = np.frombuffer(offsets, np.int32, len(values) + 1) // row_type.itemsize
    rows = np.frombuffer(data or bytearray(), row_type, edges[-1])
    return rows, edges.tolist()
