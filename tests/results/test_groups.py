from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

from vcd.match import Box, Match
from vcd.results.duplicates import counted_matches
from vcd.results.groups import Groups, Member
from vcd.results.keeping import Keeping
from vcd.results.occurrences import Occurrence
from vcd.settings.dedup import DedupSettings


def grouped(cuts, members=None, compared=None, score=0.9, **edit):
    """Each video is a stretch of one film."""
    members = {k: Member(b - a, 100, 1) for k, (a, b) in cuts.items()} | (members or {})
    matches = {}
    for one, other in compared or combinations(cuts, 2):
        (a, b), (c, d) = cuts[one], cuts[other]
        if (start := max(a, c)) < (end := min(b, d)):
            matches[one, other] = [Match(start - a, end - a, start - c, end - c, score, **edit)]
    return Groups(members, matches, DedupSettings())


def decided(cuts, sharpness, members=None, pinned=()):
    """Who stands for each video, and how many close comparisons it took to tell."""

    def merits_of(own, other):
        (a, b), (c, d) = cuts[own], cuts[other]
        return ["longer"] * (a < c or b > d) + ["sharper"] * int(sharpness[own] > sharpness[other])

    groups, merits = grouped(cuts, members), defaultdict(dict)
    while True:
        keepings = [Keeping(groups, first, merits, pinned) for first in groups.groups]
        pairs = [pair for each in keepings for pair in each.uncompared(lambda *_: True)]
        if not pairs:
            kept_as = {key: kept for each in keepings for key, kept in each.kept_as.items()}
            return kept_as, sum(map(len, merits.values())) // 2
        for a, b in pairs:
            merits[a][b], merits[b][a] = merits_of(a, b), merits_of(b, a)


def test_measured_detail_beats_pixels():
    cuts = {"trimmed": (5, 60), "enlarged": (0, 60), "source": (0, 60)}
    sharpness = {"trimmed": 2, "enlarged": 1, "source": 2}
    kept_as, _ = decided(cuts, sharpness, {"enlarged": Member(60, 400, 1)})
    assert set(kept_as.values()) == {"source"}


def test_a_fuller_and_a_sharper_copy_are_both_kept_in_one_group():
    cuts = {"full": (0, 60), "sharp": (9, 60)}
    assert decided(cuts, {"full": 1, "sharp": 2})[0] == {"full": "full", "sharp": "sharp"}
    assert len(grouped(cuts).groups) == 1


@pytest.mark.parametrize(
    "other", [(10, 30), (50, 150), (-70, 30)], ids=["quotation", "overlap", "intro"]
)
def test_sharing_a_part_makes_no_duplicate(other):
    assert grouped({"a": (0, 100), "b": other}).groups.keys() == {"a", "b"}


def test_minutes_of_its_own_set_a_long_video_apart():
    assert grouped({"a": (0, 3600), "b": (-200, 3300)}).groups.keys() == {"a", "b"}


@pytest.mark.parametrize(
    "edit",
    [
        {"mirrored": True},
        {"backwards": True},
        {"video_box": Box(0, 0, 0.5, 0.5)},
        {"still": True, "score": 0.45},
    ],
    ids=str,
)
def test_other_works_and_shared_covers_are_no_duplicates(edit):
    assert grouped({"a": (0, 50), "b": (0, 60)}, **edit).groups.keys() == {"a", "b"}


def test_a_still_counts_if_the_lengths_agree_and_a_faint_copy_even_if_they_do_not():
    assert grouped({"a": (0, 60), "b": (0, 60.3)}, score=0.45, still=True).groups == {
        "a": ["a", "b"]
    }
    assert grouped({"a": (0, 50), "b": (0, 60)}, score=0.45).groups == {"b": ["b", "a"]}


def test_a_damaged_copy_never_replaces_the_whole():
    cuts = {"whole": (0, 60), "damaged": (0, 60)}
    kept_as, _ = decided(cuts, {"whole": 1, "damaged": 2}, {"damaged": Member(60, 100, 0, True)})
    assert kept_as["whole"] == "whole"


def test_a_preferred_video_wins_among_equals_and_is_never_spare():
    cuts = dict.fromkeys(["a", "b", "vault"], (0, 60))
    vault = {"vault": Member(60, 100, 9, is_preferred=True)}
    equal, _ = decided(cuts, {"a": 1, "b": 1, "vault": 1}, vault, ["vault"])
    assert set(equal.values()) == {"vault"}
    poorer, _ = decided(cuts, {"a": 2, "b": 2, "vault": 1}, vault, ["vault"])
    assert poorer == {"a": "a", "b": "a", "vault": "vault"}


def test_ignored_stretches_count_for_nothing():
    intro = {key: Member(100, 100, 1, ignored=[(0, 92)]) for key in "ab"}
    shared = {("a", "b"): [Match(0, 92, 0, 92, 0.9)]}
    assert Groups(intro, shared, DedupSettings()).groups.keys() == {"a", "b"}


def test_videos_that_a_chain_links_are_to_be_searched():
    cuts = {"a": (0, 60), "b": (1, 55), "c": (2, 50), "d": (0, 59)}
    groups = grouped(cuts, compared=[("a", "b"), ("b", "c"), ("c", "d")])
    assert groups.linked["a"] == ["c", "d"]


@pytest.mark.parametrize("seed", range(20))
def test_every_spare_is_held_by_a_kept_video_and_chains_stay_apart(seed):
    rng = np.random.default_rng(seed)
    cuts = {str(n): (a := 3.0 * n, a + rng.uniform(40, 70)) for n in range(30)}
    sharpness = {key: rng.integers(2) for key in cuts}
    kept_as, _ = decided(cuts, sharpness)
    assert any(kept != key for key, kept in kept_as.items())
    for key, kept in kept_as.items():
        (a, b), (c, d) = cuts[key], cuts[kept]
        assert kept_as[kept] == kept
        assert c <= a and b <= d and sharpness[kept] >= sharpness[key]
    for first, keys in grouped(cuts).groups.items():
        for a, b in map(cuts.get, keys):
            assert min(b, cuts[first][1]) - max(a, cuts[first][0]) >= (b - a) / 2


@pytest.mark.parametrize("seed", range(10))
def test_the_sharpest_of_many_copies_is_found_in_few_comparisons(seed):
    cuts = {str(n): (0, 60) for n in range(60)}
    sharpness = dict(zip(cuts, np.random.default_rng(seed).permutation(60), strict=True))
    kept_as, comparisons = decided(cuts, sharpness)
    assert set(kept_as.values()) == {max(cuts, key=sharpness.get)}
    assert comparisons < 5 * len(cuts)


@pytest.mark.parametrize(("verdict", "groups"), [(None, 2), ("confirmed", 1)])
def test_a_still_of_another_length_counts_only_once_it_is_confirmed(verdict, groups):
    found = Occurrence("a", "b", Match(0, 50, 0, 50, 0.45, still=True), 1, 1, verdict, 1)
    members = {"a": Member(50, 100, 1), "b": Member(60, 100, 1)}
    matches = {("a", "b"): counted_matches([found])}
    assert len(Groups(members, matches, DedupSettings()).groups) == groups
