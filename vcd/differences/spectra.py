"""Whether a few seconds of sound, already aligned, are heard in a few seconds of other sound.

Both are cut into cells of a tenth of a second by a narrow band. In each band, every channel of
one side is predicted from all channels of the other, which undoes gain, equalisers and downmixes.
A cell is unheard if it is far from coherent with its prediction.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

RATE = 32000
_FRAME, _HOP, _FRAMES_IN_CELL = 1024, 512, 6
CELL = _HOP * _FRAMES_IN_CELL  # samples
MARGIN = (_FRAME - _HOP) // 2  # samples needed before the first cell and after the last
_BINS_IN_BAND, _BANDS = 4, 32  # of 125 Hz, up to 4 kHz: above that, codecs keep only the energy
_BINS_IN_WIDE_BAND = 16  # 500 Hz
_LINE_UP_BANDS = (slice(2, 4), slice(7, 9))  # 400 to 440 Hz, and 1 kHz

SILENCE = 10 ** (-75 / 10)  # the power of a band, where full scale is 1
_BELOW_PEAK = 10 ** (-50 / 10)  # of the loudest cell within these seconds
_BELOW_OTHER_BANDS = 10 ** (-35 / 10)
_BELOW_OTHER_CHANNELS = 10 ** (-10 / 10)  # a codec's noise spreads to the quieter channels
_MOST_GAIN = 10 ** (15 / 10)  # by which one cell may be louder than predicted
_UNHEARD_SHARE, _UNHEARD_BANDS = 0.5, 3
_PURITY = 0.995
_TINY = 1e-20

# Scaled so that the bins of a cell add up to its mean square.
_WINDOW = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
_WINDOW /= np.sqrt(_FRAMES_IN_CELL * _FRAME / 2 * np.square(_WINDOW).sum())


class Spectra:
    def __init__(self, samples: np.ndarray) -> None:
        """`samples` are channels by a whole number of cells, with a margin at each end."""
        frames = sliding_window_view(samples, _FRAME, axis=1)[:, ::_HOP]
        self._bins = fft.rfft(frames * _WINDOW)
        low = self._bins[..., : _BANDS * _BINS_IN_BAND]
        low = low.reshape(len(samples), -1, _FRAMES_IN_CELL, _BANDS, _BINS_IN_BAND)
        #: By time, band, channel, and the values within one cell.
        self.cells = low.transpose(1, 3, 0, 2, 4).reshape(low.shape[1], _BANDS, len(samples), -1)
        self.covariance = _products(self.cells, self.cells)
        self.power = power = np.einsum("tbcc->tbc", self.covariance).real
        self.audible = (
            (power > max(SILENCE, _BELOW_PEAK * power.max()))
            & (power > _BELOW_OTHER_BANDS * power.max(axis=(1, 2), keepdims=True))
            & (power > _BELOW_OTHER_CHANNELS * power.max(axis=2, keepdims=True))
        )
        self.sounding = self.audible.any(axis=(1, 2))

    def line_up_tone(self) -> np.ndarray:
        """For each time, whether there is nothing but a tone of the usual pitch."""
        tone = sum(self.power[:, bands].sum(axis=(1, 2)) for bands in _LINE_UP_BANDS)
        return tone > _PURITY * self.power.sum(axis=(1, 2))

    def wide_bands(self, times: np.ndarray) -> np.ndarray:
        """The energy in each 500 Hz of the whole spectrum."""
        bins = self._bins[:, ::_FRAMES_IN_CELL, :-1][:, times]  # a sample of the frames will do
        energy = _FRAMES_IN_CELL * np.square(np.abs(bins)).sum(axis=(0, 1))
        return energy.reshape(-1, _BINS_IN_WIDE_BAND).sum(axis=1)

    def components(self, times: np.ndarray) -> np.ndarray:
        """The energy of each independent mixture of the channels, largest first."""
        return np.linalg.eigvalsh(self.covariance[times].real.sum(axis=(0, 1), dtype=float))[::-1]


class Hearing(NamedTuple):
    unheard: np.ndarray  # for each time
    noise: float  # the share of an audible cell that is left over, on average


def hear(ours: Spectra, theirs: Spectra) -> tuple[Hearing, Hearing]:
    """How well ours is heard in theirs, and theirs in ours."""
    cross = _products(ours.cells, theirs.cells)
    return _hear(ours, theirs, cross), _hear(theirs, ours, cross.conj().swapaxes(2, 3))


def _hear(ours: Spectra, theirs: Spectra, cross: np.ndarray) -> Hearing:
    left_over = _left_over(ours, theirs, cross)
    unheard = ours.audible & (left_over > _UNHEARD_SHARE)
    in_several_bands = unheard.any(axis=2).sum(axis=1) >= _UNHEARD_BANDS
    mostly = ((ours.power * unheard).sum(axis=1) > ours.power.sum(axis=1) / 2).any(axis=1)
    noise = left_over[ours.audible].sum() / max(ours.audible.sum(), 1)
    return Hearing(in_several_bands | mostly, float(noise))


def _left_over(ours: Spectra, theirs: Spectra, cross: np.ndarray) -> np.ndarray:
    """The share of each cell of ours that its prediction does not explain."""
    own, other = (side.power.sum(axis=2, dtype=float) for side in (ours, theirs))
    # Loud and quiet cells count alike in the fit, and those where ours is muted do not count.
    weights = own / np.square(own + other + SILENCE)
    covariance = np.einsum("tb,tbij->bij", weights, theirs.covariance)
    ridge = 1e-6 * np.einsum("bii->b", covariance).real + _TINY
    inverse = np.linalg.inv(covariance + ridge[:, None, None] * np.eye(covariance.shape[1]))
    mix = np.einsum("tb,tbij->bij", weights, cross) @ inverse
    predicted = np.einsum("tbij,bij->tbi", mix @ theirs.covariance, mix.conj()).real
    shared = np.abs(np.einsum("tbij,bij->tbi", cross, mix.conj()))
    # Each cell has a gain and a phase of its own, for compressors and for a lag that drifts.
    gain = np.minimum(shared / (np.abs(predicted) + _TINY), _MOST_GAIN**0.5)
    return np.clip(1 - gain * (2 * shared - gain * predicted) / (ours.power + _TINY), 0, 1)


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first @ second.conj().swapaxes(2, 3)


def best_lag(ours: np.ndarray, theirs: np.ndarray) -> int:
    """Where in theirs, which is longer, ours begins: the peak of the whitened cross-correlation."""
    size = fft.next_fast_len(theirs.shape[1], real=True)
    first, second = (fft.rfft(_main_component(samples), size) for samples in (ours, theirs))
    cross = (first.conj() * second)[: size * _BANDS * _BINS_IN_BAND // _FRAME]
    magnitude = np.abs(cross)
    correlation = fft.irfft(cross / (magnitude + 0.01 * magnitude.mean() + _TINY), size)
    return int(np.abs(correlation[: theirs.shape[1] - ours.shape[1] + 1]).argmax())


def _main_component(samples: np.ndarray) -> np.ndarray:
    """A plain sum would cancel channels that are out of phase."""
    some = samples[:, ::16]
    return np.linalg.eigh(some @ some.T)[1][:, -1] @ samples
