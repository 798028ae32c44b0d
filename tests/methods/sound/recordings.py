"""Sound files, and videos with sound, from made-up music and a synthetic voice."""

from functools import cache
from pathlib import Path

import numpy as np

from tests.guide.footage import write
from tests.media.footage import ffmpeg

RATE = 16000
OFFER = "Come to our spring sale this weekend and save on every sofa, table and lamp in the store"
PRICES = "Only nineteen pounds until Monday", "Just forty five dollars all through June"
NEWS = "The harbour was closed this morning after a ferry ran aground in thick fog near the point"


def _levelled(samples):
    return (samples * 0.06 / samples.std()).astype(np.float32)


@cache
def music(seed, seconds):
    """Plucked notes at uneven times."""
    random, time = np.random.default_rng(seed), np.arange(RATE) / RATE
    samples = np.zeros(round((seconds + 1) * RATE))
    for at in random.integers(seconds * RATE, size=round(7 * seconds)):
        pitch = 165 * 2 ** (random.integers(30) / 12)
        note = sum(np.sin(2 * np.pi * n * pitch * time) / n for n in range(1, 7))
        samples[at : at + RATE] += note * np.exp(-5 * time) * random.uniform(0.4, 1)
    return _levelled(
        samples[: round(seconds * RATE)] + random.normal(0, 0.003, round(seconds * RATE))
    )


def speech(folder, words, seconds):
    source = f"-f lavfi -i \"flite=text='{words.replace(',', '')}':voice=slt\" -ar {RATE} -f f32le"
    samples = _levelled(np.fromfile(ffmpeg(folder, source, "speech.raw"), np.float32))
    Path(folder, "speech.raw").unlink()
    return np.append(samples, silence(seconds))[: round(seconds * RATE)]


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def tone(seconds, *hertz):
    time = np.arange(round(seconds * RATE)) / RATE
    return _levelled(sum(np.sin(2 * np.pi * each * time) for each in hertz))


def part(samples, start, end):
    return samples[round(start * RATE) : round(end * RATE)]


def save(path, *sounds, options="", film=None):
    """The sounds in turn, under the pieces of a `film` if there is one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    inputs = f"-f f32le -ar {RATE} -ac 1 -i -"
    if film:
        silent = write(path.with_name("silent-picture.mp4"), *film)
        inputs += f" -i {silent.name} -c:v copy"
    ffmpeg(path.parent, f"{inputs} {options}", path.name, np.concatenate(sounds).tobytes())
    if film:
        silent.unlink()
    return path
