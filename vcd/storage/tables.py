"""Publishing the user's tables. Each is one Parquet file in a folder of its name."""

from datetime import datetime

import pyarrow as pa

from vcd.storage import schemas
from vcd.storage.folder import Folder
from vcd.storage.history import carried_on, name_programmes
from vcd.storage.schemas import Row

_SCHEMAS = {
    "matches": schemas.MATCHES,
    "history": schemas.HISTORY,
    "files": schemas.FILES,
    "groups": schemas.GROUPS,
    "runs": schemas.RUNS,
}


def read_table(out: Folder, name: str) -> list[Row]:
    return out.read_rows(f"{name}/{name}.parquet")


def write_table(out: Folder, name: str, rows: list[Row]) -> None:
    out.write_table(f"{name}/{name}.parquet", pa.Table.from_pylist(rows, _SCHEMAS[name]))


def publish(out: Folder, matches: list[Row], files: list[Row], now: datetime) -> None:
    """Also sets each match's `first_seen`."""
    shown, recorded = read_table(out, "matches"), read_table(out, "history")
    name_programmes(shown + recorded, files)
    history = carried_on(matches, shown, recorded, now)
    # After a kill between two tables, `matches` may hold evidence that `history` has yet to get.
    if {row["first_seen"] for row in shown} - {row["first_seen"] for row in recorded}:
        write_table(out, "history", carried_on(shown, shown, recorded, now))
    write_table(out, "files", files)
    write_table(out, "matches", matches)
    write_table(out, "history", history)


def record_run(out: Folder, run: Row) -> None:
    """Add the run, or bring its row up to date."""
    others = [row for row in read_table(out, "runs") if row["started"] != run["started"]]
    for row in others:
        if row["status"] == "running":  # yet this run holds the lock
            row["status"] = "killed"
    write_table(out, "runs", [*others, run])
