"""Spectral peaks: the onsets that stand out furthest, in time and in pitch."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from vcd.media.sound import Block
from vcd.methods.compiled import compiled, leaf
from vcd.methods.sound.spectrogram import BIN_HERTZ, FRAME, HOP, RATE, SILENCE, STEP, power

TICKS = 250  # a second
OCTAVE = 120  # steps of pitch
LOWEST, HIGHEST = 55.0, 3600.0  # hertz
PEAK = np.dtype([("tick", "<i4"), ("pitch", "<i2"), ("rank", "<f4")])

_BATCH, _CONTEXT = 1024, 16  # frames that are analysed at once, and that they need on each side
_QUOTA_FRAMES = 128  # that share one quota of peaks
_MEMORY, _LAG = 0.72, 2  # of a bin's earlier level: its decay in a frame, and its delay in frames
_RISE, _KEPT_LEVEL = 1.3, 0.7  # over that level: how far a peak must be, and what is subtracted
_WIDEST = 0.4  # seconds of a neighbourhood, which spans two octaves for each second
_LOUDNESS = 0.25  # the weight of a decibel, beside that of the neighbourhood


def find_peaks(blocks: Iterable[Block], most: float) -> np.ndarray:
    """In time order, and at most so many a second. Those up to a `rank` of n come n a second."""
    found = [np.empty(0, PEAK)]
    for start, samples in _batches(blocks):
        onsets = _onsets(power(samples))
        merits = _merits(onsets)
        is_own = (onsets[:, 0] >= _CONTEXT) & (onsets[:, 0] < _CONTEXT + _BATCH)
        onsets, merits = onsets[is_own], merits[is_own]
        quotas = (onsets[:, 0] - _CONTEXT) // _QUOTA_FRAMES
        order = np.argsort(1000.0 * quotas - merits)
        places = np.arange(len(order)) - np.searchsorted(quotas[order], quotas[order])
        ranks = np.empty(len(order), np.float32)
        ranks[order] = places / (_QUOTA_FRAMES * STEP)
        onsets, ranks = onsets[ranks < most], ranks[ranks < most]
        peaks = np.empty(len(onsets), PEAK)
        times = start + FRAME / 2 / RATE + STEP * onsets[:, 0].astype(float)
        peaks["tick"], peaks["pitch"] = np.rint(TICKS * times), np.rint(onsets[:, 1])
        peaks["rank"] = ranks
        found.append(peaks[np.argsort(peaks["tick"], kind="stable")])
    return np.concatenate(found)


def _batches(blocks: Iterable[Block]) -> Iterator[tuple[float, np.ndarray]]:
    """Overlapping runs of samples, each with its time. There is silence around the track."""
    blocks, margin = iter(blocks), np.zeros(_CONTEXT * HOP + FRAME, np.float32)
    if not (first := next(blocks, None)):
        return
    start, kept, count = first.time - len(margin) / RATE, [margin], len(margin)
    needed = (_BATCH + 2 * _CONTEXT) * HOP + FRAME
    for block in chain([first], blocks):
        kept.append(block.mono())
        count += len(kept[-1])
        while count >= needed:
            samples = np.concatenate(kept)
            yield start, samples[:needed]
            start, kept = start + _BATCH * STEP, [samples[_BATCH * HOP :]]
            count -= _BATCH * HOP
    yield start, np.concatenate([*kept, margin[:FRAME]])


@compiled
def _onsets(spectra: np.ndarray) -> np.ndarray:
    """The frame, pitch and decibels of each local maximum of the rise in power.

    A steady tone or hum does not rise, and a held note rises once, where it begins.
    """
    low, high = int(LOWEST / BIN_HERTZ) + 1, int(HIGHEST / BIN_HERTZ)
    rises, past = np.zeros((3, high + 1), np.float32), spectra[0].copy()
    found, count = np.empty((len(spectra) * (high - low) // 4, 3), np.float32), 0
    are_peaks = np.zeros(high, np.bool_)
    for frame in range(_LAG, len(spectra) - 1):
        before, now, after = rises[(frame - 1) % 3], rises[frame % 3], rises[(frame + 1) % 3]
        _rise(spectra[frame + 1], spectra[frame + 1 - _LAG], past, after)
        level = spectra[frame]
        _mark_maxima(before, now, after, level, are_peaks)
        for n in range(low, high):
            if are_peaks[n] and count < len(found):
                tiny = 1e-6 * level[n]
                left = math.log((level[n - 1] + tiny) / level[n])
                right = math.log((level[n + 1] + tiny) / level[n])
                octaves = math.log2((n + _vertex(left, 0.0, right)) * BIN_HERTZ / LOWEST)
                found[count, 0] = frame + _vertex(before[n], now[n], after[n])
                found[count, 1] = OCTAVE * octaves
                found[count, 2] = 3 * (math.log2(now[n]) + octaves)  # as most sound falls off
                count += 1
    return found[:count]


@leaf
def _rise(level: np.ndarray, earlier: np.ndarray, past: np.ndarray, rises: np.ndarray) -> None:
    for n in range(len(rises)):
        past[n] = np.float32(_MEMORY) * past[n] + np.float32(1 - _MEMORY) * earlier[n]
        has_risen = level[n] > np.float32(_RISE) * past[n] + np.float32(SILENCE)
        rises[n] = level[n] - np.float32(_KEPT_LEVEL) * past[n] if has_risen else np.float32(0)


@leaf
def _mark_maxima(
    before: np.ndarray, now: np.ndarray, after: np.ndarray, level: np.ndarray, marks: np.ndarray
) -> None:
    for n in range(len(marks) - 1):
        earlier = max(before[n], before[n + 1], before[n + 2])
        later = max(after[n], after[n + 1], after[n + 2])
        is_ridge = (level[n + 1] > level[n]) & (level[n + 1] >= level[n + 2])
        marks[n + 1] = is_ridge & (now[n + 1] > earlier) & (now[n + 1] >= later)


@leaf
def _vertex(left: float, middle: float, right: float) -> float:
    """Where the parabola through three values peaks, from the middle one."""
    return min(max(0.5 * (left - right) / min(left - 2 * middle + right, -1e-12), -0.5), 0.5)


@compiled
def _merits(onsets: np.ndarray) -> np.ndarray:
    """By loudness, and by the size of the neighbourhood in which each is the loudest."""
    merits = np.empty(len(onsets), np.float32)
    for own in range(len(onsets)):
        frame, pitch, decibels = onsets[own, 0], onsets[own, 1], onsets[own, 2]
        reach = _WIDEST / STEP
        for direction in (-1, 1):
            other = own + direction
            while 0 <= other < len(onsets) and abs(onsets[other, 0] - frame) < reach + 1:
                apart = abs(onsets[other, 1] - pitch) * (1 / (2 * OCTAVE * STEP))
                apart = max(apart, abs(onsets[other, 0] - frame))
                reach = min(reach, apart) if onsets[other, 2] > decibels else reach
                other += direction
        merits[own] = 20 * math.log10(reach + 1e-3) + _LOUDNESS * decibels
    return merits
