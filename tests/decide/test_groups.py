from itertools import combinations

import numpy as np
import pytest

from vcd.decide.groups import Duplicates, Member
from vcd.match import Box, Match
from vcd.settings.dedup import DedupSettings


def decided(cuts, members=None, compared=None, score=0.9, **edit):
    """Each video is a stretch of one film."""
    members = {k: Member(b - a, 100, 1) for k, (a, b) in cuts.items()} | (members or {})
    matches = {}
    for one, other in compared or combinations(cuts, 2):
        (a, b), (c, d) = cuts[one], cuts[other]
        if (start := max(a, c)) < (end := min(b, d)):
            matches[one, other] = [Match(start - a, end - a, start - c, end - c, score, **edit)]
    return Duplicates(members, matches, DedupSettings())


def kept_as(*arguments, **edit):
    return {key: s.kept_as for key, s in decided(*arguments, **edit).standings.items()}


def test_the_fullest_is_kept_and_then_the_sharpest():
    cuts = {"trimmed": (5, 60), "small": (0, 60), "sharp": (0, 60)}
    assert set(kept_as(cuts, {"small": Member(60, 25, 9)}).values()) == {"sharp"}


def test_a_fuller_and_a_sharper_copy_are_both_kept_in_one_group():
    standings = decided(
        {"full": (0, 60), "sharp": (9, 60)}, {"sharp": Member(51, 400, 1)}
    ).standings
    assert all(standing.kept_as == key for key, standing in standings.items())
    assert standings["full"].head == standings["sharp"].head


@pytest.mark.parametrize(
    "other", [(10, 30), (50, 150), (-70, 30)], ids=["quotation", "overlap", "intro"]
)
def test_sharing_a_part_makes_no_duplicate(other):
    assert {s.head for s in decided({"a": (0, 100), "b": other}).standings.values()} == {"a", "b"}


def test_minutes_of_its_own_keep_a_long_video():
    assert kept_as({"a": (0, 3600), "b": (-200, 3300)}) == {"a": "a", "b": "b"}


@pytest.mark.parametrize(
    "edit",
    [{"mirrored": True}, {"video_box": Box(0, 0, 0.5, 0.5)}, {"still": True, "score": 0.45}],
    ids=str,
)
def test_other_works_and_shared_covers_are_no_duplicates(edit):
    assert kept_as({"a": (0, 50), "b": (0, 60)}, **edit) == {"a": "a", "b": "b"}


def test_a_mostly_still_copy_counts_if_its_motion_agrees():
    assert kept_as({"a": (0, 50), "b": (0, 60)}, still=True) == {"a": "b", "b": "b"}


def test_a_crop_or_a_damaged_copy_never_replaces_the_whole():
    cuts = {"whole": (0, 60), "other": (0, 60)}
    crop = kept_as(cuts, {"other": Member(60, 400, 9)}, query_box=Box(0.1, 0.1, 0.9, 0.9))
    assert crop["whole"] == "whole"
    assert set(kept_as(cuts, {"other": Member(60, 100, 9, True)}).values()) == {"whole"}


def test_ignored_stretches_count_for_nothing():
    cuts = {"a": (0, 100), "b": (0, 100)}
    intro = {key: Member(100, 100, 1, ignored=[(0, 92)]) for key in cuts}
    shared = {("a", "b"): [Match(0, 92, 0, 92, 0.9)]}
    standings = Duplicates(intro, shared, DedupSettings()).standings
    assert [s.kept_as for s in standings.values()] == ["a", "b"]


def test_kept_videos_linked_by_their_duplicates_are_to_be_compared():
    cuts = {"a": (0, 60), "b": (1, 55), "c": (2, 50), "d": (0, 59)}
    duplicates = decided(cuts, compared=[("a", "b"), ("b", "c"), ("c", "d")])
    assert set(map(frozenset, duplicates.untested())) == {frozenset("ad")}


@pytest.mark.parametrize("seed", range(20))
def test_every_spare_is_covered_by_a_kept_video_and_chains_stay_apart(seed):
    rng = np.random.default_rng(seed)
    cuts = {str(n): (a := 3.0 * n, a + rng.uniform(40, 70)) for n in range(30)}
    members = {k: Member(b - a, rng.choice([100, 400]), 1) for k, (a, b) in cuts.items()}
    standings = decided(cuts, members).standings
    assert any(s.kept_as != key for key, s in standings.items())
    for key, (head, kept, covered) in standings.items():
        (a, b), (c, d) = cuts[key], cuts[kept]
        assert standings[kept].kept_as == kept
        assert members[kept].pixels >= members[key].pixels
        assert covered == pytest.approx((min(b, d) - max(a, c)) / (b - a))
        assert covered >= 0.9
        assert min(d, cuts[head][1]) - max(c, cuts[head][0]) >= (d - c) / 2
