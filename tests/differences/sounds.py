"""Speech and music to put under a picture."""

from functools import cache

import numpy as np

from tests.media.footage import ffmpeg

RATE, SECONDS = 32000, 8
_WORDS = {
    "slt": "The ferry leaves at nine and we are not on it so somebody had better call the harbour",
    "rms": "Morning came slowly over the hills while the old dog waited by the garden gate again",
    "awb": "We shot this scene on the last day when everyone was tired and the light was going",
}
TIMES = np.arange(RATE * SECONDS) / RATE


def _levelled(samples):
    return samples * 0.06 / samples.std()


@cache
def speech(voice, folder):
    source = f"-f lavfi -i \"flite=text='{_WORDS[voice]}':voice={voice}\" -ar {RATE} -f f32le"
    samples = np.fromfile(ffmpeg(folder, source, f"{voice}.raw"), np.float32)
    return _levelled(np.resize(samples, len(TIMES)))[:, None]


def music(seed, channels=2):
    """Plucked notes and a hissing beat, each at a place of its own among the channels."""
    random = np.random.default_rng(seed)
    samples, time = np.zeros((len(TIMES) + RATE, channels)), TIMES[:RATE]
    for at in range(0, len(TIMES), RATE // 5):
        pitch = 110 * 2 ** (random.integers(30) / 12)
        note = sum(np.sin(2 * np.pi * n * pitch * time) / n for n in range(1, 7))
        beat = 0.3 * random.normal(size=RATE) * np.exp(-30 * time)
        place = random.uniform(size=channels) ** 2
        samples[at : at + RATE] += np.outer(note * np.exp(-4 * time) + beat, place)
    return _levelled(samples[: len(TIMES)])


def tone(pitch):
    return 0.1 * np.sin(2 * np.pi * pitch * TIMES)[:, None]


def between(start, end):
    return ((start <= TIMES) & (TIMES < end))[:, None]  # noqa: SIM300
