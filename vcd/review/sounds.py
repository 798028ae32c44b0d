"""A match's sound as files: a preview of each side, and their spectrograms."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from vcd.errors import VcdError, one_line
from vcd.match import SIDES
from vcd.media.encoding import write_sound
from vcd.media.video import Video
from vcd.methods.sound.spectrogram import SILENCE
from vcd.review.excerpts import NO_SOUND, SILENT, Excerpt, excerpts_of, samples_of
from vcd.review.sides import is_sound_only

SPECTROGRAMS = "spectrograms.jpg"
_NOTES = "sounds.json"
_WIDTH, _HEIGHT, _GAP = 1152, 160, 4  # of each spectrogram, and between the two
_DECIBELS = 50  # that are drawn, below a side's loudest

#: For each side, the "span" in seconds that its preview plays, or the "trouble" that it has none.
Notes = dict[str, dict[str, Any]]


def kept_notes(folder: Path) -> Notes | None:
    """Those of an earlier report, if it left nothing to try again."""
    try:
        return dict(json.loads((folder / _NOTES).read_text()))
    except OSError, ValueError:
        return None


def write_sounds(row: Mapping[str, Any], videos: Mapping[str, Video], folder: Path) -> Notes:
    """Write query.m4a and video.m4a and, for a match of sound alone, `SPECTROGRAMS`."""
    excerpts = excerpts_of(row, videos)
    notes = {side: _preview(videos[side], excerpts[side], folder / f"{side}.m4a") for side in SIDES}
    bands = [each.bands for each in map(excerpts.get, SIDES) if isinstance(each, Excerpt)]
    if is_sound_only(row) and len(bands) == len(SIDES):
        gap = np.full((_GAP, _WIDTH, 3), 90, np.uint8)
        stacked = np.vstack([_spectrogram(bands[0]), gap, _spectrogram(bands[1])])
        _, jpeg = cv2.imencode(".jpg", stacked, [cv2.IMWRITE_JPEG_QUALITY, 80])
        (folder / "unfinished.jpg").write_bytes(jpeg.tobytes())
        (folder / "unfinished.jpg").replace(folder / SPECTROGRAMS)
    if all(note.get("trouble") in (None, NO_SOUND, SILENT) for note in notes.values()):
        (folder / _NOTES).write_text(json.dumps(notes))
    return notes


def _preview(video: Video, excerpt: Excerpt | str, path: Path) -> dict[str, Any]:
    if isinstance(excerpt, str):
        return {"trouble": excerpt}
    try:
        write_sound(path, samples_of(video, excerpt))
    except (VcdError, OSError, av.FFmpegError) as error:
        return {"trouble": one_line(error)}
    return {"span": [round(time, 2) for time in excerpt.span]}


def _spectrogram(bands: np.ndarray) -> np.ndarray:
    """Time runs to the right and pitch upwards. A change of volume does not show."""
    decibels = 10 * np.log10(bands.T[::-1] + SILENCE)
    floor = max(decibels.max() - _DECIBELS, 10 * np.log10(SILENCE))
    levels = cv2.resize(np.clip((decibels - floor) / _DECIBELS, 0, 1), (_WIDTH, _HEIGHT))
    return cv2.applyColorMap((255 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)
