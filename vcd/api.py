"""The public calls."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath

from vcd.errors import UsageError
from vcd.match import Match
from vcd.methods import method_named
from vcd.progress import Progress, silent
from vcd.settings import Settings
from vcd.settings.file import load_settings
from vcd.summary import Pruned, Summary
lazy from vcd.pipeline.command import Request, run_index, run_search
lazy from vcd.pipeline.compare import search_files
lazy from vcd.pipeline.dedup import dedup_stages
lazy from vcd.pipeline.options import Options
lazy from vcd.pipeline.prune import run_prune
lazy from vcd.pipeline.scan import scan_stages
lazy from vcd.results.airings.schedule import read_schedule
lazy from vcd.results.verdicts import read_verdicts
lazy from vcd.storage.locations import located

Location = str | PathLike[str]


def scan(
    archive: Location,
    queries: Location,
    out: Location,
    *,
    store: Location | None = None,
    ignore: Location | None = None,
    verdicts: Location | Iterable[Location] = (),
    schedule: Location | Iterable[Location] = (),
    forget: str | Iterable[str] = (),
    new_sources: bool = False,
    method: str | None = None,
    evidence: str | None = None,
    config: Location | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Summary:
    """Find copies of the queries in the archive, and bring the tables in `out` up to date.

    `evidence` is "picture", "sound" or, by default, "both".
    Each location is a path or a URI. Only what earlier calls have not done is done.
    Stretches that show a clip in `ignore` are left out. `verdicts` names reviewers' CSV files,
    and `schedule` the bookings that the airings are set beside.
    The output remembers these until `forget` names them, and refuses an archive or queries that
    share nothing with its last ones unless `new_sources` is set.
    """

    chosen = _settings(config, settings, method=method, evidence=evidence)
    options = _options(ignore, verdicts, ())
    if sheets := _listed(schedule):
        options = replace(options, schedule=read_schedule(sheets, chosen.clock.time_zone))
    places = fspath(archive), fspath(queries), fspath(out), _optional(store)
    request = Request(*places, options, _listed(forget), new_sources)
    return run_search(request, scan_stages, chosen, progress)


def dedup(
    archive: Location,
    out: Location,
    *,
    store: Location | None = None,
    ignore: Location | None = None,
    verdicts: Location | Iterable[Location] = (),
    keep: Location | Iterable[Location] = (),
    forget: str | Iterable[str] = (),
    new_sources: bool = False,
    method: str | None = None,
    config: Location | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Summary:
    """Search the archive against itself, as `scan` would, and also write `groups`.

    Files in the folders that `keep` names are never spare, and are preferred among equals.
    """

    chosen = _settings(config, settings, method=method, evidence="picture")
    if not method_named(chosen.method).deduplicates:
        raise UsageError(f"dedup needs the geometric method; {chosen.method} has no keys to join")
    places = fspath(archive), None, fspath(out), _optional(store)
    request = Request(*places, _options(ignore, verdicts, keep), _listed(forget), new_sources)
    return run_search(request, dedup_stages, chosen, progress)


def index(
    archive: Location,
    store: Location,
    *,
    method: str | None = None,
    evidence: str | None = None,
    config: Location | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Summary:
    """Fingerprint whatever the store lacks of the archive."""

    return run_index(
        fspath(archive),
        fspath(store),
        _settings(config, settings, method=method, evidence=evidence),
        progress,
    )


def prune(
    store: Location,
    *,
    missing_too: bool = False,
    config: Location | None = None,
    settings: Settings | None = None,
) -> Pruned:
    """Remove the fingerprints of videos that no longer exist.

    If a whole source or mount has none, nothing is removed unless `missing_too` is set.
    """

    return run_prune(fspath(store), missing_too, _settings(config, settings), silent)


def compare(
    a: Location,
    b: Location,
    *,
    method: str | None = None,
    evidence: str | None = None,
    config: Location | None = None,
    settings: Settings | None = None,
) -> list[Match]:
    """The stretches of file `a` that file `b` shows, best first. Needs no Spark.

    If they are the same file, its repeats, each with the earlier showing as the query.
    """

    chosen = _settings(config, settings, method=method, evidence=evidence)
    query, video = located(fspath(a), "query"), located(fspath(b), "video")
    found = search_files(method_named(chosen.method), chosen, [query], [video])
    if query in found.unsearchable:
        raise UsageError(f"{query} cannot be searched for: {found.unsearchable[query]}")
    return found.matches.get((query, video), [])


def _options(
    ignore: Location | None,
    verdicts: Location | Iterable[Location],
    keep: Location | Iterable[Location],
) -> Options:

    sheets = _listed(verdicts)
    return Options(
        None if ignore is None else located(fspath(ignore), "clips to ignore"),
        [located(folder, "folder to keep") for folder in _listed(keep)] or None,
        read_verdicts(*sheets) if sheets else None,
    )


def _optional(location: Location | None) -> str | None:
    return None if location is None else fspath(location)


def _listed(locations: Location | Iterable[Location]) -> list[str]:
    several = [locations] if isinstance(locations, str | PathLike) else locations
    return [fspath(location) for location in several]


def _settings(config: Location | None, settings: Settings | None, **flags: str | None) -> Settings:
    if settings is not None and config is not None:
        raise UsageError("pass either config or settings, not both")
    given = {name: value for name, value in flags.items() if value is not None}
    loaded = load_settings(config, given)
    if settings is None:
        return loaded
    return replace(settings, **{name: getattr(loaded, name) for name in given})
