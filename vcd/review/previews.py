"""One match's folder of pictures and sound. Trouble with either leaves the other."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import av

from vcd.errors import VcdError, one_line
from vcd.match import SIDES
from vcd.review.pictures import FILES, draw_match
from vcd.review.sides import is_sound_only, open_side
from vcd.review.sounds import SPECTROGRAMS, Notes, kept_notes, write_sounds

_TROUBLES = VcdError, OSError, av.FFmpegError


class Previews(NamedTuple):
    trouble: str  # why there are no frames or spectrograms, or "" if there are
    sounds: Notes


def write_previews(row: Mapping[str, Any], folder: Path) -> Previews:
    """What an earlier report has left in the folder is kept."""
    picture = folder / (SPECTROGRAMS if is_sound_only(row) else FILES[-1])
    sounds, trouble = kept_notes(folder), "the sound cannot be read"
    if sounds and picture.exists():
        return Previews("", sounds)
    with ExitStack() as opened:
        try:
            videos = {side: opened.enter_context(open_side(row, side)) for side in SIDES}
            folder.mkdir(parents=True, exist_ok=True)
        except _TROUBLES as error:
            return Previews("" if picture.exists() else one_line(error), sounds or {})
        try:
            if not is_sound_only(row) and not picture.exists():
                draw_match(row, videos, folder)
        except _TROUBLES as error:
            trouble = one_line(error)
        try:
            sounds = write_sounds(row, videos, folder)
        except _TROUBLES as error:
            sounds = {side: {"trouble": one_line(error)} for side in SIDES}
    return Previews("" if picture.exists() else trouble, sounds)
