"""The middle of a match in each side's sound, from the two tracks that are most alike."""

from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

import av
import numpy as np

from vcd.errors import VcdError, one_line
from vcd.match import SIDES
from vcd.media.encoding import SOUND_RATE
from vcd.media.sound import Sound
from vcd.media.video import Video
from vcd.methods.sound.comparison import AUDIBLE, loudness
from vcd.methods.sound.samples import SampleCache
from vcd.methods.sound.spectrogram import detail
from vcd.review.sides import times_at
from vcd.spans import Span

NO_SOUND, SILENT = "no sound", "silent here"
_SECONDS = 8  # of the video
_COLUMNS = 384  # spectra in an excerpt, whatever its speed
_OUT_OF_STEP = 24  # columns by which sound may be off the picture's line
_INAUDIBLE = 1e-4  # of full scale


class Excerpt(NamedTuple):
    track: int
    span: Span
    bands: np.ndarray  # columns by bands, in the video's direction and at the query's pitch


class Unplayable(VcdError):
    """Why a side has no excerpt to play."""


def excerpts_of(row: Mapping[str, Any], videos: Mapping[str, Video]) -> dict[str, Excerpt | str]:
    """For each side its excerpt, or why it has none."""
    choices: dict[str, list[Excerpt]] = {}
    chosen: dict[str, Excerpt | str] = {}
    for side in SIDES:
        try:
            choices[side] = _choices(videos[side], row, side)
        except Unplayable as error:
            chosen[side] = str(error)
    pairs = list(product(*choices.values()))
    best = max(pairs, key=lambda pair: _likeness(*pair)) if len(choices) == 2 else pairs[0]
    return chosen | dict(zip(choices, best, strict=True))


def samples_of(video: Video, excerpt: Excerpt) -> np.ndarray:
    """In mono at `SOUND_RATE`, with silence where the track has nothing."""
    start, end = excerpt.span
    samples = np.zeros(round((end - start) * SOUND_RATE), np.float32)
    for block in Sound(video, excerpt.track).blocks(SOUND_RATE, max(start, 0.0), end):
        rest = samples[max(0, round((block.time - start) * SOUND_RATE)) :]
        rest[: block.samples.shape[1]] = block.mono()[: len(rest)]
    if np.abs(samples).max(initial=0) < _INAUDIBLE:
        raise Unplayable(SILENT)
    return samples


def _choices(video: Video, row: Mapping[str, Any], side: str) -> list[Excerpt]:
    """The audible tracks or, failing those, the ones that can be read."""
    if not video.sound_tracks:
        raise Unplayable(NO_SOUND)
    share = _SECONDS / max(row["video_end"] - row["video_start"], _SECONDS)
    start, end = times_at(video, row, side, (0.5 - share / 2, 0.5 + share / 2))
    times = np.linspace(start, end, _COLUMNS)
    if side == "query" and row.get("backwards"):
        times = times[::-1]
    octaves = (row.get("pitch") or 0) / 12 if side == "video" else 0.0
    readable, trouble = [], "it is damaged, or in a codec that FFmpeg cannot decode"
    for track in video.sound_tracks:
        cache = SampleCache(video, track)
        try:
            bands = cache.bands(times, octaves)
        except (VcdError, OSError, av.FFmpegError) as error:
            trouble = one_line(error)
            continue
        if bands.any() or not cache.is_damaged((start, end)):
            readable.append(Excerpt(track, (start, end), bands))
    if not readable:
        raise Unplayable(trouble)
    return [excerpt for excerpt in readable if loudness(excerpt.bands) > AUDIBLE] or readable


def _likeness(ours: Excerpt, theirs: Excerpt) -> float:
    products = detail(ours.bands) @ detail(theirs.bands).T
    return max(float(products.trace(lag)) for lag in range(-_OUT_OF_STEP, _OUT_OF_STEP + 1))
