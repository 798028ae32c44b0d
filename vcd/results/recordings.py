"""The files of one channel: when each began, and what the recorder missed."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from vcd.media.timing import Dropout, Timing
from vcd.results.wall_clock import TimeSource, recording_start
from vcd.settings.clock import ClockSettings
from vcd.wording import clock, counted

#: Seconds by which consecutive files may seem to overlap or to be apart, as names have no seconds.
NAME_ERROR = 60.0
_LONGEST_OUTAGE = 3 * 3600.0  # seconds, where no later file tells an outage from a new clock
_LEAST_SHORTFALL = 3.0  # seconds


class RecordedFile(NamedTuple):
    path: str
    channel: str
    content_id: str
    seconds: float
    recorded_at: datetime | None  # as tagged
    timing: Timing | None


class Recording(NamedTuple):
    path: str
    recorded_at: datetime | None
    time_source: TimeSource | None
    dropouts: list[Dropout]
    note: str | None


def channel_expression(settings: ClockSettings) -> str | None:
    """A regular expression whose group is the channel. None if the setting is the name itself."""
    if "{channel}" not in settings.channel:
        return None
    sides = settings.channel.split("{channel}")
    plain = ("[^/]*".join(map(re.escape, side.split("*"))) for side in sides)
    return "/" + "([^/]+?)".join(plain) + "$"


def recordings(settings: ClockSettings, files: Sequence[RecordedFile]) -> Iterator[Recording]:
    dated: list[tuple[float, RecordedFile, Recording]] = []
    for file in files:
        timecode = file.timing.timecode if file.timing else None
        start = recording_start(file.path, file.recorded_at, settings, timecode, file.seconds)
        recording = Recording(file.path, start.at, start.source, [], start.note)
        if start.at:
            dated.append((start.at.timestamp(), file, recording))
        else:
            yield recording
    dated.sort(key=lambda each: (each[0], each[1].path))
    overlapped = _overlapped([each[:2] for each in dated])
    trusted = []
    for start_time, file, recording in dated:
        if recording.time_source == "tag" and (other := overlapped.get(file.path)):
            note = f"no start time: by its tag it would overlap {other.rpartition('/')[2]}"
            yield Recording(file.path, None, "distrusted tag", [], note)
        else:
            trusted.append((start_time, file, recording))
    starts = [each[0] for each in trusted] + [math.inf]
    usual = median_low([b - a for a, b in pairwise(starts[:-1]) if b > a] or [0.0])
    for start_time, file, recording in trusted:
        end = start_time + file.seconds
        following = starts[bisect_left(starts, end - _allowed_overlap(file))]
        is_on_time = abs(following - start_time - usual) <= NAME_ERROR
        yield _with_dropouts(recording, file, following - end, is_on_time)


def _allowed_overlap(file: RecordedFile) -> float:
    return min(2 * NAME_ERROR, file.seconds / 2)


def _overlapped(dated: list[tuple[float, RecordedFile]]) -> dict[str, str]:
    """For each file that overlaps one with another content, such a one."""
    found: dict[str, str] = {}
    longest: tuple[float, RecordedFile] | None = None  # the earlier file that ends last
    for start, file in dated:
        end = start + file.seconds
        if longest and longest[1].content_id != file.content_id:
            allowed = min(_allowed_overlap(file), _allowed_overlap(longest[1]))
            if min(end, longest[0]) - start > allowed:
                found.setdefault(longest[1].content_id, file.path)
                found.setdefault(file.content_id, longest[1].path)
        if not longest or end > longest[0]:
            longest = end, file
    return {file.path: found[file.content_id] for _, file in dated if file.content_id in found}


def _with_dropouts(
    recording: Recording, file: RecordedFile, spare: float, is_on_time: bool
) -> Recording:
    """`spare` is the time from its end, by its length, to the start of the next file, which
    `is_on_time` if it begins after the channel's usual interval.
    """
    dropouts, restarts = [], []
    for each in file.timing.dropouts if file.timing else ():
        most = _LONGEST_OUTAGE if math.isinf(spare) else spare + NAME_ERROR
        if not each.skipped or 0 < each.seconds <= most:
            dropouts.append(each)
            spare -= each.seconds * each.skipped
        else:
            restarts.append(each.at)
    notes = [recording.note]
    # Timestamps that start again do not say what was lost, but the next file may.
    if restarts and _LEAST_SHORTFALL < spare < math.inf:
        if len(restarts) == 1 and is_on_time:
            dropouts.append(Dropout(restarts[0], round(spare, 4), True))
        else:
            early = f"later times may be up to {spare:.0f} s early"
            notes.append(f"its clock starts again at {clock(restarts[0])}, so {early}")
    if dropouts:
        lost, gaps = sum(each.seconds for each in dropouts), counted(len(dropouts), "gap")
        notes.append(f"{lost:.1f} s were not recorded, in {gaps} from {clock(min(dropouts).at)}")
    return recording._replace(
        dropouts=sorted(dropouts), note="; ".join(filter(None, notes)) or None
    )
