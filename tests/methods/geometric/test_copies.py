"""Whole comparisons of drawn footage, edited in known ways."""

from itertools import count, pairwise

import cv2
import numpy as np
import pytest

import vcd
from tests.methods.geometric.frames import inset, times
from vcd.demo.scenes import FPS, HEIGHT, WIDTH, film
from vcd.media.encoding import write_video

SIZE = (WIDTH, HEIGHT)


def stamped(frame):
    picture = cv2.rectangle(frame.copy(), (20, 14), (300, 64), (20, 20, 120), -1)
    cv2.putText(picture, "NEWS 24 LIVE", (30, 52), 0, 1.2, (255, 255, 255), 3)
    cv2.rectangle(picture, (40, 306), (600, 346), (0, 0, 0), -1)
    return cv2.putText(picture, "Markets close higher again", (60, 336), 0, 1, (255, 220, 0), 2)


def panned(frame, number):
    left = int(130 + 125 * np.sin(number / 30))
    return cv2.resize(frame[40:256, left : left + 384], SIZE)


def tilted(frame):
    return cv2.warpAffine(frame, cv2.getRotationMatrix2D((320, 180), -30, 1), SIZE)


def captioned(frame, number):
    picture = frame.copy()
    for row in range(4):
        place = 40, (HEIGHT * (row + 1) // 4 - 2 * number) % HEIGHT
        for colour, thickness in ((0, 9), (255, 3)):
            cv2.putText(picture, "on and on it rolls", place, 0, 1.8, (colour,) * 3, thickness)
    return picture


EDITS = {
    "mirrored": (lambda frame, *_: frame[:, ::-1].copy(), True, 0),
    "upside down": (lambda frame, *_: frame[::-1].copy(), True, 180),
    "tilted": (lambda frame, *_: tilted(frame), False, 30),
    "negative": (lambda frame, *_: 255 - frame, False, 0),
    "inset": (lambda frame, background, _: inset(frame, background), False, 0),
    "squeezed": (lambda f, background, _: inset(f, background, 0, 0, (320, 360)), False, 0),
    "covered": (lambda f, cover, _: stamped(inset(cover, f, 200, 90, (300, 170))), False, 0),
    "rolling captions": (lambda frame, _, number: captioned(frame, number), False, 0),
    "blended": (lambda frame, other, _: cv2.addWeighted(frame, 0.6, other, 0.4, 0), False, 0),
    "moving crop": (lambda frame, _, number: panned(frame, number), False, 0),
}


@pytest.mark.parametrize("edit_is_query", [False, True])
@pytest.mark.parametrize("name", EDITS)
def test_an_edited_copy_is_found_to_the_frame(compare, original, other, name, edit_is_query):
    edit, mirrored, rotation = EDITS[name]
    copy = [edit(frame, other[n], n) for n, frame in enumerate(original[3 * FPS : 10 * FPS])]
    edited = other[-50:] + copy + other[-100:-75]
    if edit_is_query:
        (match,) = compare(edited, original)
        assert times(match) == pytest.approx((2, 9, 3, 10), abs=0.1)
    else:
        (match,) = compare(original, edited)
        assert times(match) == pytest.approx((3, 10, 2, 9), abs=0.1)
    assert match.mirrored == mirrored
    assert abs(match.rotation) == pytest.approx(rotation, abs=2)
    assert match.score > 0.8
    assert not match.still


def test_the_edit_is_told_from_query_to_video(compare, original, other):
    clip = original[: 5 * FPS]
    (match,) = compare(clip, map(inset, clip, other, strict=False))
    assert match.query_box == pytest.approx((0, 0, 1, 1), abs=0.02)
    assert match.video_box == pytest.approx((380 / 640, 30 / 360, 620 / 640, 166 / 360), abs=0.02)
    (match,) = compare(clip, map(tilted, clip))
    assert match.rotation == pytest.approx(30, abs=1)


@pytest.mark.parametrize("speed", [0.25, 0.5, 0.77, 1.31, 2, 4])
def test_any_speed_is_measured(compare, original, speed):
    (match,) = compare(original, [original[int(n)] for n in np.arange(2 * FPS, 10 * FPS, speed)])
    assert times(match) == pytest.approx((2, 10, 0, 8 / speed), abs=0.12)
    assert match.speed == pytest.approx(speed, rel=0.02)


@pytest.mark.parametrize("recording_is_query", [False, True])
def test_each_airing_is_one_row(compare, original, other, recording_is_query):
    advert, gap = original[: 5 * FPS], other[: 2 * FPS]
    recording = gap + advert + advert + gap + advert[: 3 * FPS] + gap + advert + gap + advert
    wanted = [(0, 5, 2, 7), (0, 5, 7, 12), (0, 3, 14, 17), (0, 5, 19, 24), (0, 5, 26, 31)]
    if recording_is_query:
        found = sorted(times(match) for match in compare(recording, advert))
        found = [(*row[2:], *row[:2]) for row in found]
    else:
        found = [times(match) for match in compare(advert, recording)]
    assert np.array(found) == pytest.approx(np.array(wanted), abs=0.1)


def test_a_long_copy_is_parted_where_it_is_interrupted(compare, other):
    def small(frames):
        return [cv2.resize(frame, (256, 144), interpolation=cv2.INTER_AREA) for frame in frames]

    long = small(film(3, 90))
    first, second = compare(long, long[: 50 * FPS] + small(other[: 8 * FPS]) + long[58 * FPS :])
    assert times(first) == pytest.approx((0, 50, 0, 50), abs=0.1)
    assert times(second) == pytest.approx((58, 90, 58, 90), abs=0.1)


def test_a_shared_logo_is_no_match(compare, original, other):
    assert compare(map(stamped, original), map(stamped, other)) == []


def fixed_camera(scenery, seed, seconds):
    """Two figures that wander over one scene."""
    steps = np.random.default_rng(seed).normal(0, 1, (seconds * FPS, 4))
    paths = cv2.GaussianBlur(steps, (1, 0), sigmaX=1, sigmaY=15) * 550 + (320, 180, 320, 180)
    for x, y, u, v in paths.astype(int).tolist():
        picture = cv2.ellipse(scenery.copy(), (x, y), (12, 30), 0, 0, 360, (240, 240, 240), -1)
        yield cv2.ellipse(picture, (u, v), (14, 26), 0, 0, 360, (10, 10, 10), -1)


def test_a_fixed_camera_matches_only_at_the_right_moment(compare, original):
    day = list(fixed_camera(original[0], 1, 40))
    (match,) = compare(day[27 * FPS : 33 * FPS], day)
    assert times(match) == pytest.approx((0, 6, 27, 33), abs=0.1)
    assert compare(fixed_camera(original[0], 2, 8), day) == []


@pytest.mark.parametrize("copy_is_query", [True, False])
def test_a_shaken_fixed_camera_is_placed(compare, original, copy_is_query):
    def shaken(frame, number):
        left, top = round(55 + 20 * np.sin(number / 6)), round(30 + 10 * np.sin(number / 7))
        return cv2.resize(frame[top : top + 298, left : left + 530], SIZE)

    day = list(fixed_camera(original[0], 3, 16))
    copy = list(map(shaken, day[8 * FPS :], count()))
    (match,) = compare(*(copy, day)[:: 1 if copy_is_query else -1])
    wanted = (0, 8, 8, 16) if copy_is_query else (8, 16, 0, 8)
    assert times(match) == pytest.approx(wanted, abs=0.15)


def test_an_empty_room_that_people_enter_in_fits_is_no_still(compare, original):
    def day(seed, empty_seconds):
        views = [original[0], *list(fixed_camera(original[0], seed, 10))[::35]]
        yield from [views[0]] * empty_seconds * FPS
        for view, following in pairwise(views):
            for share in np.minimum(np.arange(40) / 5, 1):
                yield cv2.addWeighted(view, 1 - share, following, share, 0)

    assert compare(day(1, 3), day(2, 3)) == []


def test_rolling_captions_do_not_make_another_day_a_copy(compare, original):
    day, other_day = fixed_camera(original[0], 1, 20), fixed_camera(original[0], 2, 10)
    assert compare(map(captioned, other_day, count()), day) == []


def test_a_shared_clock_does_not_make_an_empty_room_a_busy_one(compare, original):
    def clocked(frame, number):
        picture = cv2.rectangle(frame.copy(), (400, 10), (630, 60), (0, 0, 0), -1)
        clock = f"12:{number // FPS:02}.{number % FPS * 4:02}"
        return cv2.putText(picture, clock, (410, 50), 0, 1.3, (255, 255, 255), 3)

    empty, busy = [original[0]] * 10 * FPS, fixed_camera(original[0], 1, 10)
    assert compare(map(clocked, empty, count()), map(clocked, busy, count())) == []


def swaying(scenery, seed, seconds):
    """The middle of a scene, moved by a fraction of a pixel."""
    steps = np.random.default_rng(seed).normal(0, 1, (seconds * FPS, 2))
    for x, y in cv2.GaussianBlur(steps, (1, 0), sigmaX=1, sigmaY=20) * 7:
        moved = cv2.warpAffine(scenery, np.array([[1, 0, x], [0, 1, y]]), SIZE)
        picture = scenery.copy()
        picture[60:320, 220:440] = moved[60:320, 220:440]
        yield picture


def test_faint_motion_places_a_copy(compare, original):
    day = list(swaying(original[0], 1, 30))
    (match,) = compare(day[9 * FPS : 23 * FPS], day)
    assert times(match) == pytest.approx((0, 14, 9, 23), abs=0.2)
    assert match.score > 0.5


def test_a_slow_zoom_is_matched_at_its_own_speed(compare, original):
    def zoomed(number):
        matrix = cv2.getRotationMatrix2D((320, 180), 0, 1.2 ** (number / FPS / 4))
        return cv2.warpAffine(original[0], matrix, SIZE)

    flight = [zoomed(number) for number in range(20 * FPS)]
    (match,) = compare(map(tilted, flight[5 * FPS : 15 * FPS]), flight)
    assert match.speed == pytest.approx(1, abs=0.03)
    assert times(match) == pytest.approx((0, 10, 5, 15), abs=0.3)


def test_a_still_of_a_moving_scene_is_no_match(compare, original):
    day = list(fixed_camera(original[0], 1, 10))
    assert compare([day[100]] * 5 * FPS, day) == []
    assert compare([original[100]] * 5 * FPS, original) == []


def colour_bars():
    colours = [(r, g, b) for g in (190, 0) for r in (190, 0) for b in (190, 0)][:7]
    rows = np.array([colours] * 8 + [colours[::-1]] + [[(n * 30,) * 3 for n in range(7)]] * 3)
    return cv2.resize(rows.astype(np.uint8), SIZE, interpolation=cv2.INTER_NEAREST)


BLANKS = {
    "black": np.zeros((HEIGHT, WIDTH, 3), np.uint8),
    "blue": np.full((HEIGHT, WIDTH, 3), (0, 0, 200), np.uint8),
    "bars": colour_bars(),
}


@pytest.mark.parametrize("name", BLANKS)
def test_blank_pictures_are_no_match_on_their_own(compare, original, other, name):
    leader = [BLANKS[name]] * 4 * FPS
    assert compare(leader + original[:50], leader + other[:50]) == []
    with pytest.raises(vcd.VcdError, match="nothing to search for"):
        compare(leader, leader + other[:50])


def test_a_query_too_short_to_search_says_so(compare, original):
    with pytest.raises(vcd.VcdError, match="too short"):
        compare(original[:12], original[:100])


WORDS = "sales costs staff growth north plans risks margin orders targets review supply".split()  # noqa: SIM905


def slide(number, seconds):
    picture = np.full((HEIGHT, WIDTH, 3), 245, np.uint8)
    picture[:70], picture[335:] = (20, 50, 120), (200, 200, 200)
    cv2.putText(picture, "Quarterly report", (30, 48), 0, 1.1, (255, 255, 255), 2, cv2.LINE_AA)
    cv2.circle(picture, (590, 35), 22, (250, 180, 0), -1, cv2.LINE_AA)
    rng = np.random.default_rng(number)
    for row in range(3):
        line = "- " + " ".join(rng.choice(WORDS, 3))
        cv2.putText(picture, line, (50, 130 + 50 * row), 0, 0.7, (30, 30, 30), 1, cv2.LINE_AA)
    return [picture] * round(seconds * FPS)


@pytest.fixture(scope="module")
def talk():
    return slide(1, 6) + slide(2, 14) + slide(3, 5) + slide(4, 7) + slide(5, 6)


def test_a_slide_is_found_once_for_as_long_as_it_is_shown(compare, talk):
    (match,) = compare([cv2.resize(frame, (480, 270)) for frame in slide(2, 4)], talk)
    assert times(match) == pytest.approx((0, 4, 6, 20), abs=0.1)
    assert match.still
    assert match.score <= 0.5


def test_a_run_of_slides_is_timed_by_its_changes(compare, talk):
    (match,) = compare(talk[17 * FPS : 34 * FPS], talk)
    assert times(match) == pytest.approx((0, 17, 17, 34), abs=0.1)
    assert not match.still
    assert match.score > 0.5


def test_other_slides_on_the_same_template_are_no_match(compare, talk):
    assert compare(slide(6, 4), talk) == []
    assert compare(slide(6, 3) + slide(7, 5) + slide(8, 7), talk) == []


def test_a_quick_rhythm_is_matched_on_the_right_beat(compare, original):
    def dance(number):
        beat = 2 * np.pi * number / 22
        x, y = 320 + 90 * np.sin(beat) + 25 * np.sin(beat / 3.7), 180 + 25 * np.sin(beat / 2.3)
        return cv2.ellipse(
            original[0].copy(), (int(x), int(y)), (25, 70), 0, 0, 360, (250,) * 3, -1
        )

    frames = [dance(number) for number in range(10 * FPS)]
    (match,) = compare(frames[13:], frames)
    assert times(match) == pytest.approx((0, 9.48, 0.52, 10), abs=0.1)


@pytest.mark.parametrize("removed", [15, 25, 50])
def test_a_jump_cut_gives_a_row_for_each_side(compare, original, removed):
    rows = compare(original[50:150] + original[150 + removed : 300], original)
    resumes = 6 + removed / FPS
    wanted = [(0, 4, 2, 6), (4, 16 - resumes, resumes, 12)]
    assert np.array([times(row) for row in rows]) == pytest.approx(np.array(wanted), abs=0.15)


@pytest.mark.parametrize("removed", [25, 50])
def test_a_jump_beside_a_shared_cut_gives_a_row_for_each_side(compare, removed):
    original = list(film(4, 12))
    rows = compare(original[50:151] + original[151 + removed :], original)
    resumes = 6.04 + removed / FPS
    wanted = [(0, 4.04, 2, 6.04), (4.04, 16.04 - resumes, resumes, 12)]
    assert np.array([times(row) for row in rows]) == pytest.approx(np.array(wanted), abs=0.15)


def test_an_airing_under_a_banner_is_whole_beside_a_clean_one(compare, original, other):
    covered = [inset(other[0], frame, 0, 270, (640, 90)) for frame in original[:150]]
    rows = compare(original[:300], original[:150] + covered + original[150:300])
    wanted = [(0, 6, 0, 6), (0, 12, 6, 18)]
    assert np.array([times(row) for row in rows]) == pytest.approx(np.array(wanted), abs=0.15)


@pytest.mark.parametrize("piece_is_query", [False, True])
def test_times_lie_within_a_piece_that_begins_and_ends_beside_cuts(
    compare, original, other, piece_is_query
):
    whole = other[:50] + original[:125] + other[-50:]
    (match,) = compare(*(whole[54:171], whole)[:: 1 if piece_is_query else -1])
    wanted = (0, 4.68, 2.16, 6.84) if piece_is_query else (2.16, 6.84, 0, 4.68)
    assert times(match) == pytest.approx(wanted, abs=0.05)


def test_a_short_excerpt_is_found_beside_a_whole_airing(compare, original, other):
    advert, gap = original[: 8 * FPS], other[: 2 * FPS]
    _, excerpt = compare(advert, gap + advert + gap + advert[75:130] + gap)
    assert times(excerpt) == pytest.approx((3, 5.2, 12, 14.2), abs=0.1)


def test_a_slide_shown_again_is_found_again(compare):
    rows = compare(slide(1, 3), slide(1, 8) + slide(2, 8) + slide(1, 8))
    assert [times(row)[2:] for row in rows] == [(0, 8), (16, 24)]


def test_a_slide_is_timed_at_one_frame_a_second(tmp_path):
    talk = (slide(1, 9) + slide(2, 3) + slide(3, 4))[::FPS]
    query = write_video(tmp_path / "query.mp4", slide(2, 4))
    (match,) = vcd.compare(query, write_video(tmp_path / "video.mp4", talk, fps=1))
    assert times(match) == (0, 4, 9, 12)


def test_a_jerky_copy_is_one_row(compare, original):
    (match,) = compare(original, [original[int(n * 8 / FPS) * FPS // 8] for n in range(50, 300)])
    assert times(match) == pytest.approx((2, 12, 0, 10), abs=0.15)
