"""Ignoring, rivals and the wall clock."""

from datetime import UTC, datetime

import pytest

from tests.made_up_scan import match
from vcd.errors import UsageError
from vcd.match import Match
from vcd.results.ignoring import without
from vcd.results.rivals import mark_best
from vcd.results.wall_clock import set_air_times, start_in_name
from vcd.settings.clock import ClockSettings
from vcd.settings.file import load_settings


def test_ignored_stretches_of_either_side_are_cut_out_along_the_line():
    rests = without(Match(0, 40, 100, 120, 0.9), [(30, 39)], [(100.3, 105), (0, 50)])
    assert list(rests) == [Match(10, 30, 105, 115, 0.9)]
    assert list(without(short := Match(0, 0.5, 3, 3.5, 0.9), [], [(9, 12)])) == [short]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ({"seconds": 15}, {"seconds": 12}, [(True, None), (False, None)]),
        ({"seconds": 8}, {"seconds": 8.1}, [(True, "b"), (True, "a")]),
        ({"seconds": 15}, {"seconds": 15, "query_seconds": 30}, [(True, None), (False, None)]),
        ({"seconds": 15}, {"seconds": 15, "score": 0.5}, [(True, None), (False, None)]),
        ({"seconds": 15}, {"seconds": 12, "start": 14.8}, [(True, None), (True, None)]),
        ({"seconds": 15, "verdict": "not a copy"}, {"seconds": 12}, [(False, None), (True, None)]),
    ],
    ids=["longer", "tie", "whole", "looks", "back to back", "rejected"],
)
def test_best_among_rivals(a, b, expected):
    def airing(query, seconds, start=0, **more):
        more = {"query_seconds": 15, "verdict": None} | more
        return match(query, "tv", (0, seconds), (start, start + seconds), **more)

    rows = [airing("a", **a), airing("b", **b)]
    mark_best(rows, lambda pairs: [2 * (a["score"] - b["score"]) for a, b in pairs])
    assert [(row["best"], row["tied_with"]) for row in rows] == expected


def berlin(pattern):
    return ClockSettings(name_pattern=pattern, time_zone="Europe/Berlin")


@pytest.mark.parametrize(
    ("pattern", "path", "utc"),
    [
        ("%Y%m%d_%H%M", "/20200101_0000/ch1_20260701_2015.ts", (2026, 7, 1, 18, 15)),
        ("%Y/%m/%d/%H.ts", "s3://tv/2026/01/31/00.ts", (2026, 1, 30, 23)),
        ("(%d.%m.%y %Hh%M)", "/News (01.02.26 20h00) 100%.mp4", (2026, 2, 1, 19)),
        ("%Y-%m-%dT%H%M%S%z", "/2026-10-25T023000+0100.mkv", (2026, 10, 25, 1, 30)),
    ],
)
def test_start_in_name(pattern, path, utc):
    assert start_in_name(path, berlin(pattern)) == datetime(*utc, tzinfo=UTC)


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("20261025_0230", "clocks changed"),
        ("20260329_0230", "clocks changed"),
        ("20261301_0230", "no real time"),
        ("20260101_023059", "does not fit"),
    ],
)
def test_an_unclear_name_gives_a_reason_and_no_time(name, why):
    rows, files = (
        [match("q", name)],
        [{"path": name, "seconds": 1, "recorded_at": None, "reason": None}],
    )
    set_air_times(rows, files, berlin("%Y%m%d_%H%M"))
    assert rows[0]["aired_at"] is None
    assert why in files[0]["reason"]


def test_tags_serve_without_a_pattern():
    rows, start = [match("q", "v")], datetime(2026, 1, 1, tzinfo=UTC)
    set_air_times(rows, [{"path": "v", "recorded_at": start}], ClockSettings())
    assert rows[0]["aired_at"] == start.replace(second=20)


@pytest.mark.parametrize(
    ("clock", "why"),
    [
        ({"name_pattern": "%Y%m%d%H"}, "needs a time_zone"),
        ({"time_zone": "Europe"}, "such as Europe/Berlin"),
        ({"name_pattern": "%Y%m%d%H%m", "time_zone": "UTC"}, "%M the minute"),
        ({"name_pattern": "YYYYMMDD", "time_zone": "UTC"}, "at least the year"),
        ({"name_pattern": "%Y%b%d%H", "time_zone": "UTC"}, "not %b"),
    ],
)
def test_clock_settings_are_checked(clock, why):
    with pytest.raises(UsageError, match=why):
        load_settings(None, {"clock": clock})
