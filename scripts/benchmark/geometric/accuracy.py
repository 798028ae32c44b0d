"""Edited copies through `vcd scan`: edits sought in originals (forward), and the reverse."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from scripts.benchmark.footage import Bench
from scripts.benchmark.geometric.files import linked, scratch
from scripts.benchmark.geometric.kinds import Kind
from scripts.benchmark.geometric.suite import build_suite
from scripts.benchmark.geometric.usage import VCD, Usage, decoding_seconds, usage_of
from scripts.benchmark.output import print_table
from scripts.operations.processes import scan_arguments, table
from vcd.evaluate.metrics import Copy, found, grouped, judge, measure

_TIMES = ("query_start", "query_end", "video_start", "video_end")


def accuracy(bench: Bench, kinds: Mapping[str, Kind]) -> None:
    suite = build_suite(bench, kinds)
    forward, forward_usage = _scan(suite.originals, suite.edits, bench.work)
    reverse, reverse_usage = _scan(suite.edits, suite.originals, bench.work)
    scans = {
        "Forward": (suite.truths, forward),
        "Reverse": (list(map(_reversed, suite.truths)), reverse),
    }
    _print_accuracy(scans)
    _print_mistakes(scans)
    whole, net = decoding_seconds([*suite.originals, *suite.edits])
    print_table(
        f"From nothing. ffmpeg decodes the files in {whole:.1f} CPU s, {net:.1f} less start-ups",
        ["Scan", "Wall s", "CPU s", "Times ffmpeg", "Times ffmpeg less start-ups"],
        [
            [name, *usage, usage.cpu / whole, usage.cpu / net]
            for name, usage in zip(scans, (forward_usage, reverse_usage), strict=True)
        ],
    )


def _scan(videos: list[Path], queries: list[Path], work: Path) -> tuple[list[Copy], Usage]:
    with scratch(work) as folder:
        archive, sought, out = folder / "archive", folder / "queries", folder / "out"
        video_named, query_named = linked(videos, archive), linked(queries, sought)
        usage = usage_of(*VCD, "scan", *scan_arguments(archive, sought, out, "geometric"))
        return [
            Copy(
                str(query_named[Path(row["query"]).name]),
                str(video_named[Path(row["video"]).name]),
                **{column: row[column] for column in (*_TIMES, "score")},
            )
            for row in table(out, "matches")
        ], usage


def _reversed(copy: Copy) -> Copy:
    turned = Copy(copy.video, copy.query, *copy.span(1), *copy.span(0))
    return replace(turned, label=copy.label)


def _print_accuracy(scans: Mapping[str, tuple[list[Copy], list[Copy]]]) -> None:
    recalls: dict[object, list[str]] = {}
    rows = []
    for name, (truths, matches) in scans.items():
        right, _ = judge(truths, matches)
        for kind, copies in grouped(truths, lambda copy: copy.label).items():
            recalls.setdefault(kind, []).append(f"{len(found(copies, right))}/{len(copies)}")
        total = measure(truths, matches)
        figures = total.recall, total.micro_ap, total.boundary_median, total.boundary_p90
        rows.append(
            [name, total.copies, total.found, total.false_alarms, *(f"{x:.3f}" for x in figures)]
        )
    print_table("Copies found", ["Edit", *scans], [[kind, *row] for kind, row in recalls.items()])
    header = ["Scan", "Copies", "Found", "False alarms", "Recall", "Micro-AP"]
    print_table("Accuracy", [*header, "Boundary error: median, s", "90th percentile"], rows)


def _print_mistakes(scans: Mapping[str, tuple[list[Copy], list[Copy]]]) -> None:
    rows = []
    for name, (truths, matches) in scans.items():
        right, false = judge(truths, matches)
        hits = found(truths, right)
        for copy in [*(truth for truth in truths if truth not in hits), *false]:
            mistake = f"missed: {copy.label}" if copy.label else f"false, at {copy.score:.2f}"
            times = [getattr(copy, column) for column in _TIMES]
            rows.append([name, mistake, *(Path(path).name for path in copy.pair), *times])
    if rows:
        print_table("Mistakes", ["Scan", "Mistake", "Query", "Video", *_TIMES], rows)
