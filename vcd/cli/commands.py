"""Arguments in, summary out. Imports are lazy, so that `--help` is quick."""

import sys
from collections.abc import Sequence
from functools import reduce
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Any, NoReturn
lazy from importlib import metadata

from typer import Argument, Context, Exit, Option, Typer, TyperException

import vcd
from vcd.errors import UnavailableError, UsageError, VcdError
lazy from vcd.cli.accuracy import print_evaluation
lazy from vcd.cli.progress import shown_progress
lazy from vcd.cli.results import print_comparison, print_pruned, print_summary
lazy from vcd.cli.text import complain, say
lazy from vcd.demo.archive import draw_demo
lazy from vcd.evaluate.scan import evaluate_scan
lazy from vcd.review.page import write_report
lazy from vcd.settings import Settings
lazy from vcd.settings.file import load_settings, merged, parse_assignment
lazy from vcd.wording import counted

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

# Locations stay strings, because a Path would fold the two slashes of s3://.
Archive = Annotated[str, Argument(metavar="ARCHIVE", help="Videos: a file, a folder or a URI.")]
Results = Annotated[str, Argument(metavar="OUT", help="Where scan or dedup wrote its tables.")]
Out = Annotated[str, Option(metavar="PATH", help="Where the tables go.")]
Store = Annotated[
    str | None, Option(metavar="PATH", help="Where fingerprints are kept.  [default: OUT/store]")
]
Ignore = Annotated[
    list[str] | None,
    Option(metavar="CLIPS", help="Intros and idents to leave out: a file, folder or URI."),
]
Verdicts = Annotated[
    list[Path] | None, Option(metavar="CSV", help="From the review page. May be repeated.")
]
Forget = Annotated[
    list[str] | None,
    Option(metavar="OPTION", help="Drop the remembered ignore, verdicts, schedule or keep."),
]
NewSources = Annotated[
    bool,
    Option("--new-sources", help="Accept other videos than last time, and mounts that are gone."),
]
Method = Annotated[str | None, Option(metavar="NAME", help="geometric, minhash or trajectory.")]
Evidence = Annotated[
    str | None, Option(metavar="KIND", help="picture, sound or both.  [default: both]")
]
MinScore = Annotated[float | None, Option(metavar="0..1", help="Leave out weaker matches.")]
Config = Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any setting, such as geometric.sample_gap=1."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]


@app.callback(invoke_without_command=True)
def options(
    context: Context,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Find copies of videos in an archive, however they were edited."""
    if version:
        print("vcd", metadata.version("vcd"))
        raise Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


@app.command()
def scan(
    archive: Archive,
    queries: Annotated[
        str, Option(metavar="PATH", help="What to look for: a file, folder or URI.")
    ],
    out: Out,
    store: Store = None,
    ignore: Ignore = None,
    verdicts: Verdicts = None,
    schedule: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Bookings: channel, time and advert. May be repeated."),
    ] = None,
    forget: Forget = None,
    new_sources: NewSources = False,
    method: Method = None,
    evidence: Evidence = None,
    min_score: MinScore = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Find every copy of the queries in an archive."""

    settings = _settings(config, assignments, method=method, evidence=evidence, min_score=min_score)
    with shown_progress() as progress:
        known = _known(ignore, verdicts, forget, new_sources)
        known["schedule"] = schedule or ()
        summary = vcd.scan(
            archive, queries, out, store=store, settings=settings, progress=progress, **known
        )
    print_summary(summary)


@app.command()
def dedup(
    archive: Archive,
    out: Out,
    store: Store = None,
    ignore: Ignore = None,
    verdicts: Verdicts = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="FOLDER", help="Files that are never spare. May be repeated."),
    ] = None,
    forget: Forget = None,
    new_sources: NewSources = False,
    method: Annotated[str | None, Option(hidden=True)] = None,
    min_score: MinScore = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Group an archive's duplicates. Deletes nothing."""

    settings = _settings(config, assignments, method=method, min_score=min_score)
    with shown_progress() as progress:
        known = _known(ignore, verdicts, forget, new_sources)
        known["keep"] = keep or ()
        summary = vcd.dedup(
            archive, out, store=store, settings=settings, progress=progress, **known
        )
    print_summary(summary)


