"""Times, names and edits as people read them, on the terminal and on the review page."""

from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import Any

from vcd.match import UNPROVEN_SCORE, Box, box_of

# Smaller changes than these are within the error of measuring them.
_NEARLY_WHOLE, _LEAST_DEGREES, _LEAST_SPEED_CHANGE = 0.88, 1.5, 0.03
_LEAST_SEMITONES = 0.25


def clock(seconds: float) -> str:
    """h:mm:ss, with hours going past 24."""
    minutes, whole = divmod(max(0, round(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{whole:02}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Each path without the folder that all of them lie in."""
    parts = {path: path.split("/") for path in paths}
    levels = zip(*(own[:-1] for own in parts.values()), strict=False)
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))
    return {path: "/".join(own[shared:]) for path, own in parts.items()}


def place_in_words(box: Box) -> str:
    """Where in the picture a rectangle lies."""
    if box.area > 0.4:
        return "across the picture"
    row = ("top", "", "bottom")[min(int(1.5 * (box.top + box.bottom)), 2)]
    column = ("left", "", "right")[min(int(1.5 * (box.left + box.right)), 2)]
    return f"at the {row} {column}".replace("  ", " ").strip() if row or column else "in the middle"


def edit_in_words(
    speed: float,
    mirrored: bool | None,
    rotation: float | None,
    query_box: Box | None,
    video_box: Box | None,
    still: bool,
    backwards: bool = False,
) -> str:
    """What turns the query into the video. Percentages are of the picture's area."""
    words = ["still picture"] if still else []
    turn = ((rotation or 0) + 180) % 360 - 180
    if mirrored and abs(turn) > 180 - _LEAST_DEGREES:
        words.append("flipped top to bottom")
    else:
        words += ["mirrored"] if mirrored else []
        if abs(turn) >= _LEAST_DEGREES:
            words.append(f"turned {abs(turn):.0f}° {'right' if turn > 0 else 'left'}")
    for box, phrase in ((query_box, "cropped to {:.0%}"), (video_box, "inset at {:.0%}")):
        if box and box.area < _NEARLY_WHOLE:
            words.append(phrase.format(box.area))
    if backwards:
        words.append("played backwards")
    if abs(speed - 1) >= _LEAST_SPEED_CHANGE and not still:
        words.append(f"{round(speed, 2):g} times speed")
    return ", ".join(words) or ("same speed" if query_box is None else "same framing and speed")


def with_sound_in_words(
    edit: str, evidence: str | None, sound: str | None, pitch: float | None
) -> str:
    if pitch and abs(pitch) >= _LEAST_SEMITONES:
        edit += f", {abs(pitch):g} semitones {'higher' if pitch > 0 else 'lower'}"
    if evidence == "sound":
        return f"sound only: {edit}" + ", altered in places" * (sound == "different")
    return edit + {"different": ", different sound", "silent": ", silent"}.get(sound or "", "")


def edit_of(row: Mapping[str, Any]) -> str:
    boxes = box_of(row, "query"), box_of(row, "video")
    # Up to 0.3.0, copies that motion had proved could be marked too.
    still = row["still"] and row["score"] <= UNPROVEN_SCORE
    seen = edit_in_words(
        row["speed"], row["mirrored"], row["rotation"], *boxes, still, bool(row["backwards"])
    )
    return with_sound_in_words(seen, row.get("evidence"), row.get("sound"), row.get("pitch"))
