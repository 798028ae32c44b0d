from datetime import UTC, date, datetime, time

import pytest
from openpyxl import Workbook

from vcd.errors import UsageError
from vcd.results.airings.schedule import read_schedule

DUE = datetime(2026, 7, 13, 22, 30, 5, tzinfo=UTC)


def read(tmp_path, *times, zone="Europe/Berlin"):
    path = tmp_path / "booked.csv"
    path.write_text("Plan\n\nChannel;Time;Advert\n" + "".join(f"tv;{t};a\n" for t in times))
    return [row.times for row in read_schedule([path], zone)]


@pytest.mark.parametrize(
    "written",
    [
        *("2026-07-14 00:30:05", "2026-07-13T22:30:05Z", "2026-07-13T18:30:05-04:00"),
        *("14.07.2026 0:30:05", "14.7.26 00.30.05", "7/14/2026 12:30:05 AM", "14/07/2026 00:30:05"),
        *("2026-07-13 24:30:05:12", "14-Jul-2026 00:30:05", "2026-07-14 00:30:05 CEST"),
        *("46217,0208912", "July 14, 2026 12:30:05 a.m."),
    ],
)
def test_times_as_they_are_saved(tmp_path, written):
    assert read(tmp_path, written) == [[DUE]]


def test_a_workbook_with_the_date_in_a_column_of_its_own(tmp_path):
    book = Workbook()
    book.active.append(["Date", "Time", "Channel", "Advert"])
    book.active.append([date(2026, 7, 14), time(0, 30, 5), "tv", 1234])
    book.save(tmp_path / "booked.xlsx")
    (row,) = read_schedule([tmp_path / "booked.xlsx"], "Europe/Berlin")
    assert (row.advert, row.times) == ("1234", [DUE])


def test_one_clear_date_settles_the_others_and_an_hour_may_come_twice(tmp_path):
    first, _, twice = read(tmp_path, "01/07/2026 20:00", "13/07/2026 20:00", "25/10/2026 02:30")
    assert (first[0].month, [each.hour for each in twice]) == (7, [0, 1])


@pytest.mark.parametrize(
    ("written", "zone", "why"),
    [
        ("01/07/2026 20:00", "UTC", "the day or the month first"),
        ("2026-03-29 02:30", "Europe/Berlin", "clocks changed"),
        ("2026-07-01 20:00", "", "clock.time_zone"),
        ("2026-07-01 20:00 EST", "Europe/Berlin", "EST is not"),
        ("20:00:05", "UTC", "should be like"),
        ("2026-02-30 20:00", "UTC", "should be like"),
        ("", "UTC", "time is missing"),
    ],
)
def test_an_unclear_time_names_its_line(tmp_path, written, zone, why):
    with pytest.raises(UsageError, match=f"line 4: .*{why}"):
        read(tmp_path, written, zone=zone)
