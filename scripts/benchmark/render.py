"""Making edited queries with the ffmpeg command."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scripts.benchmark.cache import digest
from scripts.benchmark.footage import Stretch
from vcd.media.identity import content_id

_ENCODER = ("-c:v", "libx264", "-preset", "superfast", "-g", "60", "-pix_fmt", "yuv420p")


class Edit(NamedTuple):
    filters: str = "null"  # an FFmpeg filter chain
    crf: int = 23


def render(
    pieces: Sequence[Stretch], edits: Mapping[str, Edit], folder: Path, prepare: str
) -> dict[str, Path]:
    """Join the pieces and write one file for each edit, unless an earlier run did.

    `prepare` is a filter chain for every piece, which must bring them all to one size.
    """
    sources = [(content_id(str(piece.path)), piece.start, piece.end) for piece in pieces]
    paths = {name: folder / f"{digest(sources, prepare, edit)}.mp4" for name, edit in edits.items()}
    wanted = {paths[name]: edit for name, edit in edits.items() if not paths[name].exists()}
    if not wanted:
        return paths
    folder.mkdir(parents=True, exist_ok=True)
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", "-filter_complex_threads", "1"]
    graph = ""
    for number, (path, start, end) in enumerate(pieces):
        command += ["-threads", "1", "-ss", str(start), "-t", str(end - start), "-i", str(path)]
        graph += f"[{number}:V:0]{prepare},setsar=1[piece{number}];"
    graph += "".join(f"[piece{number}]" for number in range(len(pieces)))
    graph += f"concat={len(pieces)},split={len(wanted)}"
    graph += "".join(f"[plain{number}]" for number in range(len(wanted)))
    for number, (path, edit) in enumerate(wanted.items()):
        graph += f";[plain{number}]{edit.filters}[edited{number}]"
        command += ["-map", f"[edited{number}]", *_ENCODER, "-crf", str(edit.crf), "-threads", "1"]
        command += ["-fps_mode", "vfr", "-f", "mp4", str(path.with_suffix(".part").resolve())]
    subprocess.run([*command, "-filter_complex", graph], check=True)
    for path in wanted:
        path.with_suffix(".part").replace(path)
    return paths
