"""Drawn footage, reused as editors do: in short shots, paused, backwards, small and looped."""

from fractions import Fraction

import cv2
import numpy as np
import pytest

import vcd
from tests.methods.geometric.frames import inset, times
from vcd.demo.scenes import FPS, HEIGHT, WIDTH, film
from vcd.media.encoding import write_video

BOTH_WAYS = pytest.mark.parametrize("edit_is_query", [False, True])


@pytest.fixture
def rows(compare, edit_is_query):
    """The times in the edit and then in the work, in the edit's order."""

    def run(edit, work):
        if edit_is_query:
            return np.array(sorted(times(match) for match in compare(edit, work)))
        return np.array(sorted(times(m)[2:] + times(m)[:2] for m in compare(work, edit)))

    return run


def halved(frame):
    return cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module")
def work():
    return list(map(halved, film(5, 30)))


def card(seconds):
    picture = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
    cv2.putText(picture, "COMING SOON", (150, 190), 0, 1.5, (0, 0, 0), 3)
    return [halved(picture)] * seconds * FPS


@BOTH_WAYS
def test_each_short_shot_of_a_trailer_is_a_row(rows, work):
    trailer, wanted = card(1), []
    for start, frames in (560, 30), (60, 18), (330, 25), (170, 20), (680, 34):
        wanted.append((len(trailer), len(trailer) + frames, start, start + frames))
        trailer += work[start : start + frames] + card(frames == 25)
    assert rows(trailer, work) == pytest.approx(np.array(wanted) / FPS, abs=0.1)


def test_a_shot_at_rest_counts_only_among_proven_ones(compare, work):
    held = [*work[:300], *[work[400]] * 30, *work[500:]]
    shots = [held[start : start + 30] for start in (60, 200, 300, 450)]
    found = compare(held, [frame for shot in shots for frame in shot])
    assert [match.still for match in found] == [False, False, True, False]
    assert found[2].spans[1] == pytest.approx((60 / FPS, 90 / FPS), abs=0.2)
    assert not any(match.still for match in compare(held, shots[2] + shots[3]))


@BOTH_WAYS
@pytest.mark.parametrize("through_black", [False, True])
def test_shots_are_found_between_their_transitions(rows, work, through_black):
    starts, edit, overlap = (560, 60, 330), [], 10
    for start in starts:
        shot = work[start : start + 60]
        for n, (old, new) in enumerate(zip(edit[-overlap:], shot, strict=False)):
            share = (n + 0.5) / overlap
            weights = (
                np.clip([1 - 2 * share, 2 * share - 1], 0, 1)
                if through_black
                else (1 - share, share)
            )
            shot[n] = cv2.addWeighted(old, weights[0], new, weights[1], 0)
        edit = edit[:-overlap] + shot
    found = rows(edit, work)
    middles = np.array([(0, 55), (55, 105), (105, 160)]) / FPS
    assert found[:, :2] == pytest.approx(middles, abs=overlap / 2 / FPS + 0.05)
    offsets = (np.array(starts) - (0, 50, 100)) / FPS
    assert found[:, 2] - found[:, 0] == pytest.approx(offsets, abs=0.1)


@BOTH_WAYS
def test_a_pause_belongs_to_no_row(rows, work):
    work = work[:400]
    paused = work[100:200] + [work[200]] * 3 * FPS + work[200:300]
    wanted = np.array([(0, 4, 4, 8), (7, 11, 8, 12)])
    assert rows(paused, work) == pytest.approx(wanted, abs=0.2)


@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_that_plays_backwards_says_so(compare, original, other, order):
    edit = other[:40] + original[75:225][::-1] + other[-40:]
    (match,) = compare(*(edit, original)[::order])
    wanted = (1.6, 7.6, 3, 9) if order == 1 else (3, 9, 1.6, 7.6)
    assert times(match) == pytest.approx(wanted, abs=0.12)
    assert match.backwards


@BOTH_WAYS
def test_an_inset_of_a_fifth_of_the_width_is_found(rows, original, other):
    pairs = zip(original[75:275], other, strict=False)
    edit = [inset(frame, room, 480, 250, (128, 72)) for frame, room in pairs]
    assert rows(edit, original) == pytest.approx(np.array([(0, 8, 3, 11)]), abs=0.15)


@BOTH_WAYS
@pytest.mark.parametrize("frames", [15, 110])
def test_a_replaced_stretch_is_in_no_row(rows, work, frames):
    edit = work[:400] + card(5)[:frames] + work[400 + frames :]
    resumes = 16 + frames / FPS
    wanted = np.array([(0, 16, 0, 16), (resumes, 30, resumes, 30)])
    assert rows(edit, work) == pytest.approx(wanted, abs=0.1)


@BOTH_WAYS
def test_a_slow_pan_is_placed_at_its_own_moment(rows, original):
    view = cv2.resize(np.hstack([original[0], original[-1]]), None, fx=1.3, fy=1.3)
    shifts = (np.array([[1, 0, -0.3 * n], [0, 1, -40]]) for n in range(30 * FPS))
    pan = [halved(cv2.warpAffine(view, shift, (WIDTH, HEIGHT))) for shift in shifts]
    edit = [cv2.resize(frame, (256, 144)) for frame in pan[13 * FPS : 21 * FPS]]
    assert rows(edit, pan) == pytest.approx(np.array([(0, 8, 13, 21)]), abs=0.2)


@pytest.mark.parametrize("seconds", [3, 4])
def test_the_turns_of_an_ident_leave_no_gap_in_its_loop(compare, original, seconds):
    turn = list(map(halved, original[: seconds * FPS]))
    starts, ends = np.array([times(match)[2:] for match in compare(turn * 3, turn * 18)]).T
    assert starts[1:] == pytest.approx(ends[:-1], abs=0.1)
    assert (starts[0], ends[-1]) == pytest.approx((0, 18 * seconds), abs=seconds + 0.1)


@pytest.mark.parametrize("period", [2, 4])
def test_a_copy_with_a_frame_every_few_seconds_is_one_row(tmp_path, work, period):
    query = write_video(tmp_path / "a.mp4", work[50 :: period * FPS], fps=Fraction(1, period))
    (match,) = vcd.compare(query, write_video(tmp_path / "b.mp4", work))
    assert times(match) == pytest.approx((0, 28, 2, 30), abs=0.2)


def test_a_still_costs_by_its_frames_and_not_its_length(tmp_path, original, other):
    query = write_video(tmp_path / "query.mp4", [original[0], other[0]], fps=Fraction(1, 3600))
    video = write_video(tmp_path / "video.mp4", original[100:150] + [other[0]] * 4 * FPS)
    (match,) = vcd.compare(query, video)
    assert times(match) == pytest.approx((3600, 7200, 2, 6), abs=0.1)
    assert match.still
