"""`vcd clip`: a repeat, saved as a video of its own."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from vcd.errors import UsageError, VcdError, one_line
from vcd.media.encoding import write_video
from vcd.media.errors import VideoError
from vcd.media.identity import full_id
from vcd.media.video import Video
from vcd.review.excerpts import Excerpt, Unplayable, samples_of
from vcd.spans import Span
from vcd.storage.locations import local_path
from vcd.storage.output import read_rows
from vcd.storage.schemas import Row

_WHOLE = 0.5  # seconds that a whole occurrence may lack
_HIGHEST_RATE = 60  # frames a second
_ROUNDING = 5e-4  # seconds; Matroska's times are off by up to this
_CRF = 18


def clip(out: str | os.PathLike[str], repeat: int, to: str | os.PathLike[str]) -> Path:
    """Save the best whole occurrence of a repeat that `dedup` listed in `out`, as a new MP4."""
    path = _new_path(os.fspath(to))
    occurrences, troubles = _whole_occurrences(os.fspath(out), repeat), []
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # On the same disk, so that the finished clip appears in one step.
        with TemporaryDirectory(prefix=".vcd-", dir=path.parent) as folder:
            for row in occurrences:
                try:
                    written = _write(row, Path(folder, "clip.mp4"))
                except (VcdError, OSError, av.FFmpegError) as error:
                    if str(getattr(error, "filename", "")).startswith(folder):
                        raise  # another occurrence would not help
                    troubles.append(f"{row['video']}: {one_line(error)}")
                else:
                    path.touch(exist_ok=False)  # in case the name has been taken meanwhile
                    return written.replace(path)
    except (OSError, av.FFmpegError) as error:
        raise VcdError(f"cannot write {path}: {one_line(error)}") from None
    raise VcdError(
        f"no whole occurrence of repeat {repeat} can be read ({troubles[0]}): run vcd dedup again"
    )


def _new_path(to: str) -> Path:
    local = local_path(to)
    if local is None or Path(local).suffix.lower() != ".mp4":
        raise UsageError(f"a clip is saved as a .mp4 file on this machine, which {to} is not")
    if os.path.lexists(local):
        raise UsageError(f"{to} exists already: name a new file")
    return Path(local)


def _whole_occurrences(out: str, repeat: int) -> list[Row]:
    """Best first: undamaged, with sound, largest, and nearest to the repeat's length."""
    rows = read_rows(out, "repeats", needed=False)
    if not rows:
        raise UsageError(
            f"{out} lists no repeats; vcd dedup lists those that it finds in its --out"
        )
    own = [row for row in rows if row["repeat"] == repeat]
    if not own:
        last = max(row["repeat"] for row in rows)
        raise UsageError(f"{out} has no repeat {repeat}; the numbers run from 1 to {last}")
    columns = ["path", "status", "sound_tracks", "width", "height"]
    files = {file["path"]: file for file in read_rows(out, "files", columns)}

    def error(row: Row) -> float:
        return abs(row["video_end"] - row["video_start"] - row["seconds"])

    def rank(row: Row) -> tuple:
        file = files.get(row["video"], {})
        pixels = (file.get("width") or 0) * (file.get("height") or 0)
        return file.get("status") != "ok", not file.get("sound_tracks"), -pixels, error(row)

    return sorted((row for row in own if error(row) <= _WHOLE), key=rank)


def _write(row: Row, path: Path) -> Path:
    if not full_id(row["video"]).startswith(row["video_id"]):
        raise VideoError("it has changed")
    with Video(row["video"], programme=row["video_programme"]) as video:
        rate = Fraction(min(video.probe.frame_rate, _HIGHEST_RATE)).limit_denominator(1001)
        start, end = (_nearest_frame(video, row[name]) for name in ("video_start", "video_end"))
        frames = _frames(video, (start, end), float(rate))
        return write_video(path, frames, rate, _sound(video, (start, end)), _CRF)


def _nearest_frame(video: Video, time: float) -> float:
    half = 0.5 / video.probe.frame_rate
    shown = next(video.pictures(time + half, time + 2 * half), None)
    return shown.time if shown and shown.time >= time - half else time


def _frames(video: Video, span: Span, rate: float) -> Iterator[np.ndarray]:
    """In RGB, at an even size."""
    width, height = video.probe.width, video.probe.height
    start, end, count = span[0] - _ROUNDING, span[1] - _ROUNDING, 0
    for frame in video.frames(start, end, pixels=width * height, rate=rate, colour=True):
        count += 1
        yield np.ascontiguousarray(frame.image[: height & ~1, : width & ~1, ::-1])
    if count < max(1, (end - start - _WHOLE) * rate):
        raise VideoError("it is damaged there")


def _sound(video: Video, span: Span) -> np.ndarray | None:
    """Of the first track that is not silent."""
    for track in video.sound_tracks:
        with suppress(Unplayable):
            return samples_of(video, Excerpt(track, span, np.empty(0)))
    return None
