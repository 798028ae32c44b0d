"""Where two sounds differ along a line, as a listener would tell: in words or music."""

import cv2
import numpy as np

from vcd.methods.sound.alignment import Line, Tracks
from vcd.methods.sound.spectrogram import STEP
from vcd.spans import Span, duration, united

AUDIBLE = 10 ** (-72 / 10)  # the power of a frame, where a sine at full scale has about 1
_FAINT = 10 ** (-22 / 10)  # of the loud frames: a pause, in which noise may differ
_CUT_OFF = 10 ** (-18 / 10)  # of the usual gain: a band that a filter has taken out
_UNEXPLAINED = 0.3  # the share of a frame's sound that makes it differ
_WITHIN, _SHORTEST = 1.0, 0.35  # within so many seconds, so many must differ
_SMOOTHING = 25  # bands


def loudness(bands: np.ndarray) -> float:
    """The power that it reaches for as long as a word. A click is too short to count."""
    return float(np.sort(bands.sum(axis=1))[-1 - min(round(_SHORTEST / STEP), len(bands) // 2)])


def frames_in(span: Span) -> np.ndarray:
    return np.arange(span[0], span[0] + max(duration(span), STEP), STEP)


def differences(tracks: Tracks, line: Line, span: Span) -> list[Span]:
    """On the query's clock. Loudness, filters, codecs and faint noise make none."""
    times = frames_in(span)
    own, other = tracks.query.bands(times), tracks.video.bands(line.video_time(times), line.octaves)
    unexplained, is_loud = _unexplained(own, other)
    differs = is_loud & (unexplained > _UNEXPLAINED)
    width = min(round(_WITHIN / STEP), len(times))
    lasts = np.convolve(differs, np.ones(width), "same") * STEP >= min(_SHORTEST, width * STEP / 2)
    return united(((time, time + STEP) for time in times[differs & lasts].tolist()), _WITHIN)


def _unexplained(own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each frame: the share of one side that the other does not explain, and if it is loud."""
    means = [_smoothed(each.mean(axis=0)) + 1e-14 for each in (own, other)]
    gains = means[1] / means[0]
    usual = np.quantile(gains, 0.5, weights=np.sqrt(means[0] * means[1]), method="inverted_cdf")
    is_shared = (gains > usual * _CUT_OFF) & (gains < usual / _CUT_OFF)
    # Half whitened, so that a bass line does not outweigh a voice.
    weights = is_shared / np.sqrt(means[0] + 1e-4 * means[0].max())
    sides = own * weights, other * weights / gains
    powers = [side.sum(axis=1) + 1e-20 for side in sides]
    cosines = np.sqrt(sides[0] * sides[1]).sum(axis=1) / np.sqrt(powers[0] * powers[1])
    is_loud = np.any([each > _FAINT * np.quantile(each, 0.9) + 1e-19 for each in powers], axis=0)
    return 1 - cosines**2, is_loud


def _smoothed(spectrum: np.ndarray) -> np.ndarray:
    return cv2.blur(spectrum[None].astype(float), (_SMOOTHING, 1))[0].clip(0)
