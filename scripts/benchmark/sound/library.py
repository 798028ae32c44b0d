"""Music and spoken phrases to make test files from."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from scripts.benchmark.cache import digest
from vcd.media.sound import Sound
from vcd.media.sound_survey import survey_sound
from vcd.media.video import Video

RATE = 24000
_SUFFIXES = {".flac", ".g722", ".m4a", ".mp3", ".ogg", ".opus", ".wav"}


class Library:
    def __init__(self, folder: Path, work: Path, seed: int, video: Path | None) -> None:
        self.work, self.seed, self.video = work, seed, video
        self.music = [path for path in _files(folder / "music") if path.stat().st_size > 4e5]
        self.voices = [
            [path for path in _files(voice) if 8e3 < path.stat().st_size < 8e4]
            for voice in sorted((folder / "speech").iterdir())
        ]

    def saved(self, sound: np.ndarray, *options: object, suffix: str = ".m4a") -> Path:
        """The options come after the sound, which is FFmpeg's first input."""
        data = (sound / max(1, abs(sound).max())).astype("f4").tobytes()
        path = self.work / f"{digest(data, *map(str, options))}{suffix}"
        if not path.exists():
            _ffmpeg("-f", "f32le", "-ar", RATE, "-i", "-", *options, path, data=data)
        return path


def levelled(sound: np.ndarray, decibels: float = 0.0) -> np.ndarray:
    return sound * (0.06 * 10 ** (decibels / 20) / (sound.std() + 1e-9))


def tune(paths: Sequence[Path], seconds: float, random: Random) -> np.ndarray:
    """A stretch that can be heard throughout."""
    while True:
        sound = samples(random.choice(paths), start := random.uniform(5, 30), start + seconds)
        if len(sound) > (seconds - 0.01) * RATE and all(
            part.std() > sound.std() / 5 > 0 for part in np.array_split(sound, round(seconds))
        ):
            return levelled(np.resize(sound, round(seconds * RATE)))


def phrase(voice: Sequence[Path], random: Random) -> np.ndarray:
    """One that lasts a second or more."""
    while True:
        sound = samples(random.choice(voice))
        loud = np.flatnonzero(abs(sound) > abs(sound).max() / 20)
        if sound.std() > 0.005 and loud[-1] - loud[0] >= RATE:
            return levelled(sound)


def samples(path: Path, start: float = 0.0, end: float = 3600.0) -> np.ndarray:
    if path.suffix == ".g722":
        return np.frombuffer(_ffmpeg("-i", path, "-f", "f32le", "-ar", RATE, "-"), "f4")
    with Video(path, survey_sound(str(path))) as file:
        blocks = Sound(file, file.sound_tracks[0]).blocks(RATE, start, end)
        return np.concatenate([np.zeros(1, "f4"), *(block.mono() for block in blocks)])


def _ffmpeg(*arguments: object, data: bytes = b"") -> bytes:
    return subprocess.check_output(["ffmpeg", "-v", "error", *map(str, arguments)], input=data)


def _files(folder: Path) -> list[Path]:
    return [p for p in sorted(folder.rglob("*")) if p.suffix in _SUFFIXES and not p.is_symlink()]
