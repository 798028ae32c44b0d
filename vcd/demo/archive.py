"""The demo's videos: three queries, and an archive that copies two of them."""

import csv
from itertools import chain, islice
from pathlib import Path

import numpy as np

from vcd.demo.edits import Frames, captioned, faster, inset, mirrored, reframed, washed_out
from vcd.demo.music import music
from vcd.demo.scenes import FPS, card, film
from vcd.media.encoding import write_video
from vcd.progress import Progress, silent
from vcd.storage.own_folder import claim_folder

TRUTH = [
    ("query", "query_start", "query_end", "video", "video_start", "video_end", "label"),
    ("advert.mp4", 0, 6, "evening-tv.mp4", 3, 9, "caption"),
    ("advert.mp4", 0, 6, "evening-tv.mp4", 14, 20, "caption"),
    ("feature.mp4", 2, 12, "reupload.mp4", 2, 10, "mirror, crop, speed"),
    ("feature.mp4", 0, 7, "reaction.mp4", 3, 10, "picture in picture"),
    ("feature.mp4", 8, 16, "camcorder.mp4", 0, 8, "camcorder"),
    ("feature.mp4", 3, 13, "soundtrack.mp4", 0, 10, "sound only"),
]


def _advert() -> Frames:
    return film(1, 6)


def _feature(start: int, end: int) -> Frames:
    return islice(film(2, end), start * FPS, None)


def _videos() -> dict[str, tuple[Frames, np.ndarray]]:
    """Each with its sound. Nothing is drawn until it is written."""
    programme, presenter = film(4, 10), film(5, 10)
    evening = chain(
        islice(programme, 3 * FPS), _advert(), islice(programme, 5 * FPS), _advert(), programme
    )
    jingle = music(1, 0, 6)
    return {
        "queries/advert.mp4": (_advert(), jingle),
        "queries/feature.mp4": (_feature(0, 16), music(2, 0, 16)),
        "queries/unreleased.mp4": (film(3, 6), music(3, 0, 6)),
        "archive/evening-tv.mp4": (
            captioned(evening, "THE EVENING SHOW"),
            np.concatenate([music(4, 0, 3), jingle, music(4, 3, 8), jingle, music(4, 8, 10)]),
        ),
        "archive/reupload.mp4": (
            chain(film(6, 2), reframed(mirrored(faster(_feature(2, 12), 1.25)), zoom=1.25)),
            music(6, 0, 10),
        ),
        "archive/reaction.mp4": (
            chain(islice(presenter, 3 * FPS), inset(_feature(0, 7), presenter)),
            np.concatenate([music(5, 0, 3), music(2, 0, 7)]),
        ),
        "archive/camcorder.mp4": (
            washed_out(reframed(_feature(8, 16), zoom=0.85, degrees=6)),
            0.4 * music(2, 8, 16),
        ),
        "archive/unrelated.mp4": (film(7, 8), music(7, 0, 8)),
        "archive/soundtrack.mp4": (card("THE FEATURE: SOUNDTRACK", 10), music(2, 3, 13)),
    }


def draw_demo(folder: Path, progress: Progress = silent) -> None:
    """Write queries/, archive/ and truth.csv. The videos are kept if all are there already."""
    claim_folder(folder, "demo")
    videos = {folder / name: video for name, video in _videos().items()}
    # An incomplete set may be an older release's, which does not fit this truth.
    wanted = {} if all(path.exists() for path in videos) else videos
    for number, (path, (frames, sound)) in enumerate(wanted.items()):
        progress("draw videos", number, len(wanted))
        path.parent.mkdir(exist_ok=True)
        write_video(folder / "unfinished.mp4", frames, FPS, sound).replace(path)
    progress("draw videos", len(wanted), len(wanted))
    with (folder / "truth.csv").open("w", newline="") as file:
        csv.writer(file).writerows(TRUTH)
