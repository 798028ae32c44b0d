"""How `scan`, `dedup` and `index` begin and end. Only their stages differ."""

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import pyarrow.compute as pc

from vcd.errors import UsageError, VcdError
from vcd.methods import method_named
from vcd.pipeline import summarise
from vcd.pipeline.fingerprint import Catalogs, fingerprint, first_of
from vcd.pipeline.inventory import SAMPLE, inventory
from vcd.pipeline.options import Options
from vcd.pipeline.publish import Staged, publish, stage_files
from vcd.pipeline.run import Run, begin, own_folder, storage_errors
from vcd.pipeline.runs import last_finished, recorded, unreported_starts
from vcd.pipeline.sources import NOUNS, Purpose, Source
from vcd.pipeline.tidy import tidy
from vcd.pipeline.unchanged import record_state, summary_if_unchanged
from vcd.pipeline.verify import unverified
from vcd.progress import Progress
from vcd.results.occurrences import Reporting
from vcd.results.verdicts import Verdicts
from vcd.settings import Settings
from vcd.storage.folder import Folder
from vcd.storage.locations import located
from vcd.storage.output import user_table
from vcd.storage.schemas import Row
from vcd.storage.table import Table
from vcd.summary import Summary

#: A command's own stages. They yield a call that stages its tables, given the rows of `files`.
Stages = Callable[[Run, Catalogs, Reporting], Callable[[Table], list[Staged]]]

_COLUMNS: dict[Purpose, str] = {"archive": "archive", "query": "queries"}  # of `runs`


@dataclass(frozen=True)
class Request:
    archive: str
    queries: str | None
    out: str
    store: str | None
    options: Options
    forget: Collection[str] = ()
    new_sources: bool = False


class _Outcome(NamedTuple):
    catalogs: Catalogs
    files: Table
    unverified: Table | None = None


def run_index(archive: str, location: str, settings: Settings, progress: Progress) -> Summary:
    store = own_folder(location, "store")
    with begin(
        _sources([("archive", archive)], store, store), store, None, settings, progress
    ) as run:

        def stages() -> _Outcome:
            catalogs = fingerprint(run, inventory(run))
            return _Outcome(catalogs, stage_files(run, first_of(catalogs), None)[1])

        return _summary(run, None, stages)


def run_search(request: Request, own: Stages, settings: Settings, progress: Progress) -> Summary:
    out = own_folder(request.out, "output")
    store = own_folder(f"{out.location}/store" if request.store is None else request.store, "store")
    with storage_errors(out):
        options, last = request.options.with_remembered(out, request.forget), last_finished(out)
    if last and bool(last["queries"]) != (request.queries is not None):
        raise UsageError(  # its matches would be replaced, and its history would call them gone
            f"{out.location} holds the results of vcd {'scan' if last['queries'] else 'dedup'}: "
            "name another --out, and share the fingerprints with --store"
        )
    named: list[tuple[Purpose, str | None]] = [
        ("archive", request.archive),
        ("query", request.queries),
        ("ignore", options.ignore),
        *(("keep", folder) for folder in options.keep or []),
    ]
    sources = _sources(named, store, out)
    for source in sources:
        source.was_seen |= bool(last) and source.location == _earlier(last, source)
        if request.new_sources:
            source.mounts.clear()
    exact_ends = method_named(settings.method).exact_ends
    verdicts = Verdicts(options.verdicts or [])
    reporting = Reporting(settings.min_score, verdicts, exact_ends, options.schedule or ())

    with begin(sources, store, out, settings, progress) as run, recorded(run) as record:

        def stages() -> _Outcome:
            listed = inventory(run)
            if last and not request.new_sources:
                _refuse_strange_sources(run, listed, last)
            catalogs = fingerprint(run, listed)
            stage_own = own(run, catalogs, reporting)
            failed = unverified(run, catalogs)
            staged, files = stage_files(run, first_of(catalogs), failed)
            tables = [staged, *stage_own(files)]
            options.remember(out)
            publish(run, tables)
            return _Outcome(catalogs, files, failed)

        summary = _summary(run, asdict(options), stages)
        summary = replace(
            summary,
            time_zone=settings.clock.time_zone or "UTC",
            **summarise.of_matches(user_table(out, "matches"), run.started),
            **summarise.of_claims(user_table(out, "claims")),
            **summarise.of_airings(user_table(out, "airings")),
            **summarise.of_repeats(user_table(out, "repeats")),
        )
        record |= vars(summary)
    return replace(summary, seconds=run.elapsed)


def _sources(named: list[tuple[Purpose, str | None]], store: Folder, out: Folder) -> list[Source]:
    ours = [store.location, out.location]
    sources = [Source(role, located(at, NOUNS[role]), ours) for role, at in named if at is not None]
    with storage_errors(store):
        for source in sources:
            source.recall(store)
    return sources


def _summary(run: Run, options: object, stages: Callable[[], _Outcome]) -> Summary:
    """Runs the stages, unless nothing has changed."""
    for source in run.sources:
        source.list_into(run.listing)
    has_news = unreported_starts(run.home)[1:]  # the first is this run
    if not has_news and (summary := summary_if_unchanged(run, options)):
        return replace(summary, seconds=run.elapsed)
    catalogs, files, failed = run.through(stages)
    facts = first_of(catalogs).facts
    damaged = run.through(lambda: tidy(run, [catalog.store for catalog in catalogs.values()]))
    for source in run.sources:
        source.remember(run.store)
    _raise_bugs([run.postponed, *filter(None, [failed])])

    counts = summarise.of_files(files)
    counts["problems"] += damaged
    counts["postponed"] = files.total("is_postponed") + (
        failed.total("is_postponed") if failed else 0
    )
    if "query" not in run.locations and run.home is not run.store:
        counts |= summarise.of_groups(user_table(run.home, "groups"))
    summary = Summary(
        None if run.home is run.store else run.home.location,
        run.store.location,
        fingerprinted=facts.total("is_decoded"),
        seconds=run.elapsed,
        **counts,
    )
    is_waiting = summary.postponed or run.postponed.files() or facts.total("may_be_retried")
    if not (is_waiting or damaged):
        record_state(run, options, summary)
    return summary


def _raise_bugs(tables: list[Table]) -> None:
    """A fault of vcd's is not held against the file, and must not pass for success."""
    for rows in (rows for table in tables for rows in table.groups()):
        if bugs := rows.filter(pc.equal(pc.struct_field(rows["error"], "kind"), "bug"))[:1]:
            (bug,) = bugs.to_pylist()
            what = bug.get("note") or f"{bug['path']}: {bug['error']['reason']}"
            raise VcdError(f"vcd has a fault ({what}). All else is done; the next run tries again")


def _earlier(last: Row | None, source: Source) -> str | None:
    return last[_COLUMNS[source.role]] if last and source.role in _COLUMNS else None


def _refuse_strange_sources(run: Run, listed: Table, last: Row) -> None:
    """A mistyped location would empty `matches`. One that has moved still holds some old videos."""
    for source in run.sources:
        if _earlier(last, source) in (None, source.location):
            continue
        own, sample = f"role = '{source.role}'", SAMPLE.format("content_id") + " as sample"
        before = run.cluster.read(user_table(run.home, "files")).where("seconds is not null")
        now, before = (d.where(own).selectExpr(sample) for d in (run.cluster.read(listed), before))
        if not now.join(before, "sample", "semi").count():
            raise UsageError(
                f"{source.location} shares no video with {_earlier(last, source)}, which was the "
                f"{NOUNS[source.role]} of this output: name another --out, or pass --new-sources"
            )
