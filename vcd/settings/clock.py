"""Where a recording's start time is written."""

import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from vcd.settings.section import section


@section
class ClockSettings:
    # The start time as it stands in a recording's path, such as "%Y-%m-%d_%H%M". It may hold
    # %Y %y %m %d %H %M %S and %z, and outranks the file's tags.
    name_pattern: str = ""
    # The time zone of those names, such as "Europe/Berlin" or "UTC".
    time_zone: str = ""

    def __post_init__(self) -> None:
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
