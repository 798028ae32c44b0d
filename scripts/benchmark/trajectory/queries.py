"""The paper's queries (section VI): an edited stretch between two pieces of other video."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scripts.benchmark.footage import Bench, Clip, Stretch, choose_stretches
from scripts.benchmark.render import Edit, render
from vcd.errors import UsageError
from vcd.media.video import Video

STRETCHES, SECONDS = 9, 15.0
_FILLERS, _FILLER_SECONDS = 12, (3, 7)
_PIXELS = 320 * 240
_BANNER = "drawtext=text='Channel 9 evening news':fontsize=h/10:fontcolor=white:x=w/10:y=h*0.82"
#: Filter chains for the copied stretch. One of them puts it in front of `[behind]`.
EDITS = {
    "Gamma": "eq=gamma=1.6",
    "Pattern": f"drawbox=iw/16:ih/12:iw/4:ih/4:red:fill,{_BANNER}:box=1:boxcolor=blue",
    "Picture in picture": "scale=iw/2:-2[small];[behind][small]overlay=W*0.44:H/12:shortest=1",
    "Cropping": "crop=iw*0.8:ih*0.8",
    "Shift": "crop=iw*0.8:ih:0:0",
}


class Query(NamedTuple):
    path: Path
    edit: str
    source: Stretch


class Protocol(NamedTuple):
    queries: list[Query]
    archive: list[Clip]  # without the clips that the queries' other video comes from


def make_protocol(bench: Bench) -> Protocol:
    # In a clip hardly longer than the copy, any answer would have a high frame precision.
    roomy = [clip for clip in bench.footage if clip.seconds >= 2 * SECONDS]
    if not roomy:
        raise UsageError(f"no video is {2 * SECONDS:g} s long")
    sources = choose_stretches(roomy, bench.stretches or STRETCHES, SECONDS, bench.seed)
    fillers = _fillers(bench.footage, sources)
    queries = []
    for number, source in enumerate(sources):
        pieces = _filler_pieces(fillers, np.random.default_rng([bench.seed, number]))
        paths = _render(source, pieces, bench.work / "queries")
        queries += [Query(path, edit, source) for edit, path in paths.items()]
    return Protocol(queries, [clip for clip in bench.archive if clip not in fillers])


def _fillers(clips: Sequence[Clip], sources: Sequence[Stretch]) -> list[Clip]:
    """Short clips, so that the archive loses little."""
    copied = {source.path for source in sources}
    spare = [c for c in clips if c.path not in copied and c.seconds > _FILLER_SECONDS[1]]
    if not spare:
        raise UsageError(
            f"no video over {_FILLER_SECONDS[1]} s is left to put around the copies: "
            "add one, or lower --stretches"
        )
    return sorted(spare, key=lambda clip: clip.seconds)[: min(_FILLERS, (len(spare) + 1) // 2)]


def _filler_pieces(fillers: Sequence[Clip], rng: np.random.Generator) -> Iterator[Stretch]:
    while True:
        for number in rng.permutation(len(fillers)):
            yield Stretch(fillers[number].path, 0.0, round(rng.uniform(*_FILLER_SECONDS) * 25) / 25)


def _render(source: Stretch, fillers: Iterator[Stretch], folder: Path) -> dict[str, Path]:
    """Join a background, a lead-in, the source and a lead-out; each edit takes them apart again."""
    lead_in, lead_out = next(fillers), next(fillers)
    behind: list[Stretch] = []
    while (behind_end := sum(piece.end for piece in behind)) < SECONDS:
        behind.append(next(fillers))
    start = behind_end + lead_in.end
    spans = {
        "behind": f"end={SECONDS}",
        "in": f"{behind_end:.2f}:{start:.2f}",
        "copy": f"{start:.2f}:{start + SECONDS:.2f}",
        "out": f"{start + SECONDS:.2f}",
    }
    scale = _scale_for(source.path)
    edits = {}
    for number, (name, chain) in enumerate(EDITS.items()):
        used = [part for part in spans if part != "behind" or "[behind]" in chain]
        graph = f"split={len(used)}" + "".join(f"[all_{part}]" for part in used)
        for part in used:
            graph += f";[all_{part}]trim={spans[part]},setpts=PTS-STARTPTS[{part}]"
        graph += f";[copy]{chain},{scale},setsar=1[changed];[in][changed][out]concat=3"
        edits[name] = Edit(graph.replace("]", f"_{number}]"))  # labels are shared by all edits
    return render([*behind, lead_in, source, lead_out], edits, folder, f"fps=25,{scale}")


def _scale_for(path: Path) -> str:
    with Video(path) as video:
        shape = video.probe.width / video.probe.height
    width, height = (2 * round((_PIXELS * ratio) ** 0.5 / 2) for ratio in (shape, 1 / shape))
    return f"scale={width}:{height}"
