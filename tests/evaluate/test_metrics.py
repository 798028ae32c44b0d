from dataclasses import replace
from math import isnan

import numpy as np
import pytest

from vcd.evaluate import metrics
from vcd.evaluate.metrics import Copy

TRUTHS = [Copy("a", "x", 0, 10, 100, 110), Copy("b", "y", 0, 10, 20, 30)]


def test_figures_worked_out_by_hand():
    matches = [
        Copy("a", "x", 0, 8, 100, 108, score=0.9),
        Copy("b", "z", 0, 2, 0, 2, score=0.8),  # another video
        Copy("b", "y", 0, 4, 20, 24, score=0.7),  # right, but less than half of the copy
        Copy("a", "x", 1, 7, 101, 107, score=0.6),  # repeats the first
    ]
    accuracy = metrics.measure(TRUTHS, matches, k=1)
    assert (accuracy.found, accuracy.false_alarms) == (1, 2)
    assert (accuracy.recall, accuracy.precision, accuracy.top_k) == (0.5, 0.5, 0.5)
    assert metrics.top_k_hit_rate(TRUTHS, matches, 2) == 1
    assert (accuracy.frame_precision, accuracy.frame_recall) == (12 / 14, 12 / 20)
    assert accuracy.micro_ap == pytest.approx(0.4 * 1 + 0.2 * 12 / 14)
    assert accuracy.boundary_p90 == 2


def test_the_right_seconds_of_only_one_video_are_no_hit():
    accuracy = metrics.measure(TRUTHS, [Copy("a", "x", 0, 10, 300, 310)])
    assert (accuracy.recall, accuracy.false_alarms, accuracy.micro_ap) == (0, 1, 0)


def test_a_query_that_airs_twice_counts_its_seconds_once():
    airings = [Copy("a", "x", 0, 10, 100, 110), Copy("a", "x", 0, 10, 200, 210)]
    assert metrics.micro_ap(airings, airings) == pytest.approx(1)
    assert metrics.micro_ap(airings, airings[:1]) == pytest.approx(0.5**0.5)


def test_nothing_to_measure_is_not_a_perfect_score():
    assert isnan(metrics.measure(TRUTHS, []).precision)
    assert isnan(metrics.measure([], TRUTHS).recall)


@pytest.mark.parametrize("seed", range(20))
def test_curves_and_frame_counts_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    truths = [Copy("q", video, 0, 10, at, at + 10) for video in "xy" for at in (5, 15, 40)]
    matches = []
    for truth in rng.choice(truths, 9):
        start, end = (int(n) for n in rng.integers((-4, 6), (5, 15)))
        start, end, score = truth.video_start + start, truth.video_start + end, rng.integers(6) / 5
        matches.append(replace(truth, video_start=start, video_end=end, score=score))
    for score, precision, recall in metrics.copy_curve(truths, matches):
        kept = metrics.measure(truths, [match for match in matches if match.score >= score])
        assert (precision, recall) == (kept.precision, kept.recall)
    wanted, claimed = (
        {(c.video, second) for c in copies for second in range(c.video_start, c.video_end)}
        for copies in (truths, matches)
    )
    both = len(wanted & claimed)
    expected = (both / len(claimed), both / len(wanted))
    assert metrics.frame_precision_recall(truths, matches) == pytest.approx(expected)
