"""What verification decodes in vain, among videos that copy nothing."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from scripts.benchmark.footage import Bench, Clip, Stretch
from scripts.benchmark.geometric.kinds import LOGO
from scripts.benchmark.geometric.library import Library
from scripts.benchmark.geometric.search import unrelated
from scripts.benchmark.output import print_table
from scripts.benchmark.render import Edit, render
from scripts.benchmark.runner import Runner
from vcd.match import Match
from vcd.media.video import Frame, Video
from vcd.settings import Settings

_LOGO_SECONDS = 30.0  # the most that is taken of each clip


def candidates(bench: Bench) -> None:
    _print_waste("Footage sought in unrelated video", bench.footage, unrelated(bench), bench.work)


def logo(bench: Bench) -> None:
    _print_waste("One logo on every query and video", *branded(bench), bench.work)


def branded(bench: Bench) -> tuple[list[Clip], list[Clip]]:
    """Queries and videos that have nothing in common but a logo and a caption."""

    def brand(clip: Clip) -> Clip:
        piece = Stretch(clip.path, 0.0, min(clip.seconds, _LOGO_SECONDS))
        made = render([piece], {"logo": Edit(LOGO)}, bench.work / "rendered", "scale=640:360")
        return Clip(made["logo"].resolve(), piece.end)

    library = Library(bench.footage)
    queries, videos = library.clips("unrelated", "decoy"), library.clips("original")
    return list(map(brand, queries)), list(map(brand, videos))


def _print_waste(title: str, queries: list[Clip], videos: list[Clip], work: Path) -> None:
    runner = Runner(Settings(), videos, work)
    verify = type(runner.method).verify
    checks: list[tuple[list[Stretch], list[Match]]] = []

    def watched_verify(*arguments: Any) -> list[Match]:
        decoded: list[Stretch] = []
        with patch.multiple(
            Video, frames=_noting(Video.frames, decoded), sample=_noting(Video.sample, decoded)
        ):
            checks.append((decoded, verify(*arguments)))
        return checks[-1][1]

    with patch.object(type(runner.method), "verify", watched_verify):
        found = runner.scan([clip.path for clip in queries])
    query_hours, hours = (sum(clip.seconds for clip in side) / 3600 for side in (queries, videos))
    in_vain = sum(bool(decoded) and not matches for decoded, matches in checks)
    archive = {clip.path for clip in videos}
    again = sum(s.end - s.start for decoded, _ in checks for s in decoded if s.path in archive)
    figures = {
        "Query hours": query_hours,
        "Archive hours": hours,
        "Candidates": len(checks),
        "Decoded and rejected": in_vain,
        "The same, for each query hour times archive hour": in_vain / query_hours / hours,
        "Archive seconds decoded again, repeats counted": again,
        "The same, as a share of the archive": f"{again / 3600 / hours:.2%}",
        "Matches reported": len(found),
    }
    print_table(title, ["Measure", "Value"], figures.items())
    for query, video, match in found:
        print(f"\n{query.name} in {video.name}: {match}")


def _noting(read: Callable[..., Iterator[Frame]], decoded: list[Stretch]) -> Callable[..., Any]:
    """A reader may be abandoned, so a stretch ends with the last frame that was taken."""

    def reader(video: Video, start: float, end: float, **options: Any) -> Iterator[Frame]:
        step = 1 / (options.get("rate") or video.probe.frame_rate)
        path, place = Path(video.path), len(decoded)
        decoded.append(Stretch(path, start, start))
        for frame in read(video, start, end, **options):
            decoded[place] = Stretch(path, max(start, 0), min(end, frame.time + step))
            yield frame

    return reader
