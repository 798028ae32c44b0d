"""The tables of a finished scan, for the commands that only read them."""

from pathlib import Path

import pyarrow.parquet as pq
from pyarrow.fs import FileType

from vcd.errors import UsageError
from vcd.store.schemas import Row
from vcd.video.locations import filesystem_of, local_path


def read_rows(
    out: str, table: str, columns: list[str] | None = None, needed: bool = True
) -> list[Row]:
    filesystem, folder = filesystem_of(out)
    if filesystem.get_file_info(f"{folder}/{table}").type == FileType.Directory:
        return pq.read_table(
            f"{folder}/{table}", columns=columns, filesystem=filesystem
        ).to_pylist()
    if needed:
        raise UsageError(f"{out} has no {table} table; name the --out folder of a finished scan")
    return []


def beside_tables(out: str, name: str) -> Path:
    """Where something for people to open goes: in OUT if that is local, else in this folder."""
    return Path(local_path(out) or ".") / name