@app.command()
def index(
    archive: Archive,
    store: Annotated[str, Option(metavar="PATH", help="Where fingerprints are kept.")],
    method: Method = None,
    evidence: Evidence = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Fingerprint an archive, ready for later scans."""

    settings = _settings(config, assignments, method=method, evidence=evidence)
    with shown_progress() as progress:
        summary = vcd.index(archive, store, settings=settings, progress=progress)
    print_summary(summary)


@app.command()
def prune(
    store: Annotated[str, Argument(metavar="STORE", help="Such as OUT/store.")],
    missing_too: Annotated[
        bool, Option("--missing-too", help="Even if a whole source or mount has no videos now.")
    ] = False,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Remove the fingerprints of videos that no longer exist."""

    print_pruned(vcd.prune(store, missing_too=missing_too, settings=_settings(config, assignments)))


@app.command()
def compare(
    a: Annotated[str, Argument(metavar="A", help="The query.")],
    b: Annotated[str, Argument(metavar="B", help="The video to search.")],
    method: Method = None,
    evidence: Evidence = None,
    min_score: MinScore = None,
    config: Config = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Find what two files share, without Spark."""

    settings = _settings(config, assignments, method=method, evidence=evidence, min_score=min_score)
    print_comparison(vcd.compare(a, b, settings=settings), as_json)


@app.command()
def report(
    out: Results,
    to: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the page goes.  [default: OUT/report]")
    ] = None,
    pictures: Annotated[
        int, Option(min=0, metavar="N", help="How many matches get frames and a preview.")
    ] = 200,
) -> None:
    """Write a page for reviewing the matches."""

    with shown_progress() as progress:
        page = write_report(out, to, pictures, progress)
    say(f"Review page: {page}")


@app.command()
def export(
    out: Results,
    table: Annotated[str, Argument(metavar="TABLE", help="Such as airings, claims or matches.")],
    to: Annotated[Path, Option(metavar="FILE", help="A .csv or .xlsx.")],
    query: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this query. May be repeated.")
    ] = None,
    channel: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this channel. May be repeated.")
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="The first day: 2026-07-01.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="The last day.")] = None,
    time_zone: Annotated[
        str | None, Option(metavar="ZONE", help="Such as Europe/Berlin.  [default: the scan's]")
    ] = None,
) -> None:
    """Write a table for a spreadsheet, in time order."""

    chosen: dict[str, Any] = {"query": query or (), "channel": channel or ()}
    rows = vcd.export(out, table, to, since=since, until=until, time_zone=time_zone, **chosen)
    say(f"{counted(rows, 'row')} written to {to}")


@app.command()
def clip(
    out: Annotated[str, Argument(metavar="OUT", help="Where dedup wrote its tables.")],
    repeat: Annotated[int, Argument(metavar="REPEAT", help="Its number in the repeats table.")],
    to: Annotated[Path, Option(metavar="FILE", help="A new .mp4.")],
) -> None:
    """Save a repeat as a clip, for --queries or --ignore."""

    vcd.clip(out, repeat, to)
    say(f"Clip: {to}")


@app.command()
def evaluate(
    out: Results,
    truth: Annotated[Path, Option(metavar="FILE", help="A CSV of the known copies.")],
    top: Annotated[int, Option(min=1, metavar="K", help="The k of the top-k hit rate.")] = 3,
    curve: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .png, .svg or .pdf.  [default: OUT/precision-recall.png]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a scan against known copies."""

    print_evaluation(evaluate_scan(out, truth, top, curve), as_json)


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="[FOLDER]", help="Where it all goes.")] = Path(
        "vcd-demo"
    ),
) -> None:
    """Draw a small archive, scan it and show the result."""

    with shown_progress() as progress:
        draw_demo(folder, progress)
    scan(str(folder / "archive"), str(folder / "queries"), str(folder / "out"))
    report(str(folder / "out"))


def _known(
    ignore: list[str] | None, verdicts: list[Path] | None, forget: list[str] | None, is_new: bool
) -> dict[str, Any]:
    if ignore and len(ignore) > 1:  # or all but the last would be dropped in silence
        raise UsageError("give --ignore once, with a folder that holds all the clips")
    given = {"ignore": ignore[0] if ignore else None, "verdicts": verdicts or ()}
    return given | {"forget": forget or (), "new_sources": is_new}


def _settings(config: Path | None, assignments: list[str] | None, **flags: Any) -> Settings:

    given = {name: value for name, value in flags.items() if value is not None}
    return load_settings(config, reduce(merged, map(parse_assignment, assignments or []), given))


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every locale can spell every name
    try:
        sys.exit(app(arguments, prog_name="vcd", standalone_mode=False))
    except TyperException as error:
        problem: VcdError = UsageError(f"{error.format_message()} See --help.")
    except OSError as error:
        problem = UnavailableError(error)
    except VcdError as error:
        problem = error

    complain(str(problem))
    sys.exit(problem.exit_code)
