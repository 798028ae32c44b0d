"""An archive of stretches of real footage, each with one duplicate whose keyframes differ."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scripts.benchmark.footage import Stretch, choose_stretches, clips_in

_LOGO = (
    "drawbox=iw*0.76:ih*0.06:iw*0.2:ih*0.14:navy:fill,"
    "drawtext=text=TV7:fontcolor=white:fontsize=h/9:x=w*0.78:y=h*0.08"
)
_HALF = "scale=trunc(iw/4)*2:trunc(ih/4)*2"
#: A filter and a constant rate factor. Every kind is trimmed as well.
KINDS = {
    "re-encoded": ("null", 34),
    "resized": (_HALF, 26),
    "logo": (_LOGO, 26),
    "all three": (f"{_LOGO},{_HALF}", 32),
}
_LONGEST_TRIM = 1.8
#: An original's are 2 s apart. The same spacing is hardest, as the samples then never meet.
_KEYFRAME_SECONDS = (2, 2, 2, 1.3, 10)


class Duplicate(NamedTuple):
    original: Path
    copy: Path
    kind: str
    trim: float


def make_duplicates(
    footage: Path, archive: Path, count: int, seconds: float, seed: int
) -> list[Duplicate]:
    """Each duplicate is `seconds` long. Files that are there already are kept."""
    archive.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    made = []
    stretches = choose_stretches(clips_in(footage), count, seconds + _LONGEST_TRIM, seed)
    for number, stretch in enumerate(stretches):
        kind = list(KINDS)[number % len(KINDS)]
        trim, spacing = round(rng.uniform(0.2, _LONGEST_TRIM), 2), rng.choice(_KEYFRAME_SECONDS)
        original, copy = (archive / f"{number:03}{s}-{stretch.path.stem}.mp4" for s in "ab")
        if not copy.exists():
            _encode(stretch._replace(end=stretch.start + trim + seconds), original, "null", 23, 2)
            _encode(Stretch(original, trim, trim + seconds), copy, *KINDS[kind], spacing)
        made.append(Duplicate(original, copy, kind, trim))
    return made


def _encode(stretch: Stretch, path: Path, edit: str, quality: int, spacing: float) -> None:
    source = ["-ss", stretch.start, "-t", stretch.end - stretch.start, "-i", stretch.path]
    keyframes = ["-g", 9999, "-force_key_frames", f"expr:gte(t,n_forced*{spacing})"]
    codec = ["-an", "-preset", "ultrafast", "-crf", quality, "-threads", 1]
    command = ["ffmpeg", "-v", "error", "-y", *source, "-vf", edit, *keyframes, *codec, path]
    subprocess.run(list(map(str, command)), check=True)
