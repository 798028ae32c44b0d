"""The calls behind `vcd.scan`, `vcd.dedup`, `vcd.index` and `vcd.compare`."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from typing import TYPE_CHECKING

from vcd.errors import UsageError
from vcd.match import Match
from vcd.methods import method_named
from vcd.progress import Progress, silent
from vcd.settings import Settings
from vcd.settings.file import load_settings
from vcd.summary import Summary

if TYPE_CHECKING:
    from vcd.pipeline.request import Request

Location = str | PathLike[str]


def scan(
    archive: Location,
    queries: Location,
    out: Location,
    *,
    store: Location | None = None,
    ignore: Location | None = None,
    verdicts: Location | Iterable[Location] = (),
    method: str | None = None,
    config: Location | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Summary:
    """Find copies of the queries in the archive, and bring the tables in `out` up to date.

    Each location is a path or a URI. Only what earlier calls have not done is done.
    Stretches that show a clip in `ignore` are left out. `verdicts` names reviewers' CSV files.
    """
    from vcd.pipeline.scan import run_scan

    request = _request(archive, fspath(queries), ignore, out, store, verdicts)
    return run_scan(request, _settings(method, config, settings), progress)


def dedup(
    archive: Location,
    out: Location,
    *,
    store: Location | None = None,
    ignore: Location | None = None,
    verdicts: Location | Iterable[Location] = (),
    keep: Location | Iterable[Location] = (),
    method: str | None = None,
    config: Location | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Summary:
    """Search the archive against itself, as `scan` would, and also write `groups`.

    Files in the folders that `keep` names are never spare, and are preferred among equals.
    """
    from vcd.pipeline.dedup import run_dedup

    request = _request(archive, None, ignore, out, store, verdicts)
    return run_dedup(request, _listed(keep), _settings(method, config, settings), progress)


def index(
    archive: Location,
    store: Location,
    *,
    method: str | None = None,
    config: Location | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Summary:
    """Fingerprint whatever the store lacks of the archive."""
    from vcd.pipeline.index import run_index

    return run_index(fspath(archive), fspath(store), _settings(method, config, settings), progress)


def compare(
    a: Location,
    b: Location,
    *,
    method: str | None = None,
    config: Location | None = None,
    settings: Settings | None = None,
) -> list[Match]:
    """The stretches of file `a` that file `b` shows, best first. Needs no Spark."""
    from vcd.methods.local import search_files
    from vcd.storage.locations import located

    chosen = _settings(method, config, settings)
    query, video = located(fspath(a), "query"), located(fspath(b), "video")
    found = search_files(method_named(chosen.method), chosen, [query], [video])
    if query in found.unsearchable:
        raise UsageError(f"{query} cannot be searched for: {found.unsearchable[query]}")
    return found.matches.get((query, video), [])


def _request(
    archive: Location,
    queries: Location | None,
    ignore: Location | None,
    out: Location,
    store: Location | None,
    verdicts: Location | Iterable[Location],
) -> "Request":
    from vcd.pipeline.request import Request
    from vcd.pipeline.sources import Purpose
    from vcd.results.verdicts import read_verdicts

    reads: dict[Purpose, Location | None] = {"archive": archive, "query": queries, "ignore": ignore}
    return Request(
        {purpose: fspath(at) for purpose, at in reads.items() if at is not None},
        fspath(out),
        None if store is None else fspath(store),
        read_verdicts(*_listed(verdicts)),
    )


def _listed(locations: Location | Iterable[Location]) -> list[str]:
    several = [locations] if isinstance(locations, str | PathLike) else locations
    return [fspath(location) for location in several]


def _settings(method: str | None, config: Location | None, settings: Settings | None) -> Settings:
    if settings is not None and config is not None:
        raise UsageError("pass either config or settings, not both")
    loaded = load_settings(config, {} if method is None else {"method": method})
    if settings is None:
        return loaded
    return settings if method is None else replace(settings, method=loaded.method)
