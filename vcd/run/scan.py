"""`vcd scan`: fingerprint, search and verify what is new, then publish the whole answer."""

import heapq
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version

from vcd.errors import VcdError, one_line
from vcd.progress import Progress
from vcd.run.admission import admit
from vcd.run.rows import file_rows, match_rows, postponed, require_usable, tally
from vcd.run.run import Run, begin
from vcd.run.searching import Search
from vcd.settings import Settings
from vcd.store.history import Row
from vcd.store.ledger import Ledger
from vcd.store.shelf import digest
from vcd.store.tables import publish, record_run
from vcd.summary import Summary

_BEST = 20  # matches in a summary


def run_scan(
    archive: str, queries: str, out: str, store: str | None, settings: Settings, progress: Progress
) -> Summary:
    store = f"{out.rstrip('/')}/store" if store is None else store
    with (
        begin(
            {"archive": archive, "query": queries},
            {"output": out, "store": store},
            settings,
            progress,
        ) as run,
        _recorded(run) as record,
    ):
        summary = _scan(run)
        record |= vars(summary)
    return summary


def _scan(run: Run) -> Summary:
    out, settings, shelf = run.folders["output"], run.settings, run.open_shelf()
    recipe = digest([shelf.name, settings.seed, asdict(getattr(settings, settings.method))])
    ledger = Ledger.load(out, recipe)

    # Queries come first, so that a useless set is refused before the archive is read.
    query_stock = run.fingerprint(shelf, "query")
    queries = query_stock.contents()
    admit(queries, ledger, shelf)
    skipped: dict[str, tuple[str | None, str]] = {
        file.path: ("skipped", why)
        for key, why in ledger.unsearchable.items()
        for file in (queries[key].files if key in queries else [])
    }
    query_files = file_rows(query_stock, skipped)
    require_usable(query_stock, query_files)

    stock = run.fingerprint(shelf, "archive")
    videos = stock.contents()
    if not videos:
        require_usable(stock, file_rows(stock, {}), had_some=bool(ledger.searched_up_to))
    ledger.keep_only(queries, videos)
    with _committing(run, ledger) as commit:
        search = Search(run, shelf, ledger, queries, videos, commit)
        search.catch_up()

    files = query_files + file_rows(stock, _unverified(search))
    matches = match_rows(ledger.matches, queries, videos, settings)
    run.check_locks()
    publish(out, matches, files, run.started)
    run.compact(query_stock)
    run.compact(stock)
    counts = tally(files, [query_stock, stock])
    counts["postponed"] += len(search.troubles)
    return Summary(
        out.location,
        run.folders["store"].location,
        seconds=run.elapsed,
        matches=len(matches),
        new_matches=sum(row["first_seen"] == run.started for row in matches),
        best=heapq.nlargest(_BEST, matches, key=lambda row: row["score"]),
        **counts,
    )


def _unverified(search: Search) -> dict[str, tuple[str | None, str]]:
    notes: dict[str, tuple[str | None, str]] = {}
    for (query, video), trouble in sorted(search.troubles.items(), key=lambda t: t[1].kind)[::-1]:
        why = f"a likely copy of {search.queries[query].files[0].path}: {trouble.reason}"
        for file in search.videos[video].files:
            notes[file.path] = "failed" if trouble.kind == "crash" else None, postponed(why)
    return notes


@contextmanager
def _committing(run: Run, ledger: Ledger) -> Iterator[Callable[[], None]]:
    """Yields a call that saves the ledger if that is due. It is also saved at the end."""
    due = time.monotonic() + run.settings.run.commit_seconds / 2

    def save() -> None:
        run.check_locks()
        ledger.save(run.folders["output"])

    def commit() -> None:
        nonlocal due
        if (began := time.monotonic()) >= due:
            save()
            took = time.monotonic() - began
            due = began + max(run.settings.run.commit_seconds / 2, 10 * took)

    try:
        yield commit
    except VcdError:
        with suppress(OSError, VcdError):
            save()
        raise
    save()


@contextmanager
def _recorded(run: Run) -> Iterator[Row]:
    """Keeps the run's row in the `runs` table, and yields it for the counts to be added."""
    out, settings = run.folders["output"], asdict(run.settings)
    del settings["run"]["spark"]  # which may hold secrets
    record: Row = {
        "started": run.started,
        "status": "running",
        "archive": run.sources["archive"].location,
        "queries": run.sources["query"].location,
        "store": run.folders["store"].location,
        "method": run.settings.method,
        "settings": json.dumps(settings),
        "version": version("vcd"),
    }

    def close(status: str, error: str | None) -> None:
        counts = {name: run.counts[name] for name in ("pairs_searched", "candidates")}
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
