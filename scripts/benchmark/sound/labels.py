"""Whether matches of the pictures get the right `sound`."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path
from random import Random

import cv2
import numpy as np

import vcd
from scripts.benchmark.output import print_table
from scripts.benchmark.sound.library import RATE, Library, levelled, phrase, tune
from vcd.demo.scenes import film
from vcd.media.encoding import write_video

KINDS = {
    **dict.fromkeys(["re-encoded", "quieter", "band-limited", "out of step"], "same"),
    **dict.fromkeys(["dubbed over the same music", "one sentence replaced"], "different"),
    "muted": "silent",
}
CASES, SECONDS, LEAD = 100, 12, 2
_CODECS = "aac 24k", "libopus 16k", "libmp3lame 32k", "mp2 48k", "libvorbis 32k"
_FILTERS = "highpass=300,highpass=300,lowpass=3400,aresample=8000", "lowpass=2000", "highpass=500"


def labels(library: Library) -> None:
    outcomes: dict[str, Counter[str]] = {kind: Counter() for kind in KINDS}
    for kind, query, video in cases(library):
        seen = [m.sound for m in vcd.compare(query, video) if m.evidence != "sound"]
        outcomes[kind][str(seen[0]) if len(seen) == 1 else f"{len(seen)} matches"] += 1
    rows = [[kind, KINDS[kind], n[KINDS[kind]], n.total(), dict(n)] for kind, n in outcomes.items()]
    print_table("The column sound", ["Edit", "Should be", "Right", "Of", "Got"], rows)


def cases(library: Library) -> Iterator[tuple[str, Path, Path]]:
    """An advert of speech over music, and a recording in which it airs between other things."""
    advert = _pictures(library, "advert", (1, SECONDS))
    airing = _pictures(library, "airing", (2, LEAD), (1, SECONDS), (3, LEAD))
    for number, kind in enumerate(islice(cycle(KINDS), CASES)):
        random = Random(f"{library.seed} {number}")
        voice, other = random.sample(library.voices, 2)
        bed = levelled(tune(library.music, SECONDS, random), random.uniform(-15, -3))
        phrases = _phrases(voice, random)
        own = sound = bed + np.concatenate(phrases)[: len(bed)]
        options, late = ["-b:a", "64k"], 0.0
        if kind == "re-encoded":
            codec, rate = random.choice(_CODECS).split()
            options = ["-c:a", codec, "-b:a", rate]
        elif kind == "quieter":
            sound = own * 10 ** (random.uniform(-30, -6) / 20)
        elif kind == "band-limited":
            options += ["-af", random.choice(_FILTERS), "-ar", str(RATE)]
        elif kind == "out of step":
            late = random.choice([-1, 1]) * random.uniform(0.05, 0.2)
        elif kind == "dubbed over the same music":
            sound = bed + np.concatenate(_phrases(other, random))[: len(bed)]
        elif kind == "one sentence replaced":
            at = random.randrange(len(phrases) - 1)
            phrases[at] = np.resize(phrase(voice, random), len(phrases[at]))
            sound = bed + np.concatenate(phrases)[: len(bed)]
        else:
            sound = 0 * own
        before, after = (tune(library.music, LEAD + by, random) for by in (late, -late))
        yield (
            kind,
            library.saved(own, "-i", advert, "-c:v", "copy", suffix=".mp4"),
            library.saved(
                np.concatenate([before, sound, after]),
                *("-i", airing, "-c:v", "copy", *options),
                suffix=".mkv",
            ),
        )


def _phrases(voice: list[Path], random: Random) -> list[np.ndarray]:
    phrases: list[np.ndarray] = []
    while sum(map(len, phrases)) < SECONDS * RATE or len(phrases) < 2:
        phrases.append(phrase(voice, random)[: SECONDS * RATE // 2])
    return phrases


def _pictures(library: Library, name: str, *films: tuple[int, int]) -> Path:
    path = library.work / f"{name}.mp4"
    frames = islice(chain(*(film(*each) for each in films)), 0, None, 5)
    small = (cv2.resize(frame, (320, 180), interpolation=cv2.INTER_AREA) for frame in frames)
    return path if path.exists() else write_video(path, small, 5)
