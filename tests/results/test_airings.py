"""The log's rules, on made-up matches in which a close look finds nothing new."""

import random
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from vcd.match import Box, Match
from vcd.media.timing import Dropout
from vcd.results.airings.bookings import Advert, Booking, reconciled
from vcd.results.airings.log import Alteration, Examined, aired
from vcd.results.airings.showings import AiredMatch, rival_sets, showings
from vcd.results.airings.timeline import ChannelFile, Timeline, segments_of
from vcd.results.programme import Programme, Sides


def sides(name, seconds):
    facts = name, "query", name, None, seconds, 1, 1, None, (name,), name, 1, None, 0.0
    return Sides(Programme(*facts), None)


def at(second):
    return datetime.fromtimestamp(second, UTC)


def file(start, seconds, *dropouts):
    video = sides(f"file {start}", seconds)
    return ChannelFile("tv", video.either.name, video, at(start), "name", 0, list(dropouts), True)


def seen(advert, start, video_start, first=0, last=20, verdict=None, whole=20, **more):
    match = Match(first, last, video_start, video_start + last - first, 0.9, **more)
    return AiredMatch("tv", f"file {start}", sides(advert, whole), match, verdict, True)


def booked(advert, second):
    return Booking("tv", advert, [at(second)], [Advert(advert, advert, 20)])


def log(files, matches, bookings=(), altered=()):
    timeline = Timeline(segments_of(files))
    found = []
    for rivals in rival_sets(showings(timeline, matches)):
        price = Alteration((16, 20), Box(0.7, 0.7, 0.9, 0.8))
        examined = [Examined(s, price if s.query.either.name in altered else None) for s in rivals]
        found += aired("tv", timeline, examined)
    rows = reconciled("tv", timeline, found, bookings, 120)
    return sorted(rows, key=lambda row: row.aired_at or row.booked_at)


def brief(rows):
    return [(row.query, (row.aired_at or row.booked_at).timestamp(), row.status) for row in rows]


HOUR = [file(0, 3600)]


@pytest.mark.parametrize("seed", range(20))
def test_the_log_is_the_same_wherever_the_files_change(seed):
    rng, plan, second = random.Random(seed), [], 5
    for _ in range(15):
        plan.append((rng.choice("ab"), second, "whole"))
        second += 20 + rng.choice([0, 0, 30])
    edges = [0, *sorted(rng.sample(range(10, second, 13), 12)), second + 5]
    spans = [(start, end + rng.choice([0, 0, 2])) for start, end in pairwise(edges)]
    matches = [
        seen(advert, start, first - start, first - due, last - due)
        for start, end in spans
        for advert, due, _ in plan
        if (first := max(due, start)) < (last := min(due + 20, end))
    ]
    rng.shuffle(matches)
    rows = log([file(start, end - start) for start, end in spans], matches)
    assert brief(rows) == plan
    assert {row.seconds for row in rows} == {20}


def test_files_whose_names_lack_their_seconds_still_join():
    matches = [seen("a", 0, 3622, 0, 15), seen("a", 3600, 0, 15, 20)]
    (row,) = log([file(0, 3637), file(3600, 3600)], matches)
    assert (row.status, row.seconds) == ("whole", 20)


@pytest.mark.parametrize(
    ("matches", "status", "reason"),
    [
        ([seen("a", 0, 10, 0, 12)], "cut short", "the last 8.0 s did not air"),
        ([seen("a", 0, 88, 0, 12)], "unclear", "the last 8.0 s were not recorded"),
        ([seen("a", 0, 10, sound="silent")], "silent", "it had no sound"),
        (
            [seen("a", 0, 10, sound="different", sound_differences=((2, 5),))],
            "altered",
            "2.0 to 5.0",
        ),
        ([seen("a", 0, 10, 0, 8), seen("a", 0, 18, 14, 20)], "altered", "jumps from 8.0 s to 14.0"),
        ([seen("a", 0, 10, 0, 8), seen("a", 0, 24, 14, 20)], "altered", "something else aired"),
        ([seen("a", 0, 10, mirrored=True)], "altered", "mirrored"),
        ([seen("a", 0, 10), seen("a", 0, 10, 17, 20)], "whole", ""),  # it holds one shot twice
        ([seen("a", 0, 10), seen("b", 0, 10)], "unclear", "as well have been b"),
        ([seen("a", 0, 10), seen("b", 0, 10, verdict="not a copy")], "whole", ""),
        ([seen("a", 0, 10), seen("b", 0, 10, whole=30)], "whole", ""),
    ],
)
def test_status(matches, status, reason):
    (row,) = log([file(0, 3560, Dropout(100, 40, True))], matches)
    assert (row.query, row.status) == ("a", status)
    assert reason in (row.reason or "")


