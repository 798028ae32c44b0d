"""Whether a run is a copy. Another performance sounds alike, but has another waveform."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from vcd.match import UNPROVEN_SCORE
from vcd.methods.sound.alignment import Line, Run, Tracks
from vcd.methods.sound.peaks import OCTAVE
from vcd.methods.sound.spectrogram import BANDS, BIN_HERTZ, FRAME, RATE, STEP
from vcd.spans import Span, duration

SHORTEST = 1.8  # seconds that are not blank
CLOSE = 0.6  # a likeness that needs no more proof
_CLOSE_IF_STRETCHED = 0.45  # where a change of tempo or of pitch alone has left no waveform
_LEAST_COHERENCE, _COHERENT_SECONDS = 0.05, 0.45  # and its product with the length
_PIECE, _PIECES = 5.0, 3  # seconds over which the waveforms keep one lag and drift
_MOST_LAG, _MOST_DRIFT = 400, 0.005  # samples; and as a share of the time
_PLAINLY_COHERENT = 0.3
_ONE_TONE = 0.97  # of the power, in the few loudest bands


class Copy(NamedTuple):
    run: Run
    coherence: float  # 0 if the sound was stretched

    @property
    def closeness(self) -> float:
        return self.run.likeness + self.coherence

    @property
    def score(self) -> float:
        certainty = min(self.run.likeness, 1) ** 0.5 * self.run.seconds / (self.run.seconds + 0.7)
        return UNPROVEN_SCORE + (1 - UNPROVEN_SCORE) * certainty


def proven(tracks: Tracks, run: Run) -> Copy | None:
    if run.seconds < SHORTEST or run.likeness <= 0 or _is_tone(tracks, run.span):
        return None
    if abs(np.log2(abs(run.line.speed)) - run.line.octaves) > 2 / OCTAVE:
        least = _CLOSE_IF_STRETCHED if run.seconds > 2 * SHORTEST else CLOSE
        return Copy(run, 0.0) if run.likeness >= least else None
    count = min(_PIECES, int(np.ceil(duration(run.span) / _PIECE)))
    half = min(_PIECE, duration(run.span) / count) / 2
    middles = run.span[0] + duration(run.span) * (np.arange(count) + 0.5) / count
    coherence = float(np.mean([_coherence(tracks, run.line, at, half) for at in middles]))
    is_coherent = coherence >= max(_LEAST_COHERENCE, _COHERENT_SECONDS / run.seconds)
    return Copy(run, coherence) if is_coherent or run.likeness >= CLOSE else None


def _is_tone(tracks: Tracks, span: Span) -> bool:
    """Line-up tone may be broken up, to tell the channels apart."""
    times = np.linspace(*span, min(round(duration(span) / STEP), 500))
    powers = np.sort(tracks.query.bands(times).sum(axis=0))
    return bool(powers[-len(BANDS) // 20 :].sum() > _ONE_TONE * powers.sum())


def _coherence(tracks: Tracks, line: Line, middle: float, half: float) -> float:
    """The peak of the whitened cross-correlation, from 0 to 1, at the best lag and drift."""
    offsets = np.arange(-round(half * RATE), round(half * RATE))
    own = tracks.query.read(*(round(middle * RATE) + offsets[[0, -1]] + (0, 1)))
    speed = 1.0 if abs(line.speed - 1) < _MOST_DRIFT / 2 else line.speed
    places = round(float(line.video_time(middle)) * RATE) + offsets / speed
    first, beyond = int(places.min()) - 1, int(places.max()) + 2
    other = np.interp(places, np.arange(first, beyond), tracks.video.read(first, beyond))
    window = np.hanning(FRAME).astype(np.float32)
    ours, theirs = (
        fft.rfft(sliding_window_view(each, FRAME)[:: FRAME // 2] * window, 2 * FRAME)
        for each in (own, other.astype(np.float32))
    )
    cross, hertz = ours * theirs.conj(), np.arange(FRAME + 1) * BIN_HERTZ / 2
    is_used = (hertz > BANDS[0]) & (hertz < BANDS[-1])
    cross *= is_used / (abs(cross) + 1e-12)
    by_lag = np.roll(fft.irfft(cross), FRAME, axis=1) * FRAME / is_used.sum()
    lags = sliding_window_view(by_lag, 2 * _MOST_LAG, axis=1)
    frames, most = np.arange(len(cross)), _MOST_DRIFT * half * RATE
    from_middle = np.linspace(-1, 1, len(frames))

    def peak(drift: float) -> float:
        starts = FRAME - _MOST_LAG + np.rint(drift * from_middle).astype(int)
        return float(abs(lags[frames, starts].mean(axis=0)).max())

    steady = peak(0)
    return steady if steady > _PLAINLY_COHERENT else max(map(peak, range(-int(most), int(most))))
