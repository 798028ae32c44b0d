"""Measure the default method's accuracy, every command's speed, and the papers' experiments."""

import argparse
from importlib import import_module
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from scripts.benchmark.footage import Bench, clips_in
from scripts.benchmark.geometric.parts import GEOMETRIC, RENDER, SPEED
from vcd.errors import VcdError

#: Each part is a function that takes a `Bench` and prints its results.
GROUPS = {
    "render": RENDER,
    "geometric": GEOMETRIC,
    "speed": SPEED,
    "minhash": import_module("scripts.benchmark.minhash.paper").PARTS,
    "trajectory": import_module("scripts.benchmark.trajectory.paper").PARTS,
}


def main() -> None:
    parts = {f"{group}.{name}": part for group in GROUPS for name, part in GROUPS[group].items()}
    parser = argparse.ArgumentParser("python -m scripts.benchmark", description=__doc__)
    parser.add_argument("footage", type=Path, help="a folder of videos; subfolders are not read")
    parser.add_argument("work", type=Path, help="where queries, fingerprints and plots are kept")
    parser.add_argument("--unrelated", type=Path, help="more videos to search, never copied from")
    parser.add_argument(
        "--stretches", type=int, help="copies for each kind of edit, or queries to search for"
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the stretches")
    parser.add_argument("--hours", type=float, default=Bench.hours, help="of video, for timings")
    parser.add_argument(
        "--only", nargs="+", choices=[*GROUPS, *parts], metavar="PART", help="of: %(choices)s"
    )
    given = parser.parse_args()
    cv2.setNumThreads(1)
    try:
        unrelated = clips_in(given.unrelated) if given.unrelated else []
        bench = Bench(
            clips_in(given.footage), unrelated, given.work, given.stretches, given.seed, given.hours
        )
        bench.work.mkdir(parents=True, exist_ok=True)
        for name, part in parts.items():
            if not given.only or {name, name.partition(".")[0]} & set(given.only):
                with threadpool_limits(1):
                    part(bench)
    except (VcdError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
