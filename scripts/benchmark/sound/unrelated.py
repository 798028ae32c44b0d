"""False alarms among music and speech that share nothing."""

from pathlib import Path
from random import Random

import numpy as np

import vcd
from scripts.benchmark.geometric.files import linked, scratch
from scripts.benchmark.output import print_table
from scripts.benchmark.sound.library import Library, levelled, samples
from scripts.operations.processes import table

_PHRASES, _IN_A_FILE = 400, 100  # of each voice


def unrelated(library: Library) -> None:
    """Every other piece of music, and half of what each voice says, is sought in the rest."""
    files = [*library.music, *talks(library)]
    with scratch(library.work) as folder:
        names = linked(files[::2], folder / "queries"), linked(files[1::2], folder / "archive")
        summary = vcd.scan(folder / "archive", folder / "queries", folder / "out")
        hours = dict.fromkeys(["query", "archive"], 0.0)
        for file in table(folder / "out", "files"):
            hours[file["role"]] += (file["seconds"] or 0) / 3600
        rows = [
            [
                *(
                    own[Path(row[side]).name].name
                    for own, side in zip(names, ("query", "video"), strict=True)
                ),
                *(row[name] for name in ("query_start", "query_end", "video_start", "score")),
            ]
            for row in table(folder / "out", "matches")
        ]
    title = f"{summary.matches} matches of {hours['query']:.1f} hours in {hours['archive']:.1f}"
    print_table(title, ["Query", "Video", "From", "To", "In the video", "Score"], rows)


def talks(library: Library) -> list[Path]:
    paths = []
    for voice in library.voices:
        distinct = list({path.read_bytes(): path for path in voice}.values())
        chosen = Random(library.seed).sample(distinct, min(len(distinct), _PHRASES))
        for first in range(0, len(chosen), _IN_A_FILE):
            phrases = map(samples, chosen[first : first + _IN_A_FILE])
            paths.append(
                library.saved(levelled(np.concatenate(list(phrases))), "-aac_coder", "fast")
            )
    return paths
