"""Seeded music: plucked notes of a pentatonic scale, at uneven times."""

from functools import cache

import numpy as np

from vcd.media.encoding import SOUND_RATE

_SCALE = [12 * octave + step for octave in range(3) for step in (0, 2, 4, 7, 9)]  # semitones
_NOTES_A_SECOND = 7


@cache
def _note(semitones: int) -> np.ndarray:
    """One second long."""
    time, hertz = np.arange(SOUND_RATE) / SOUND_RATE, 147 * 2 ** (semitones / 12)
    tone = np.sum([np.sin(2 * np.pi * n * hertz * time) / n for n in range(1, 7)], axis=0)
    return 0.08 * tone * np.exp(-6 * time) * np.minimum(1, 200 * time)


def music(seed: int, start: int, end: int) -> np.ndarray:
    """Those seconds of the seed's piece, in mono. Other seeds share no tune with it."""
    samples = np.zeros((end + 1) * SOUND_RATE, np.float32)
    for second in range(end):
        rng = np.random.default_rng([seed, second])
        for at in second * SOUND_RATE + rng.integers(SOUND_RATE, size=_NOTES_A_SECOND):
            note = _note(seed % 12 + int(rng.choice(_SCALE)))
            samples[at : at + SOUND_RATE] += rng.uniform(0.4, 1) * note
    return samples[start * SOUND_RATE : end * SOUND_RATE]
