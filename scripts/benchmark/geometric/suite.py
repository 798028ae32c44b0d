"""Originals, edited files, and where the one copies the other."""

import os
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from scripts.benchmark.footage import Bench, Stretch
from scripts.benchmark.geometric.files import X264, reading, rendered
from scripts.benchmark.geometric.kinds import DECOYS, LOGO, Kind
from scripts.benchmark.geometric.library import Library
from vcd.evaluate.metrics import Copy
from vcd.media.video import Video

COPIES = 8  # of each kind, unless the command line says otherwise
_FPS = 25


class Part(NamedTuple):
    """A stretch of an edited file."""

    source: Stretch
    graph: str = "null"
    speed: float = 1.0
    background: Stretch | None = None
    is_copy: bool = False

    @property
    def frames(self) -> int:
        return int((self.source.end - self.source.start) / self.speed * _FPS)


class Plan(NamedTuple):
    name: str  # of its kind
    parts: list[Part]
    size: tuple[int, int]
    crf: int


@dataclass(frozen=True)
class Suite:
    originals: list[Path]
    edits: list[Path]
    truths: list[Copy]  # with the edited file as the query


def build_suite(bench: Bench, kinds: Mapping[str, Kind]) -> Suite:
    library = Library(bench.footage)
    decoys = {name: kind for name, kind in DECOYS.items() if library.clips(kind.role)}
    plans = [
        _plan(name, kind, library, Random(f"{bench.seed} {name} {number}"))
        for name, kind in {**kinds, **decoys}.items()
        for number in range(bench.stretches or COPIES)
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        edits = list(pool.map(lambda plan: _render(plan, bench.work), plans))
    originals = [clip.path for clip in library.clips("original")] + [
        rendered(bench.work, "-i", clip.path, "-vf", f"{LOGO},tpad=start_duration=4", *X264)
        for clip in library.clips("decoy")
    ]
    truths = [copy for pair in zip(plans, edits, strict=True) for copy in _copies(*pair)]
    return Suite(originals, edits, truths)


def _plan(name: str, kind: Kind, library: Library, rng: Random) -> Plan:
    sources: list[Stretch] = []
    for _ in range(kind.pieces):
        seconds = round(rng.uniform(*kind.seconds), 1)
        sources.append(library.pick(rng, kind.role, seconds, [one.path for one in sources]))
    with Video(sources[0].path) as video:
        w, h = kind.size or (video.probe.width // 2 * 2, video.probe.height // 2 * 2)
    parts = []
    for source in sources:
        graph = kind.graph.format(w=w, h=h, a=round(rng.random(), 3), b=round(rng.random(), 3))
        slowest, fastest = kind.speed
        speed = round(slowest * (fastest / slowest) ** rng.random(), 3)
        seconds = (source.end - source.start) / speed
        background = library.pick(rng, "unrelated", seconds) if "[bg]" in graph else None
        parts.append(Part(source, graph, speed, background, kind.role == "original"))
    if kind.padded:
        before, after = (library.pick(rng, "unrelated", rng.uniform(1, 4)) for _ in range(2))
        parts = [Part(before), *parts, Part(after)]
    return Plan(name, parts, (w, h), kind.crf)


def _render(plan: Plan, work: Path) -> Path:
    inputs: list[object] = []
    steady = f"fps={_FPS}:start_time=0"
    fit = "scale={}:{},setsar=1,format=yuv420p".format(*plan.size)

    def stream_of(stretch: Stretch) -> str:
        inputs.extend(reading(stretch))
        return f"[{inputs.count('-i') - 1}:V:0]"

    whole = ""
    for number, part in enumerate(plan.parts):
        graph = f"{stream_of(part.background)}{steady},{fit}[bg];" if part.background else ""
        graph += f"{stream_of(part.source)}setpts=PTS/{part.speed},{steady},{part.graph},"
        graph += f"{steady},{fit},tpad=stop={_FPS}:stop_mode=clone,trim=end_frame={part.frames}"
        whole += re.sub(r"\[([a-z]+)\]", rf"[\g<1>{number}]", f"{graph}[part];")
    whole += "".join(f"[part{number}]" for number in range(len(plan.parts)))
    whole += f"concat={len(plan.parts)}"
    encoder = (*X264, "-crf", plan.crf, "-r", _FPS, "-threads", 1)
    return rendered(work, *inputs, "-filter_complex", whole, *encoder)


def _copies(plan: Plan, edit: Path) -> list[Copy]:
    copies, end = [], 0.0
    for part in plan.parts:
        start, end = end, end + part.frames / _FPS
        if part.is_copy:
            path, first, _ = part.source
            last = first + (end - start) * part.speed
            copies.append(Copy(str(edit), str(path), start, end, first, last, label=plan.name))
    return copies
