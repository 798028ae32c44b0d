"""Whole commands, from nothing: on one short clip, thousands of tiny files, and an hour."""

import sys
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

import pyspark

from scripts.benchmark.footage import Bench, Clip, Stretch, choose_stretches
from scripts.benchmark.geometric.files import X264, ffmpeg, linked, reading, rendered, scratch
from scripts.benchmark.geometric.formats import longest
from scripts.benchmark.geometric.usage import VCD, usage_of
from scripts.benchmark.output import print_table
from scripts.operations.archives import variants
from scripts.operations.processes import scan_arguments, table
from vcd.media.video import Video

_HEADER = ["Command", "Wall s", "CPU s", "Matches"]
_TINY_FILES, _TINY_SOURCES, _TINY_SECONDS = 2000, 40, 3
_LONG_SECONDS = 3600


def short_pair(bench: Bench) -> list[Path]:
    """Two 30 s clips at 360p that have 20 s in common."""
    path = longest(bench).path
    return [_clip(Stretch(path, start, start + 30), 360, bench.work) for start in (0, 10)]


def tiny_sources(bench: Bench) -> list[Path]:
    stretches = choose_stretches(bench.footage, _TINY_SOURCES, _TINY_SECONDS, bench.seed)
    return [_clip(stretch, 180, bench.work) for stretch in stretches]


def interfaces(bench: Bench) -> None:
    query, video = short_pair(bench)
    submit = Path(pyspark.__file__).with_name("bin") / "spark-submit"
    job = Path(__file__).parents[3] / "jobs" / "scan.py"
    usage_of(*VCD, "compare", query, video)  # compiles, if nothing has yet
    with scratch(bench.work) as folder:
        outs = [folder / name for name in ("command", "job", "python")]
        arguments = [scan_arguments(video, query, out, "geometric") for out in outs]
        rows = [
            _row("vcd --help", [*VCD, "--help"]),
            _row("vcd compare", [*VCD, "compare", query, video]),
            _row("vcd.compare()", [*_python("compare"), query, video]),
            _row("vcd index", [*VCD, "index", video, "--store", folder / "store"]),
            _row("vcd scan", [*VCD, "scan", *arguments[0]], outs[0]),
            _row("spark-submit jobs/scan.py", [submit, job, *arguments[1]], outs[1]),
            _row("vcd.scan()", [*_python("scan"), video, query, outs[2]], outs[2]),
        ]
    print_table("Two 30 s clips at 360p", _HEADER, rows)


def tiny(bench: Bench) -> None:
    sources = tiny_sources(bench)
    each = _TINY_FILES // len(sources)
    with scratch(bench.work) as folder:
        archive, store, out = folder / "archive", folder / "store", folder / "out"
        for number, source in enumerate(sources):
            variants(source, archive, range(number * each, (number + 1) * each))
        scan = [*VCD, "scan", *scan_arguments(archive, sources[0], out, "geometric")]
        rows = [
            _row("vcd index", [*VCD, "index", archive, "--store", store]),
            _row(f"vcd scan, for a clip that {each} copy", [*scan, "--store", store], out),
            _row("The same scan again", [*scan, "--store", store], out),
        ]
    print_table(f"{each * len(sources)} files of {_TINY_SECONDS} s at 180p", _HEADER, rows)


def long(bench: Bench) -> None:
    """Distinct clips of the commonest format, joined by stream copy."""
    alike = defaultdict(list)
    for clip in bench.archive:
        with Video(clip.path) as opened:
            probe = opened.probe
        alike[f"{probe.width}x{probe.height} {probe.codec}, {probe.frame_rate:.4g} fps"].append(
            clip
        )
    shape = max(alike, key=lambda shape: sum(clip.seconds for clip in alike[shape]))
    lead_in, *rest = alike[shape]
    starts = accumulate((clip.seconds for clip in rest), initial=0.0)
    shared = [clip for clip, start in zip(rest, starts, strict=False) if start < _LONG_SECONDS]
    with scratch(bench.work) as folder:
        query = _joined(shared, folder / "query")
        video, out = _joined([lead_in, *shared], folder / "video"), folder / "out"
        row = _row("vcd scan", [*VCD, "scan", *scan_arguments(video, query, out, "geometric")], out)
        right = [
            match["query_end"] - match["query_start"]
            for match in table(out, "matches")
            if abs(match["video_start"] - match["query_start"] - lead_in.seconds) < 1
        ]
    seconds = sum(clip.seconds for clip in shared)
    print_table(
        f"A query of {seconds / 60:.0f} minutes ({shape}) and a video that contains it",
        [*_HEADER, "At the true offset", "Share of the query that those cover"],
        [[*row, len(right), sum(right) / seconds]],
    )


def _row(name: str, command: list[object], out: Path | None = None) -> list[object]:
    return [name, *usage_of(*command), len(table(out, "matches")) if out else ""]


def _python(function: str) -> list[str]:
    return [sys.executable, "-c", f"import sys, vcd; vcd.{function}(*sys.argv[1:])"]


def _clip(stretch: Stretch, height: int, work: Path) -> Path:
    return rendered(work, *reading(stretch), "-vf", f"scale=-2:{height}", *X264, "-g", 60)


def _joined(clips: list[Clip], folder: Path) -> Path:
    names = linked((clip.path for clip in clips), folder)
    (folder / "list").write_text("".join(f"file {name}\n" for name in names))
    ffmpeg("-f", "concat", "-i", folder / "list", "-an", "-c", "copy", folder / "joined.mp4")
    return folder / "joined.mp4"
