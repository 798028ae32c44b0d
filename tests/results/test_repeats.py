import pytest

from vcd.match import Box, Match
from vcd.results.merge import merge_matches
from vcd.results.repeats import repeats_among

CORNER = Box(0, 0, 0.5, 0.5)


@pytest.mark.parametrize(("mirrored", "back"), [(False, -90), (True, 90)])
def test_a_repeat_found_both_ways_is_one_row_from_the_earlier_showing(mirrored, back):
    onward = Match(10, 20, 50, 55, 0.9, mirrored, 90, Box(), CORNER)
    reverse = Match(50, 55, 10, 20, 0.9, mirrored, back, CORNER, Box())
    assert repeats_among([reverse]) == [onward]
    assert merge_matches(repeats_among([Match(0, 99, 0, 99, 1), reverse, onward])) == [onward]


@pytest.mark.parametrize(
    "match",
    [
        Match(0.4, 60, 0, 59.8, 0.9),
        Match(0, 20, 5, 25, 0.5, still=True),
        Match(0, 10, 12, 22, 0.5, still=True),
    ],
)
def test_a_moment_or_a_held_picture_is_no_repeat_of_itself(match):
    assert repeats_among([match]) == []


@pytest.mark.parametrize(
    "match",
    [Match(0, 55, 5, 60, 0.9), Match(3, 3.6, 3.6, 4.2, 0.9), Match(0, 9, 40, 49, 0.5, still=True)],
    ids=["loop", "stutter", "slide shown again"],
)
def test_repeats_stay(match):
    assert repeats_among([match]) == [match]


def test_there_and_back_is_cut_where_it_turns():
    both_ways = Match(10, 20, 10, 20, 0.9, backwards=True)
    assert repeats_among([both_ways]) == [Match(10, 15, 15, 20, 0.9, backwards=True)]
