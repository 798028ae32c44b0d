"""When a recording began."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, time, timedelta
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from vcd.settings.clock import FIELDS, ClockSettings

TimeSource = Literal["name", "timecode", "tag", "distrusted tag"]
_HEADER_LAG = 300  # seconds between the recording and the writing of its header


class Start(NamedTuple):
    at: datetime | None
    source: TimeSource | None
    note: str | None = None  # why it is not from the name


def is_broadcast(airing: Mapping[str, Any]) -> bool:
    """A tag alone does not make a file a recording: a phone's video has one too."""
    return bool(airing["booked_at"]) or airing["time_source"] != "tag"


def recording_start(
    path: str,
    tagged: datetime | None,
    settings: ClockSettings,
    timecode: float | None = None,
    seconds: float = 0.0,
) -> Start:
    """From its name; or else from its timecode or its tags."""
    start = Start(tagged, "tag" if tagged else None)
    if tagged and timecode:
        start = _start_by_timecode(tagged, timecode, seconds, settings) or start
    try:
        return Start(start_in_name(path, settings), "name") if settings.name_pattern else start
    except ValueError as why:
        instead = "the start time is from its tags" if tagged else "no start time"
        return start._replace(note=f"{instead}: {why}")


def _start_by_timecode(
    tagged: datetime, timecode: float, seconds: float, settings: ClockSettings
) -> Start | None:
    """A timecode is the time of day only if it agrees with the date in the header, which a
    recorder writes when it opens the file or when it closes it.
    """
    zone = ZoneInfo(settings.time_zone or "UTC")
    for days, fold in (0, 0), (0, 1), (-1, 0), (1, 0):
        midnight = datetime.combine(tagged.astimezone(zone).date(), time(), zone)
        at = (midnight + timedelta(days, timecode)).replace(fold=fold).astimezone(UTC)
        if -_HEADER_LAG < (tagged - at).total_seconds() < seconds + _HEADER_LAG:
            return Start(at, "timecode")
    return None


def start_in_name(path: str, settings: ClockSettings) -> datetime:
    """The last time in the path that fits the pattern. Raises ValueError with the reason."""
    pieces = re.split("(%.)", settings.name_pattern)
    fields = [piece for piece in pieces[1::2] if piece != "%%"]
    form = "".join(
        f"({FIELDS[piece[1]]})" if piece in fields else re.escape(piece.replace("%%", "%"))
        for piece in pieces
    )
    # A time must not begin or end within a longer number.
    before = r"(?<!\d)" * bool(re.match(r"%[^z%]|\d", settings.name_pattern))
    after = r"(?!\d)" * bool(re.search(r"(%[^%]|\d)$", settings.name_pattern))
    fits = re.findall(before + form + after, path, re.ASCII)
    if not fits:
        raise ValueError("its name does not fit clock.name_pattern")
    try:
        written = datetime.strptime(" ".join(fits[-1]), " ".join(fields))
    except ValueError:
        raise ValueError("its name fits clock.name_pattern, but holds no real time") from None
    if not 1900 < written.year < 9000:
        raise ValueError(f"its name fits clock.name_pattern, but gives the year {written.year}")
    if written.tzinfo is None:
        written = written.replace(tzinfo=ZoneInfo(settings.time_zone))
        if written.utcoffset() != written.replace(fold=1).utcoffset():
            raise ValueError("the time in its name is unclear, as the clocks changed in that hour")
    return written.astimezone(UTC)
