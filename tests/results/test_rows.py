"""Ignoring, rivals and the wall clock."""

from datetime import UTC, datetime

import pytest

from vcd.errors import UsageError
from vcd.match import Match
from vcd.results.ignoring import without
from vcd.results.rivals import Rival, level_sets, ties, unbeaten
from vcd.results.wall_clock import recording_start, start_in_name
from vcd.settings.clock import ClockSettings
from vcd.settings.file import load_settings


def test_ignored_stretches_of_either_side_are_cut_out_along_the_line():
    rests = without(Match(0, 40, 100, 120, 0.9), [(30, 39)], [(100.3, 105), (0, 50)])
    assert list(rests) == [Match(10, 30, 105, 115, 0.9)]
    assert list(without(short := Match(0, 0.5, 3, 3.5, 0.9), [], [(9, 12)])) == [short]


def test_a_backward_match_is_cut_from_its_other_end():
    match = Match(0, 40, 100, 120, 0.9, backwards=True)
    assert (match.speed, match.query_time(105), match.video_time(30)) == (2, 30, 105)
    rests = without(match, [(0, 10)], [(100, 102)])
    assert list(rests) == [Match(10, 36, 102, 115, 0.9, backwards=True)] == [match.part(10, 36)]


def airing(query, seconds, start=0, query_seconds=15):
    return Rival(query, query, query_seconds, Match(0, seconds, start, start + seconds, 0.9))


@pytest.mark.parametrize(
    ("a", "b", "best", "tied"),
    [
        ({"seconds": 15}, {"seconds": 12}, "a", {}),
        ({"seconds": 8}, {"seconds": 8.1}, "ab", {"a": "b", "b": "a"}),
        ({"seconds": 15}, {"seconds": 15, "query_seconds": 30}, "a", {}),
        ({"seconds": 15}, {"seconds": 12, "start": 14.8}, "ab", {}),
    ],
    ids=["longer", "tie", "whole", "back to back"],
)
def test_best_among_rivals(a, b, best, tied):
    standing = unbeaten([airing("a", **a), airing("b", **b)])
    assert "".join(rival.query for rival in standing) == best
    assert {own.query: other.query for own, other in ties(standing).items()} == tied


def test_rows_of_one_query_leave_one_best_for_any_seconds():
    def row(*times, score=0.9):
        return Rival("advert", "advert", 15, Match(*times, score))

    # The advert's first three seconds come again at its end.
    whole, echoes = row(0, 15, 100, 115, score=0.8), [row(12, 15, 100, 103), row(0, 3, 112, 115)]
    shot, same_shot = row(0, 3, 200, 203), row(12, 15, 200, 203)
    worse, better = row(0, 3, 300, 303), row(12, 15, 300.1, 303, score=0.95)
    again = row(0, 15, 115, 130)
    standing = unbeaten([*echoes, whole, again, same_shot, shot, worse, better])
    assert standing == [whole, again, shot, better]
    assert (level_sets(standing), ties(standing)) == ([], {})


def test_variants_form_one_set_for_each_airing():
    airings = [[airing(f"{n:02}", 15, start) for n in range(30)] for start in (0, 15)]
    assert level_sets([*airings[1], airing("alone", 15, 40), *airings[0]]) == airings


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
    start, _, reason = recording_start(name, None, berlin("%Y%m%d_%H%M"))
    assert start is None and why in reason


def test_tags_serve_where_the_name_does_not():
    tagged = datetime(2026, 1, 1, tzinfo=UTC)
    start, _, reason = recording_start("film.mp4", tagged, berlin("%Y%m%d_%H%M"))
    assert start == tagged and "from its tags" in reason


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
