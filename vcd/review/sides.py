"""The two files of a match, and where in each a share of the match lies."""

from collections.abc import Mapping, Sequence
from typing import Any

from vcd.media.errors import VideoError
from vcd.media.identity import content_id, sampled_id
from vcd.media.sound_survey import survey_sound
from vcd.media.video import Video


def is_sound_only(row: Mapping[str, Any]) -> bool:
    return row.get("evidence") == "sound"


def open_side(row: Mapping[str, Any], side: str) -> Video:
    path, programme = row[side], row.get(f"{side}_programme")
    if content_id(path, row.get(f"{side}_bytes")) != sampled_id(row[f"{side}_id"]):
        raise VideoError(f"the {side} has changed since the scan")
    if is_sound_only(row):
        return Video(path, survey_sound(path, programme=programme))
    return Video(path, programme=programme)


def times_at(
    video: Video, row: Mapping[str, Any], side: str, shares: Sequence[float]
) -> list[float]:
    start, end = row[f"{side}_start"], row[f"{side}_end"]
    # Format 1 began the clock of a broadcast with the earliest of all its programmes.
    may_be_early = not is_sound_only(row) and video.streams.programme
    early = row[f"{side}_seconds"] - video.probe.seconds if may_be_early else 0.0
    return [start - early + share * (end - start) for share in shares]
