"""The videos that a benchmark searches, and the stretches of them that it copies."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vcd.errors import UsageError
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video


class Clip(NamedTuple):
    path: Path
    seconds: float


class Stretch(NamedTuple):
    path: Path
    start: float
    end: float


@dataclass(frozen=True)
class Bench:
    """What the command line gave."""

    footage: list[Clip]
    unrelated: list[Clip]
    work: Path
    stretches: int | None
    seed: int
    hours: float = 50.0

    @property
    def archive(self) -> list[Clip]:
        return self.footage + self.unrelated


def clips_in(folder: Path) -> list[Clip]:
    clips = []
    for path in sorted(filter(Path.is_file, folder.resolve().iterdir())):
        try:
            with Video(path) as video:
                clips.append(Clip(path, video.probe.seconds))
        except (NotVideo, VideoError) as reason:
            print(f"Leaving out {path.name}: {reason}", file=sys.stderr)
    if not clips:
        raise UsageError(f"{folder} holds no videos")
    return clips


def choose_stretches(clips: Sequence[Clip], count: int, seconds: float, seed: int) -> list[Stretch]:
    """Up to `count` stretches that do not overlap, taken from each long enough clip in turn.

    They are chosen blind, and start at any moment, not on a method's sampling grid.
    """
    rng = np.random.default_rng(seed)
    turns = []
    for clip in clips:
        slots = int(clip.seconds // (seconds + 0.5))
        for turn, slot in enumerate(rng.permutation(slots)):
            room = clip.seconds / slots
            start = round(float(slot * room + rng.uniform(0, room - seconds)), 3)
            turns.append((turn, rng.random(), Stretch(clip.path, start, start + seconds)))
    if not turns:
        raise UsageError(f"no video is longer than {seconds:g} s")
    return sorted(stretch for _, _, stretch in sorted(turns)[:count])
