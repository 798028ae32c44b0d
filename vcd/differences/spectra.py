"""Whether a few seconds of sound, already aligned, are heard in a few seconds of other sound.

Both are cut into cells of a tenth of a second by a narrow band. In each band, every channel of
one side is predicted from all channels of the other, which undoes gain, equalisers and downmixes.
A moment is unheard if most of it is left over, or if several bands are both incoherent with their
prediction and at another level: a poor codec spoils the waveform, but keeps the level.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import convolve1d

RATE = 32000
_FRAME, _HOP, _FRAMES_IN_CELL = 1024, 512, 6
CELL = _HOP * _FRAMES_IN_CELL  # samples
MARGIN = (_FRAME - _HOP) // 2  # samples needed before the first cell and after the last
_BINS_IN_BAND, _BANDS = 4, 32  # of 125 Hz, up to 4 kHz: above that, codecs keep only the energy
_BINS_IN_WIDE_BAND = 16  # 500 Hz
_LINE_UP_BANDS = (slice(2, 4), slice(7, 9))  # 400 to 440 Hz, and 1 kHz

SILENCE = 10 ** (-85 / 10)  # the power of a band, where full scale is 1
_BELOW_PEAK = 10 ** (-60 / 10)  # of the loudest cell within these seconds
_BELOW_OTHER_BANDS = 10 ** (-50 / 10)
_BELOW_OTHER_CHANNELS = 10 ** (-10 / 10)  # a codec's noise spreads to the quieter channels
_PROMINENT = 10 ** (-30 / 10)  # of the loudest band; fainter ones say little about noise
_MOST_GAIN = 10 ** (15 / 10)  # by which one cell may be louder than predicted
_INCOHERENT, _MOSTLY = 0.5, 0.7  # shares left over: of a cell, and of a channel's whole spectrum
_OTHER_LEVEL, _UNHEARD_BANDS = 4.5, 3  # decibels, and in how many bands at once
_NEIGHBOURS = (0.5, 1.0, 0.5)  # a codec spreads energy to the bands beside a loud one
_PRIOR_CELLS = 0.5
_LOUD_MOMENTS = 0.85  # a quantile
_PURITY = 0.995
_APART = 10 ** (-30 / 10)  # of the whole; two channels that differ by less are the same
_OPPOSITE = -0.5  # a correlation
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
            & _among_loudest(power, _BELOW_OTHER_CHANNELS)
        )
        self.sounding = self.audible.any(axis=(1, 2))

    def line_up_tone(self) -> np.ndarray:
        """For each time, whether there is nothing but a tone of the usual pitch."""
        tone = sum(self.power[:, bands].sum(axis=(1, 2)) for bands in _LINE_UP_BANDS)
        return tone > _PURITY * self.power.sum(axis=(1, 2))

    def wide_bands(self, times: np.ndarray) -> np.ndarray:
        """The energy in each 500 Hz of the whole spectrum, going by loud moments but no click."""
        bins = self._bins[:, ::_FRAMES_IN_CELL, :-1][:, times]  # a sample of the frames will do
        power = _FRAMES_IN_CELL * np.square(np.abs(bins)).sum(axis=0)
        bands = power.reshape(len(power), -1, _BINS_IN_WIDE_BAND).sum(axis=2)
        return np.quantile(bands, _LOUD_MOMENTS, axis=0, method="lower") * len(bands) * CELL / RATE

    def components(self, times: np.ndarray) -> np.ndarray:
        """The energy of each independent mixture of the channels, largest first."""
        return np.linalg.eigvalsh(self.covariance[times].real.sum(axis=(0, 1), dtype=float))[::-1]


class Hearing(NamedTuple):
    unheard: np.ndarray  # for each time
    noise: float  # the share of a prominent cell that is left over, on average
    is_swapped: bool  # whether two channels have changed places


def hear(ours: Spectra, theirs: Spectra) -> tuple[Hearing, Hearing]:
    """How well ours is heard in theirs, and theirs in ours."""
    cross = _products(ours.cells, theirs.cells)
    return _hear(ours, theirs, cross), _hear(theirs, ours, cross.conj().swapaxes(2, 3))


def _hear(ours: Spectra, theirs: Spectra, cross: np.ndarray) -> Hearing:
    left_over = _left_over(ours, theirs, cross)
    lost = ours.power * left_over
    totals = ours.power.sum(axis=1)
    mostly = (lost.sum(axis=1) > _MOSTLY * totals) & _among_loudest(totals, _BELOW_OTHER_CHANNELS)
    coherent = (ours.audible * (1 - left_over) ** 4).max(axis=2)
    bands = (ours.audible & (left_over > _INCOHERENT)).any(axis=2)
    bands &= np.abs(_change_of_level(ours, theirs, coherent)) > _OTHER_LEVEL
    unheard = ours.sounding & (mostly.any(axis=1) | (bands.sum(axis=1) >= _UNHEARD_BANDS))
    prominent = ours.power > _PROMINENT * ours.power.max(axis=(1, 2), keepdims=True)
    compared = left_over[ours.audible & prominent & theirs.sounding[:, None, None]]
    noise = float(compared.mean()) if compared.size else 1.0
    return Hearing(unheard, noise, _is_swapped(ours, theirs, cross, ours.sounding & ~unheard))


def _is_swapped(ours: Spectra, theirs: Spectra, cross: np.ndarray, times: np.ndarray) -> bool:
    """A swap turns two channels' difference against their sum, which no gain or filter does."""
    if cross.shape[2] != cross.shape[3]:
        return False
    products = np.array([cross[times], ours.covariance[times], theirs.covariance[times]])
    for a, b in combinations(range(cross.shape[2]), 2):
        straight = products[..., a, a] + products[..., b, b]
        crossed = products[..., a, b] + products[..., b, a]
        sums, (shared, own, other) = (straight + crossed)[0], straight - crossed
        agreement = (shared * sums.conj()).real / (np.abs(sums) + _TINY)
        is_apart = own.real.sum() > 2 * _APART * ours.power[times].sum()
        if is_apart and agreement.sum() < _OPPOSITE * np.sqrt(np.abs(own * other)).sum():
            return True
    return False


def _among_loudest(power: np.ndarray, share: float) -> np.ndarray:
    return power > share * power.max(axis=-1, keepdims=True)


def _change_of_level(ours: Spectra, theirs: Spectra, coherent: np.ndarray) -> np.ndarray:
    """Decibels between the two around each cell, beyond what is usual for its time and band."""
    own, other = (
        convolve1d(side.power.sum(axis=2), _NEIGHBOURS, axis=1) + SILENCE / 10
        for side in (ours, theirs)
    )
    change = 10 * np.log10(own / other)
    for axis in None, 0, 1:
        usual = (coherent * change).sum(axis, keepdims=True)
        change -= usual / (coherent.sum(axis, keepdims=True) + _PRIOR_CELLS)
    return change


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
