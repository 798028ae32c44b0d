"""What a scan and a de-duplication share: their row in `runs`, and publishing their answer."""

import heapq
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version

from vcd.decide.rivals import mark_best
from vcd.decide.verdicts import Verdicts, verdict_for
from vcd.decide.wall_clock import set_air_times
from vcd.errors import UsageError, VcdError, one_line
from vcd.progress import Progress
from vcd.run.duels import leanings
from vcd.run.fingerprinting import Stock
from vcd.run.rows import file_rows, postponed, tally
from vcd.run.run import Run, begin
from vcd.run.searching import Search
from vcd.run.sought import Sought
from vcd.run.sources import Purpose
from vcd.settings import Settings
from vcd.store.ownership import Kind
from vcd.store.schemas import Row
from vcd.store.tables import publish, read_table, record_run, write_table
from vcd.summary import Summary

_BEST = 20  # matches in a summary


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


def conclude(
    run: Run,
    request: Request,
    matches: list[Row],
    archive: Stock,
    searches: list[Search],
    sought: list[Sought],
    groups: list[Row] | None = None,
) -> Summary:
    """Add what depends on no search, and publish. `sought` is in the order it was made in."""
    out = run.folders["output"]
    searches = searches + [search for each in sought for search in each.searches]
    notes = {path: note for search in searches for path, note in _unverified(search).items()}
    videos = file_rows(archive, notes)
    set_air_times(matches, videos, run.settings.clock)
    for row in matches:
        row["verdict"] = verdict_for(request.verdicts, row)
    if groups is None:
        mark_best(matches, partial(leanings, run, archive.contents() | sought[0].contents))
    files = [row for each in sought for row in each.files] + videos

    run.check_locks()
    if groups is not None:
        write_table(out, "groups", groups)
    publish(out, matches, files, run.started)
    # Queries and ignored clips share their batches, and the later catalog knows them all.
    for stock in [*(each.stock for each in sought[-1:]), archive]:
        run.compact(stock)

    counts = tally(files, [*(each.stock for each in sought), archive])
    counts["postponed"] += sum(len(search.postponed) for search in searches)
    shown = (row for row in matches if row["verdict"] != "not a copy")
    spare = [row["bytes"] for row in groups or [] if not row["keep"]]
    return Summary(
        out.location,
        run.folders["store"].location,
        seconds=run.elapsed,
        matches=len(matches),
        new_matches=sum(row["first_seen"] == run.started for row in matches),
        best=heapq.nlargest(_BEST, shown, key=lambda row: (row.get("best", True), row["score"])),
        groups=None if groups is None else len({row["group"] for row in groups}),
        spare_files=len(spare),
        spare_bytes=sum(spare),
        **counts,
    )


def _refuse_other_commands_output(run: Run) -> None:
    """Its matches would be replaced, and its history would call them gone."""
    out, is_scan = run.folders["output"], "query" in run.sources
    finished = (row for row in read_table(out, "runs") if row["status"] == "ok")
    if any(bool(row["queries"]) != is_scan for row in finished):
        raise UsageError(
            f"{out.location} holds the results of vcd {'dedup' if is_scan else 'scan'}: "
            "name another --out, and share the fingerprints with --store"
        )


def _unverified(search: Search) -> dict[str, tuple[str | None, str]]:
    notes: dict[str, tuple[str | None, str]] = {}
    waiting = search.postponed
    for (query, video), trouble in sorted(search.troubles.items(), key=lambda t: t[1].kind)[::-1]:
        why = f"a likely copy of {search.queries[query].files[0].path}: {trouble.reason}"
        why = postponed(why) if (query, video) in waiting else why
        for file in search.videos[video].files:
            notes[file.path] = "failed" if trouble.kind == "crash" else None, why
    return notes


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
