"""The content id that each path had when last seen, so that unchanged files are never opened."""

import pyarrow as pa

from vcd.store.folder import Folder
from vcd.video import VideoFile

_FILE = "paths.parquet"
_SCHEMA = pa.schema(
    {"path": pa.string(), "size": pa.int64(), "modified": pa.float64(), "content_id": pa.string()}
)

KnownPaths = dict[str, tuple[VideoFile, str]]


def sampled_id(content: str) -> str:
    """Without the digest that tells a file from a twin with the same sampled bytes."""
    return content.partition("-")[0]


def load_paths(store: Folder) -> KnownPaths:
    rows = (tuple(row.values()) for row in store.read_rows(_FILE))
    return {row[0]: (VideoFile(*row[:3]), row[3]) for row in rows}


def save_paths(store: Folder, known: KnownPaths) -> None:
    rows = [(*file, content) for file, content in known.values()]
    columns = [[row[n] for row in rows] for n in range(len(_SCHEMA))]
    store.write_table(_FILE, pa.table(columns, schema=_SCHEMA))
