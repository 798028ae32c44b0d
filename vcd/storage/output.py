"""The tables that users query, and how their files are replaced."""

from pathlib import Path

import pyarrow as pa
from pyarrow.fs import FileType

from vcd.errors import UsageError
from vcd.storage import schemas
from vcd.storage.folder import Folder
from vcd.storage.locations import local_path, located
from vcd.storage.ownership import check_format
from vcd.storage.schemas import Row
from vcd.storage.table import Table

SCHEMAS = {
    "matches": schemas.MATCHES,
    "history": schemas.HISTORY,
    "files": schemas.FILES,
    "groups": schemas.GROUPS,
    "claims": schemas.CLAIMS,
    "airings": schemas.AIRINGS,
    "repeats": schemas.REPEATS,
    "runs": schemas.RUNS,
}
ROWS_A_FILE = 2_000_000


def user_table(out: Folder, name: str) -> Table:
    added = schemas.ADDED_COLUMNS.get(name, "").split()
    return Table(out, name, SCHEMAS[name], frozenset(added))


def file_count(table: Table, rows: int) -> int:
    """A power of two that never falls, so a key's rows change files only when a file is split."""
    needed = max(len(table.files()), -(-rows // ROWS_A_FILE), 1)
    return 1 << (needed - 1).bit_length()


def replace_files(table: Table, staged: Table, count: int) -> None:
    """Each staged partition replaces its file in one step. New files go first, to lose no row."""
    written = staged.files()
    for number in reversed(range(count)):
        source = f"{number}.parquet"
        if source not in written:
            with staged.writing(source):
                pass
        name = f"{table.name}-{number:05}" if number else table.name
        table.folder.move(staged.path(source), table.path(f"{name}.parquet"))


def write_rows(out: Folder, name: str, rows: list[Row]) -> None:
    table = user_table(out, name)
    with table.writing(f"{name}.parquet") as write:
        write(pa.Table.from_pylist(rows, table.schema))


def rows_of(table: Table) -> list[Row]:
    return [row for rows in table.groups() for row in rows.to_pylist()]


def read_rows(
    out: str, name: str, columns: list[str] | None = None, needed: bool = True
) -> list[Row]:
    """For the commands that only read a finished scan."""
    folder = Folder(located(out, "output"))
    if needed and folder.info(name).type != FileType.Directory:
        raise UsageError(f"{out} has no {name} table; name the --out folder of a finished scan")
    check_format(folder, "output")
    table = user_table(folder, name)
    return rows_of(table.select(*columns) if columns else table)


def beside_tables(out: str, name: str) -> Path:
    """Where something for people to open goes: in OUT if that is local, else in this folder."""
    return Path(local_path(out) or ".") / name
