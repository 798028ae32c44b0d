import numpy as np
import pytest

from vcd.methods.trajectory.localise import find_segments
from vcd.settings.trajectory import TrajectorySettings

DEFAULTS = TrajectorySettings()


def units(seed, count):
    vectors = np.random.default_rng(seed).random((count, 100), np.float32) ** 12
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def boxes(query, video, settings=DEFAULTS):
    found = find_segments(np.concatenate(query), np.concatenate(video), settings)
    return sorted((s.rows[0], s.rows[-1] + 1, s.columns[0], s.columns[-1] + 1) for s in found)


def test_a_copy_is_bounded_wherever_it_lies_in_videos_of_any_length():
    rng = np.random.default_rng(0)
    for seed in range(0, 150, 5):
        length = rng.choice([12, 40, 127, 129, 300])
        a, b, c, d = rng.integers(0, 250, 4) * rng.integers(0, 2, 4)
        copy = units(seed, length)
        query = [units(seed + 1, a), copy, units(seed + 2, b)]
        video = [units(seed + 3, c), copy, units(seed + 4, d)]

        (box,) = boxes(query, video)

        assert box == pytest.approx((a, a + length, c, c + length), abs=1)


def test_a_copy_from_end_to_end_is_not_halved():
    video = units(0, 60)
    query = video.copy()
    query[30:] = 0.8 * video[30:] + 0.2 * units(1, 30)
    assert boxes([query], [video]) == [(0, 60, 0, 60)]
    (halved,) = boxes([query], [video], TrajectorySettings(highest_mean=1, skip_cost=100))
    assert halved[1] - halved[0] < 35


def test_each_airing_is_a_segment():
    advert = units(0, 20)
    video = [units(1, 30), advert, advert, units(2, 7), advert]
    assert boxes([advert], video) == [(0, 20, start, start + 20) for start in (30, 50, 77)]


def test_a_path_steps_over_a_unit_that_one_video_lacks():
    video = units(0, 50)
    assert boxes([video[:20], video[21:]], [video]) == [(0, 49, 0, 50)]


def test_a_one_cell_path_has_a_segment():
    paper = TrajectorySettings(padding_units=0, min_evidence=0)
    video = units(0, 9)
    best = find_segments(video[4:5], video, paper)[0]
    assert (list(best.rows), list(best.columns)) == ([0], [4])
    assert best.score(0) == pytest.approx(1)


def test_steady_motion_is_no_evidence():
    pan = [units(0, 1)] * 60
    assert boxes(pan, pan) == []
    assert boxes(pan, pan, TrajectorySettings(min_evidence=0)) != []


@pytest.mark.parametrize("other", [units(1, 300), np.zeros((9, 100), np.float32), units(1, 0)])
def test_unrelated_blank_and_empty_videos_match_nothing(other):
    assert boxes([units(0, 300)], [other]) == boxes([other], [units(0, 300)]) == []
