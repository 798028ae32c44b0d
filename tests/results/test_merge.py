import random
from itertools import pairwise

import pytest

from vcd.match import Match
from vcd.results.merge import merge_matches


def spans(matches):
    return sorted((m.query_start, m.query_end, m.video_start, m.video_end) for m in matches)


@pytest.mark.parametrize("seed", range(30))
def test_overlapping_pieces_of_a_copy_become_one_in_any_order(seed):
    rng = random.Random(seed)
    speed, offset = rng.uniform(0.5, 2), rng.uniform(0, 1000)
    edges = [0, *sorted(rng.sample(range(5, 3000, 5), 5)), 3000]
    pieces = []
    for start, end in pairwise(edges):
        start, end = max(0, start - rng.choice([0, 60])), min(3000, end + rng.choice([-0.5, 60]))
        early, late = (offset + time / speed + rng.uniform(-0.1, 0.1) for time in (start, end))
        pieces.append(Match(start, end, early, late, rng.uniform(0.5, 1)))
    merged = merge_matches(pieces)
    assert spans(merged) == [pytest.approx((0, 3000, offset, offset + 3000 / speed), abs=1.2)]
    assert merge_matches(rng.sample(pieces, len(pieces))) == merged == merge_matches(merged)


@pytest.mark.parametrize(
    "other",
    [
        Match(0, 15, 115, 130, 0.8),  # aired again, back to back
        Match(18, 30, 118, 130, 0.8),  # resumed after something else
        Match(20, 30, 115, 125, 0.8),  # with a piece cut out
        Match(15, 35, 115, 125, 0.8),  # going on twice as fast
        Match(15, 30, 115, 130, 0.8, mirrored=True),
        Match(40, 55, 100, 115, 0.8),  # the query holds it twice
    ],
)
def test_other_occurrences_stay_apart(other):
    first = Match(0, 15, 100, 115, 0.9)
    assert merge_matches([other, first]) == [first, other]


def test_a_match_mostly_inside_a_better_one_is_dropped():
    whole = Match(0, 60, 100, 160, 0.9)
    assert merge_matches([Match(10, 15, 140, 145, 0.95), whole, Match(0, 55, 108, 163, 0.5)]) == [
        whole
    ]


def test_the_pieces_of_a_long_still_become_one_whatever_their_speeds():
    pieces = [(0, 659.5, 0, 659.5), (0, 999.5, 540, 999.5), (540, 999.5, 0, 659.5)]
    stills = [Match(*piece, 0.5, still=True) for piece in pieces]
    assert spans(merge_matches(stills)) == [(0, 999.5, 0, 999.5)]


@pytest.mark.parametrize(
    "other",
    [
        Match(0, 20, 120, 140, 0.5, still=True),  # shown again at once
        Match(30, 50, 110, 130, 0.5, still=True),  # the query shows it twice
        Match(0, 20, 115, 135, 0.9),
        Match(0, 20, 115, 135, 0.5),
    ],
)
def test_only_stills_that_overlap_in_both_videos_are_joined(other):
    assert len(merge_matches([Match(0, 20, 100, 120, 0.5, still=True), other])) == 2


@pytest.mark.parametrize("exact_ends", [False, True])
def test_backward_pieces_are_joined_with_each_other_and_never_with_forward_ones(exact_ends):
    pieces = [
        Match(8, 20, 100, 106, 0.9, backwards=True),
        Match(0, 10, 105, 110, 0.8, backwards=True),
    ]
    assert merge_matches(pieces, exact_ends) == [Match(0, 20, 100, 110, 0.9, backwards=True)]
    there_and_back = [Match(0, 5, 100, 105, 0.9), Match(0, 5, 105, 110, 0.8, backwards=True)]
    assert merge_matches(there_and_back, exact_ends) == there_and_back


@pytest.mark.parametrize(
    "other",
    [
        Match(15.4, 30, 115.4, 130, 0.8),
        Match(15, 30, 115.3, 130.3, 0.8),
        Match(15.3, 30.3, 115, 130, 0.8),
        Match(14.7, 29.7, 115, 130, 0.8),
        Match(14.8, 29.8, 114.5, 129.5, 0.8),
    ],
    ids=["replaced", "paused", "jump on", "jump back", "jump under a dissolve"],
)
def test_small_edits_part_a_copy_only_where_ends_are_exact(other):
    first = Match(0, 15, 100, 115, 0.9)
    assert merge_matches([other, first], exact_ends=True) == [first, other]
    assert spans(merge_matches([other, first])) == [(0, other.query_end, 100, other.video_end)]


@pytest.mark.parametrize("speed", [0.2, 1, 5])
@pytest.mark.parametrize("overlap", [0, 60])
def test_exact_pieces_that_are_a_frame_out_become_one(speed, overlap):
    first = Match(0, (100 + overlap) * speed, 0, 100 + overlap, 0.9)
    second = Match(100 * speed, 200 * speed, 100.04, 200.04, 0.9)
    assert spans(merge_matches([first, second], exact_ends=True)) == [(0, 200 * speed, 0, 200.04)]
