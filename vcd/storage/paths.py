"""The content id that each path had when last seen, so that unchanged files are never opened."""

from typing import NamedTuple

import pyarrow as pa

from vcd.media.identity import HASHED_WHOLE, sampled_id
from vcd.storage.folder import Folder
from vcd.storage.listing import VideoFile

_FILE = "paths.parquet"
_SCHEMA = pa.schema(
    {"path": pa.string(), "size": pa.int64(), "modified": pa.float64()}
    | {"content_id": pa.string(), "doubted": pa.bool_()}
)


class Known(NamedTuple):
    file: VideoFile
    content_id: str
    is_doubted: bool = False  # until it has been hashed again

    @property
    def sample(self) -> str:
        return sampled_id(self.content_id)

    @property
    def is_bare(self) -> bool:
        """Whether its id stands for only some of its bytes."""
        return self.file.size > HASHED_WHOLE and self.content_id == self.sample


KnownPaths = dict[str, Known]


def load_paths(store: Folder) -> KnownPaths:
    rows = (tuple(row.values()) for row in store.read_rows(_FILE))
    return {row[0]: Known(VideoFile(*row[:3]), *row[3:]) for row in rows}


def save_paths(store: Folder, known: KnownPaths) -> None:
    rows = [(*file, *rest) for file, *rest in known.values()]
    columns = [[row[n] for row in rows] for n in range(len(_SCHEMA))]
    store.write_table(_FILE, pa.table(columns, schema=_SCHEMA))
