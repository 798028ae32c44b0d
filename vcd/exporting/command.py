"""`vcd export`: checks what is asked for, and puts the file in place."""

import json
import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from pyarrow.fs import FileType

from vcd.errors import UnavailableError, UsageError, one_line
from vcd.exporting.cells import sheet_rows
from vcd.exporting.csv_file import write_csv
from vcd.exporting.selection import Selection
from vcd.exporting.xlsx_file import MOST_ROWS, write_xlsx
from vcd.settings.clock import ClockSettings
from vcd.storage.folder import Folder
from vcd.storage.locations import lies_in, located, real
from vcd.storage.output import SCHEMAS, rows_of, user_table
from vcd.storage.ownership import check_format
from vcd.storage.table import Table

_WRITERS = {".csv": write_csv, ".xlsx": write_xlsx}


def export(
    out: str | os.PathLike[str],
    table: str,
    to: str | os.PathLike[str],
    *,
    query: str | Iterable[str] = (),
    channel: str | Iterable[str] = (),
    since: date | str | None = None,
    until: date | str | None = None,
    time_zone: str | None = None,
) -> int:
    """Write a table of `out` to a .csv or .xlsx in time order, and return the number of rows.

    A query is named by its path, its file name, or that name without its extension.
    `since` and `until` are the first and last day in `time_zone`, which by default is the scan's.
    """
    target = Path(to)
    if (write := _WRITERS.get(target.suffix.lower())) is None:
        raise UsageError(f"the file's name should end in .csv or .xlsx, and {target} does not")
    source = _table(os.fspath(out), table)
    _check_target(target, source.folder)
    zone = _zone(time_zone or _zone_of_scan(source.folder))
    selection = Selection(source)
    selection.keep_queries(_several(query))
    selection.keep_channels(_several(channel))
    selection.keep_days(since, until, zone)
    if write is write_xlsx and (count := selection.count()) > MOST_ROWS:
        raise UsageError(
            f"a sheet holds {MOST_ROWS:,} rows, and this would have {count:,}; "
            "choose fewer by query, channel or date, or write a .csv"
        )
    rows, order = selection.read()
    try:
        # Beside the target, so that one rename replaces it.
        with TemporaryDirectory(prefix=".vcd-export-", dir=target.parent) as staging:
            staged = Path(staging, table)
            write(staged, sheet_rows(rows, order, zone))
            with staged.open("rb") as file:
                os.fsync(file.fileno())
            staged.replace(target)
    except OSError as error:
        raise UnavailableError(f"cannot write {target}: {one_line(error)}") from None
    return len(rows)


def _several(names: str | Iterable[str]) -> list[str]:
    return [os.fspath(name) for name in ([names] if isinstance(names, str | Path) else names)]


def _table(out: str, name: str) -> Table:
    if name not in SCHEMAS:
        raise UsageError(f"there is no table named {name}; choose from {', '.join(SCHEMAS)}")
    folder = Folder(located(out, "output"))
    present = [each for each in SCHEMAS if folder.info(each).type == FileType.Directory]
    if name not in present:
        advice = "name the --out folder of a finished scan"
        raise UsageError(
            f"{out} has no {name} table; " + (f"it has {', '.join(present)}" if present else advice)
        )
    check_format(folder, "output")
    return user_table(folder, name)


def _check_target(target: Path, out: Folder) -> None:
    if not target.parent.is_dir():
        raise UsageError(f"cannot write {target}: there is no local folder {target.parent}")
    path = real(str(target))
    if any(lies_in(path, real(f"{out.location}/{name}")) for name in SCHEMAS):
        raise UsageError(f"{target} would lie in a table's folder, which is for Parquet only")
    if not target.exists():
        return
    if not target.is_file():
        raise UsageError(f"{target} exists and is not a file; choose another name")
    # A video may have any name.
    for files in user_table(out, "files").select("path", "seconds").groups():
        for video in files.drop_null()["path"].to_pylist():
            if video.endswith(f"/{Path(path).name}") and real(video) == path:
                raise UsageError(f"{target} is one of the scanned videos; choose another name")


def _zone_of_scan(out: Folder) -> str:
    runs = rows_of(user_table(out, "runs").select("status", "settings"))
    last = next((run["settings"] for run in reversed(runs) if run["status"] == "ok"), None)
    return json.loads(last or "{}").get("clock", {}).get("time_zone") or "UTC"


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(ClockSettings(time_zone=name).time_zone)
    except ValueError:
        raise UsageError(
            f"the time zone should be a name such as Europe/Berlin or UTC, not {name!r}"
        ) from None
