"""The tables of a finished scan, for the commands that only read them."""

from pathlib import Path

import pyarrow.parquet as pq
from pyarrow.fs import FileType

from vcd.errors import UsageError
from vcd.storage.folder import Folder
from vcd.storage.locations import local_path, located
from vcd.storage.ownership import check_format
from vcd.storage.schemas import Row


def read_rows(
    out: str, table: str, columns: list[str] | None = None, needed: bool = True
) -> list[Row]:
    folder = Folder(located(out, "output"))
    if folder.info(table).type != FileType.Directory:
        if not needed:
            return []
        raise UsageError(f"{out} has no {table} table; name the --out folder of a finished scan")
    check_format(folder, "output")
    with folder.parsing(table):
        rows = pq.read_table(folder.path(table), columns=columns, filesystem=folder.filesystem)
    return rows.to_pylist()


def beside_tables(out: str, name: str) -> Path:
    """Where something for people to open goes: in OUT if that is local, else in this folder."""
    return Path(local_path(out) or ".") / name