def test_a_rejected_airing_does_not_return_as_its_variant():
    matches = [seen("a", 0, 10, verdict="not a copy"), seen("b", 0, 10)]
    assert brief(log(HOUR, matches, [booked("a", 10)], altered="b")) == [("a", 10, "missed")]


def test_an_airing_like_no_variant_is_altered_and_goes_to_the_one_that_was_booked():
    (row,) = log(HOUR, [seen("a", 0, 10), seen("b", 0, 10)], [booked("b", 0)], altered="ab")
    assert (row.query, row.status, row.booked_at) == ("b", "altered", at(0))
    assert (row.differs_start, row.differs_left) == (16, 0.7)


def test_a_shared_end_card_is_an_airing_only_if_one_was_booked():
    card = [seen("a", 0, 100, 17, 20)]
    assert log(HOUR, card) == []
    assert brief(log(HOUR, card, [booked("a", 90)])) == [("a", 100, "cut short")]


def test_a_late_break_keeps_its_order_and_an_extra_airing_is_not_booked():
    matches = [seen("a", 0, second) for second in (200, 260, 920, 1000)]
    rows = log(HOUR, matches, [booked("a", second) for second in (100, 190, 1000)])
    assert [row.booked_at for row in rows] == [at(100), at(190), None, at(1000)]


def test_only_a_booking_that_was_looked_for_is_missed():
    files = [file(0, 3560, Dropout(100, 40, True)), file(3600, 3600)._replace(is_searched=False)]
    bookings = [booked("a", second) for second in (105, 500, 4000, 9000)]
    rows = log(files, [], [*bookings, booked("c", 9500)._replace(queries=[])])
    statuses = ["not recorded", "missed", "not recorded", "not recorded", "unclear"]
    assert [row.status for row in rows] == statuses


@pytest.mark.parametrize("error", [0, 3, -25])
def test_files_that_overlap_give_each_airing_once_though_their_clocks_disagree(error):
    ours = [seen("a", 0, second) for second in (3560, 3630)]
    theirs = [seen("a", 3600, second + error) for second in (30, 70)]
    rows = log([file(0, 3660), file(3600, 3660)], ours + theirs)
    assert brief(rows) == [("a", second, "whole") for second in (3560, 3630, 3670 + error)]


def test_a_still_is_timed_from_when_it_appears():
    def held(start, first, last):
        return seen("a", start, 0)._replace(match=Match(0, 20, first, last, 0.5, still=True))

    rows = log(
        [file(0, 110), file(110, 100)], [held(0, 10, 50), held(0, 100, 110), held(110, 0, 10)]
    )
    assert brief(rows) == [("a", second, "whole") for second in (10, 30, 100)]


def test_rejecting_a_shorter_cut_leaves_the_one_that_was_cut_off():
    matches = [seen("a", 0, 10, 0, 10, "not a copy", whole=10), seen("b", 0, 10, 0, 10)]
    assert brief(log(HOUR, matches)) == [("b", 10, "cut short")]


def test_an_end_before_the_next_files_first_keyframe_is_not_called_cut_short():
    files = [file(0, 3600.9), file(3600, 100)._replace(start=1.6)]
    (row,) = log(files, [seen("a", 0, 3582.4, 0, 18.5)])
    assert row.status == "unclear"


def test_a_booked_advert_that_is_heard_and_not_seen_is_altered():
    heard = [seen("a", 0, 10, evidence="sound")]
    assert log(HOUR, heard) == []
    assert brief(log(HOUR, heard, [booked("a", 10)])) == [("a", 10, "altered")]


def test_two_airings_are_not_joined_across_a_file_that_lies_between_them():
    files = [file(0, 30), file(30, 30), file(60, 30)]
    rows = log(files, [seen("a", 0, 11, 0, 19), seen("a", 60, 0, 1, 20)])
    assert [row.aired_at for row in rows] == [at(11), at(60)]
