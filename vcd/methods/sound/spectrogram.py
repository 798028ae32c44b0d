"""The short-time spectrum that sound is both fingerprinted and verified on."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

RATE = 8000  # samples a second
FRAME, HOP = 1024, 256  # samples
STEP = HOP / RATE  # seconds from one frame to the next
BIN_HERTZ = RATE / FRAME
SILENCE = 10 ** (-84 / 10)  # the power of a bin, where a sine at full scale has 1
#: Hertz. The bands are even up to where a change of pitch would move them by as much.
BANDS = np.concatenate([np.arange(120, 900, 9), 900 * 1.01 ** np.arange(131)])

_OUTLINE_BANDS, _OUTLINE_FRAMES, _MASKING_FRAMES = 15, 17, 25
_MASKED, _DYNAMIC_RANGE = 0.1, 1e-5  # shares of the power nearby, and of a frame's loudest band
_BLANK = 0.01  # the variance of the levels in a frame that is half blank
_IN_CACHE = 64  # frames that are transformed at a time
_WINDOW = np.hanning(FRAME + 2)[1:-1].astype(np.float32)
_WINDOW *= 2 / _WINDOW.sum()


def power(samples: np.ndarray, starts: np.ndarray | slice = slice(None, None, HOP)) -> np.ndarray:
    """Frames by bins, for the frames that begin at these samples."""
    frames = sliding_window_view(samples, FRAME)[starts]
    powers = np.empty((len(frames), FRAME // 2 + 1), np.float32)
    for first in range(0, len(frames), _IN_CACHE):
        part = slice(first, first + _IN_CACHE)
        np.abs(fft.rfft(frames[part] * _WINDOW), out=powers[part])
    return np.square(powers, out=powers)


def band_powers(samples: np.ndarray, starts: np.ndarray, octaves: float) -> np.ndarray:
    """Frames by bands, with every band moved up by so many octaves."""
    return power(samples, starts) @ _band_weights(round(octaves, 4))


def detail(bands: np.ndarray) -> np.ndarray:
    """What is left of the levels without their outline in pitch and in time, so that filters,
    compressors, hum and steady tones make no difference. A row has length 1 unless it is blank.
    """
    floor = _MASKED * cv2.blur(bands, (_OUTLINE_BANDS, _MASKING_FRAMES)) + SILENCE
    levels = np.log(bands + floor + _DYNAMIC_RANGE * bands.max(axis=1, keepdims=True))
    levels -= cv2.blur(levels, (_OUTLINE_BANDS, 1))
    levels -= cv2.blur(levels, (1, _OUTLINE_FRAMES))
    return levels / np.sqrt(np.square(levels).sum(axis=1, keepdims=True) + _BLANK * len(BANDS))


@lru_cache(16)
def _band_weights(octaves: float) -> np.ndarray:
    centres, bins = BANDS * 2**octaves, BIN_HERTZ * np.arange(FRAME // 2 + 1)
    return np.maximum(0, 1 - abs(bins[:, None] - centres) / np.gradient(centres)).astype(np.float32)
