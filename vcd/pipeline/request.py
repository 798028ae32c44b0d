"""How a scan and a de-duplication begin, and their row in `runs`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version

from vcd.errors import UsageError, VcdError, one_line
from vcd.pipeline.fingerprinting import Content, Stock
from vcd.pipeline.rows import file_rows, require_usable
from vcd.pipeline.run import Run, begin
from vcd.pipeline.sources import Purpose
from vcd.progress import Progress
from vcd.results.verdicts import Verdicts
from vcd.settings import Settings
from vcd.storage.ledger import Ledger
from vcd.storage.ownership import Kind
from vcd.storage.schemas import Row
from vcd.storage.shelf import Shelf
from vcd.storage.tables import read_table, record_run


@dataclass(frozen=True)
class Request:
    reads: dict[Purpose, str]
    out: str
    store: str | None
    verdicts: Verdicts


@contextmanager
def reporting_run(
    request: Request, settings: Settings, progress: Progress
) -> Iterator[tuple[Run, Row]]:
    store = f"{request.out.rstrip('/')}/store" if request.store is None else request.store
    writes: dict[Kind, str] = {"output": request.out, "store": store}
    with begin(request.reads, writes, settings, progress) as run:
        _refuse_other_commands_output(run)
        with _recorded(run) as record:
            yield run, record


def archive_stock(run: Run, shelf: Shelf, ledger: Ledger) -> tuple[Stock, dict[str, Content]]:
    stock = run.fingerprint(shelf, "archive")
    videos = stock.contents()
    if not videos:
        require_usable(stock, file_rows(stock, {}), had_some=bool(ledger.searched_up_to))
    return stock, videos


def _refuse_other_commands_output(run: Run) -> None:
    """Its matches would be replaced, and its history would call them gone."""
    out, is_scan = run.folders["output"], "query" in run.sources
    finished = (row for row in read_table(out, "runs") if row["status"] == "ok")
    if any(bool(row["queries"]) != is_scan for row in finished):
        raise UsageError(
            f"{out.location} holds the results of vcd {'dedup' if is_scan else 'scan'}: "
            "name another --out, and share the fingerprints with --store"
        )


@contextmanager
def _recorded(run: Run) -> Iterator[Row]:
    """Keeps the run's row in the `runs` table, and yields it for the counts to be added."""
    out, settings = run.folders["output"], asdict(run.settings)
    del settings["run"]["spark"]  # which may hold secrets
    record: Row = {
        "started": run.started,
        "status": "running",
        "archive": run.sources["archive"].location,
        "queries": run.sources["query"].location if "query" in run.sources else None,
        "store": run.folders["store"].location,
        "method": run.settings.method,
        "settings": json.dumps(settings),
        "version": version("vcd"),
    }

    def close(status: str, error: str | None) -> None:
        counts = {
            name: run.counts[name] for name in ("pairs_searched", "candidates", "comparisons")
        }
        times = {f"{s}_seconds": run.seconds[s] for s in ("fingerprint", "search", "verify")}
        end = {"finished": datetime.now(UTC), "seconds": run.elapsed}
        run.check_locks()
        record_run(out, record | counts | times | end | {"status": status, "error": error})

    record_run(out, record)
    try:
        yield record
    except BaseException as error:
        with suppress(OSError, VcdError):
            close("failed", one_line(error) or type(error).__name__)
        raise
    close("ok", None)
