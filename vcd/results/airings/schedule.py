"""Reading bookings, as traffic systems and spreadsheets save them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from os import PathLike
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from vcd.sheets import Row, read_sheet

_MOMENT = re.compile(
    r"""(?P<date>.+?) (?:[\s,]+|t|_)
    (?P<hours>\d\d?) [:.] (?P<minutes>[0-5]\d)
    (?:[:.] (?P<seconds>[0-5]\d (?:[.,]\d+)?) (?:[:;]\d\d)?)?  # frames count for nothing
    \s* (?:(?P<half>[ap])\.?m\.?)? \s* (?P<zone>[a-z]+|[-+]\d\d(?::?\d\d)?)?""",
    re.VERBOSE,
)
_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)
_EITHER_ORDER = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d\d|\d{4})")
_SERIAL = re.compile(r"[3-7]\d{4}[.,]\d+")  # a spreadsheet's days since 1899
_LONGEST_DAY = 30  # hours: a broadcast day runs on past midnight


@dataclass(frozen=True)
class ScheduleRow:
    channel: str
    advert: str
    times: list[datetime]


def read_schedule(paths: Sequence[str | PathLike[str]], time_zone: str) -> list[ScheduleRow]:
    return [booking for path in paths for booking in _bookings(path, time_zone)]


def _bookings(path: str | PathLike[str], time_zone: str) -> Iterator[ScheduleRow]:
    rows = read_sheet(path, ("channel", "time", "advert"))
    moments = [" ".join(f"{_own_date(row)} {row['time']}".lower().split()) for row in rows]
    # One date that can be read in only one way tells how all of them are meant.
    dates = [found for text in moments if (found := _EITHER_ORDER.match(text))]
    day_places = {place for found in dates for place in (1, 2) if int(found[place]) > 12}
    for row, text in zip(rows, moments, strict=True):
        if empty := [name for name in ("channel", "time", "advert") if not row[name]]:
            raise row.error(f"the {empty[0]} is missing")
        written, zone = _written(row, text, day_places)
        times = _instants(row, written, zone, row["time_zone"] or time_zone)
        yield ScheduleRow(row["channel"], row["advert"], times)


def _own_date(row: Row) -> str:
    """A column `date` counts if the time lacks one."""
    has_date = _MOMENT.fullmatch(" ".join(row["time"].lower().split()))
    return "" if has_date else row["date"].removesuffix(" 00:00:00")


def _written(row: Row, text: str, day_places: set[int]) -> tuple[datetime, str | None]:
    if _SERIAL.fullmatch(text):
        seconds = round(86_400 * float(text.replace(",", ".")))
        return datetime(1899, 12, 30) + timedelta(seconds=seconds), None
    found = _MOMENT.fullmatch(text)
    day = found and _date(row, found["date"], day_places)
    if not (found and day) or int(found["hours"]) > (12 if found["half"] else _LONGEST_DAY - 1):
        raise row.error(f"time should be like 2026-07-01 20:00:05, not {row['time']!r}")
    hours = int(found["hours"])
    hours = hours % 12 + 12 * (found["half"] == "p") if found["half"] else hours
    since = timedelta(
        hours=hours,
        minutes=int(found["minutes"]),
        seconds=float((found["seconds"] or "0").replace(",", ".")),
    )
    return datetime.combine(day, time()) + since, found["zone"]


def _date(row: Row, text: str, day_places: set[int]) -> date | None:
    forms: Sequence[str] = _DATES
    if found := _EITHER_ORDER.fullmatch(text):
        if len(day_places) != 1 and int(found[1]) != int(found[2]):
            raise row.error(f"{text} may have the day or the month first; write it like 2026-07-01")
        text, order = "/".join(found.groups()), "%m/%d" if day_places == {2} else "%d/%m"
        forms = [f"{order}/%Y", f"{order}/%y"]
    for form in forms:
        with suppress(ValueError):
            if 1970 < (day := date.strptime(text, form)).year < 9000:
                return day
    return None


def _instants(row: Row, written: datetime, suffix: str | None, name: str) -> list[datetime]:
    if suffix in ("z", "utc", "gmt"):
        return [written.replace(tzinfo=UTC)]
    if suffix and not suffix.isalpha():
        with suppress(ValueError):
            return [datetime.fromisoformat(written.isoformat() + suffix).astimezone(UTC)]
    zone = _zone(row, name)
    readings = [written.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    instants = {
        each.astimezone(UTC) for each in readings if suffix in (None, str(each.tzname()).lower())
    }
    if not instants:
        raise row.error(f"{str(suffix).upper()} is not the time of {name} on that day")
    if min(instants).astimezone(zone).replace(tzinfo=None) != written:
        raise row.error(f"there was no {written:%H:%M} in {name} that day, as the clocks changed")
    return sorted(instants)


def _zone(row: Row, name: str) -> tzinfo:
    if not name:
        raise row.error("the time has no zone; set clock.time_zone, such as Europe/Berlin or UTC")
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise row.error(f"time_zone should be a name such as Europe/Berlin, not {name!r}") from None
