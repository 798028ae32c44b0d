"""When each recording began and of which channel it is, and how closely bookings are kept."""

import re
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from vcd.settings.section import section


@section
class ClockSettings:
    # The start time as it stands in a recording's path, such as "%Y-%m-%d_%H%M". It may hold
    # %Y %y %m %d %H %M %S and %z, and outranks the file's tags.
    name_pattern: str = ""
    # The time zone of those names, of timecodes and of a schedule, such as "Europe/Berlin".
    time_zone: str = ""
    # Where the channel stands at the end of a recording's path; * is any part of one name.
    # "{channel}_*" suits tv7_2000.ts. Plain text is the name of the channel of all recordings.
    channel: str = "{channel}/*"
    # Seconds by which an airing may be early or late, and still be the one that was booked.
    booking_tolerance: Annotated[float, Field(ge=0, le=86_400)] = 120.0

    def __post_init__(self) -> None:
        if not self.channel or ("*" in self.channel and self.channel.count("{channel}") != 1):
            raise ValueError('channel should be a name, or hold {channel} once, as "{channel}_*"')
        try:
            if self.time_zone:
                ZoneInfo(self.time_zone)
        except ZoneInfoNotFoundError, ValueError, OSError:
            raise ValueError(
                f"time_zone should be a name such as Europe/Berlin or UTC, not {self.time_zone!r}"
            ) from None
        if not self.name_pattern:
            return
        fields = [field for field in re.findall("%(.?)", self.name_pattern) if field != "%"]
        if unknown := [field for field in fields if field not in FIELDS]:
            raise ValueError(f"name_pattern may hold %{' %'.join(FIELDS)}, not %{unknown[0]}")
        if len(set(fields)) < len(fields):
            raise ValueError("name_pattern holds a field twice; %m is the month, %M the minute")
        if not ({"m", "d", "H"} <= set(fields) and {"Y", "y"} & set(fields)):
            raise ValueError("name_pattern needs at least the year, %m, %d and %H")
        if not self.time_zone and "z" not in fields:
            raise ValueError('name_pattern needs a time_zone, such as "Europe/Berlin" or "UTC"')


#: What each field of a pattern looks like in a name.
FIELDS = {"Y": r"\d{4}", **dict.fromkeys("ymdHMS", r"\d\d"), "z": r"Z|[-+]\d\d:?\d\d"}
