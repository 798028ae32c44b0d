import tracemalloc

import cv2
import numpy as np
import pytest

from vcd.methods.trajectory.bags import direction_histograms, slices, subshots
from vcd.methods.trajectory.keyframes import global_k_means, keyframes
from vcd.methods.trajectory.shots import colour_histogram, mark_shots
from vcd.methods.trajectory.tracks import RATE, Step, classify, track
from vcd.methods.trajectory.words import count_words, tf_idf, train_words
from vcd.settings.trajectory import TrajectorySettings


def pan(right, down, frames, tint=(1, 0.4, 0.2), first=0):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 200, (106, 188)), (0, 0), 2)
    picture = (noise.clip(0, 255)[..., None] * tint).astype(np.uint8)
    for number in range(frames):
        yield (first + number) / RATE, np.roll(picture, (down * number, right * number), (0, 1))


def two_shots():
    return [*pan(1, 1, 13), *pan(-1, -1, 27, tint=(0.2, 0.4, 1), first=13)]


def test_the_colour_histogram_has_eight_hues_four_saturations_and_four_values():
    dim_green = np.full((4, 4, 3), (0, 100, 0), np.uint8)
    assert colour_histogram(dim_green) == pytest.approx(np.isin(range(16), [2, 11, 13]) / 3)


def test_a_change_of_colour_starts_a_shot_and_motion_does_not():
    assert [p.time for p in mark_shots(two_shots(), 0.2) if p.starts_shot] == [0, 1.3]


@pytest.mark.parametrize("clusters", range(1, 6))
def test_global_k_means_finds_the_clusters_and_their_middle_frames(clusters):
    rng = np.random.default_rng(clusters)
    centres = rng.random((clusters, 16))
    nudges = rng.normal(0, 0.002, (clusters, 1, 16)) * np.array([-1, 0, 1])[:, None]
    colours = (centres[:, None] + nudges).reshape(-1, 16)

    assert np.sort(global_k_means(colours, 0.02), 0) == pytest.approx(np.sort(centres, 0))
    assert list(keyframes(colours, 0.02)) == list(range(1, 3 * clusters, 3))


def test_the_papers_example_trajectory():
    moves = np.array([[1, 1], [1, -1], [-1, -1], [-2, -1]])
    directions, _ = classify(moves, still=0.1)
    assert list(directions) == [4, 1, 2, 2]
    steps = [
        Step(0, False, False, np.array([7]), np.array([one]), np.ones(1)) for one in directions
    ]
    assert direction_histograms(steps).tolist() == [[0, 0.25, 0.5, 0, 0.25]]


@pytest.mark.parametrize(
    ("right", "down", "direction"), [(2, -1, 1), (-1, -3, 2), (-4, 1, 3), (1, 1, 4), (0, 0, 0)]
)
def test_tracks_follow_the_picture(right, down, direction):
    steps = list(track(pan(right, down, 8), TrajectorySettings()))
    directions = np.concatenate([step.directions for step in steps])
    assert len(directions) > 700
    assert np.mean(directions == direction) > 0.97


@pytest.mark.parametrize("bags", [slices, subshots])
def test_bags_cover_the_video_and_none_crosses_a_cut(bags):
    found = list(bags(track(two_shots(), TrajectorySettings())))
    assert [0, *(bag.end for bag in found)] == pytest.approx([*(bag.start for bag in found), 4])
    assert [bag.start for bag in found if bag.starts_shot] == [0, 1.3]
    for direction, in_first_shot in ((4, True), (2, False)):
        shot = [bag.trajectories for bag in found if (bag.start < 1.3) == in_first_shot]
        assert np.concatenate(shot)[:, direction].mean() > 0.97


@pytest.mark.parametrize("bags", [slices, subshots])
def test_memory_does_not_grow_with_the_length_of_a_shot(bags):
    def peak(frames):
        tracemalloc.start()
        for _ in bags(track(pan(1, 1, frames), TrajectorySettings(points=40))):
            pass
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(400) < 1.2 * peak(80)


def test_cosines_are_those_of_equation_1():
    rng = np.random.default_rng(0)
    counts, idf = rng.integers(0, 9, (6, 20)), rng.random(20)
    weights = counts / counts.sum(axis=1, keepdims=True) * idf
    lengths = np.linalg.norm(weights, axis=1)
    vectors = tf_idf(counts, idf, power=1)
    assert vectors @ vectors.T == pytest.approx(weights @ weights.T / np.outer(lengths, lengths))


def test_a_word_weighs_less_the_more_documents_hold_it():
    common, rare = np.eye(5)[[1]], np.eye(5)[[3]]
    codebook = train_words([common] * 7 + [np.vstack([common, *[rare] * 50])], 100, seed=0)
    weights = [codebook["idf"] @ count_words(one, codebook["centres"]) for one in (common, rare)]
    assert weights == pytest.approx(np.log([10 / 9, 10 / 2]))


def test_an_archive_in_which_nothing_moves_still_gives_a_whole_codebook():
    codebook = train_words([], 100, seed=0)
    assert len(np.unique(codebook["centres"], axis=0)) == 100
    assert (codebook["idf"] > 0).all()
