"""The `runs` table, which is also how an output remembers what it is about."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import takewhile

from vcd.errors import VcdError, one_line
from vcd.pipeline.run import Run
from vcd.storage.folder import Folder
from vcd.storage.output import rows_of, user_table, write_rows
from vcd.storage.schemas import Row


def last_finished(out: Folder) -> Row | None:
    return next((row for row in _latest_first(out) if row["status"] == "ok"), None)


def unreported_starts(out: Folder) -> list[datetime]:
    """Of the runs since the last that finished."""
    return [row["started"] for row in takewhile(lambda r: r["status"] != "ok", _latest_first(out))]


@contextmanager
def recorded(run: Run) -> Iterator[Row]:
    """Keeps the run's row in the table, and yields it for the counts to be added."""
    settings = asdict(run.settings)
    del settings["run"]["spark"]  # which may hold secrets
    record: Row = {
        "started": run.started,
        "archive": run.locations["archive"],
        "queries": run.locations.get("query"),
        "store": run.store.location,
        "method": run.settings.method,
        "settings": json.dumps(settings),
        "version": version("vcd"),
    }
    # This run holds the lock, so no other is still running.
    others = [
        row | {"status": "killed"} if row["status"] == "running" else row
        for row in _latest_first(run.home)[::-1]
    ]

    def close(status: str, error: str | None) -> None:
        names = "pairs_searched", "candidates", "comparisons", "keys_shuffled"
        counts = {name: run.counts[name] for name in names}
        times = {f"{s}_seconds": run.seconds[s] for s in ("fingerprint", "search", "verify")}
        end = {"finished": datetime.now(UTC), "seconds": run.elapsed, "status": status}
        run.check_lock()
        write_rows(run.home, "runs", [*others, record | counts | times | end | {"error": error}])

    write_rows(run.home, "runs", [*others, record | {"status": "running"}])
    try:
        yield record
    except BaseException as error:
        with suppress(OSError, VcdError):
            close("failed", one_line(error) or type(error).__name__)
        raise
    close("ok", None)


def _latest_first(out: Folder) -> list[Row]:
    return rows_of(user_table(out, "runs"))[::-1]
