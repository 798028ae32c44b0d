"""Measure what vcd hears, on your own music and speech."""

import argparse
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from scripts.benchmark.sound import costs
from scripts.benchmark.sound.labels import labels
from scripts.benchmark.sound.library import Library
from scripts.benchmark.sound.unrelated import unrelated

PARTS = {
    "labels": labels,
    "unrelated": unrelated,
    "fingerprint": costs.fingerprint,
    "search": costs.search,
    "index": costs.index,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m scripts.benchmark.sound", description=__doc__)
    parser.add_argument("sounds", type=Path, help="holds music/, and speech/ with a folder a voice")
    parser.add_argument("work", type=Path, help="where the files that it makes are kept")
    parser.add_argument("--video", type=Path, help="for the part index: a 720p video")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=PARTS, metavar="PART", help="of: %(choices)s")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    given.work.mkdir(parents=True, exist_ok=True)
    library = Library(given.sounds, given.work.resolve(), given.seed, given.video)
    for name in given.only or PARTS:
        with threadpool_limits(1):
            PARTS[name](library)


if __name__ == "__main__":
    main()
