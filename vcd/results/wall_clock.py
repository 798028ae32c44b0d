"""When a recording began."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from vcd.settings.clock import FIELDS, ClockSettings


def recording_start(
    path: str, tagged: datetime | None, settings: ClockSettings
) -> tuple[datetime | None, str | None]:
    """From its name; or else from its tags, and why."""
    try:
        return start_in_name(path, settings), None
    except ValueError as why:
        return tagged, f"{'the start time is from its tags' if tagged else 'no start time'}: {why}"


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
