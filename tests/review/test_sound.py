import csv
import shutil

import av
import cv2
import numpy as np
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from tests.made_up_scan import match, write_scan
from tests.media.footage import ffmpeg
from tests.review.test_page import export, show
from vcd.demo.music import music
from vcd.demo.scenes import card
from vcd.media.encoding import SOUND_RATE, write_sound, write_video
from vcd.media.identity import content_id
from vcd.review.page import write_report

SOUND_ONLY = {"evidence": "sound", "sound": "same", "best": False}


def copy_of(query, video, in_query=(0, 2), in_video=(0, 2), **more):
    ids = {"query_id": content_id(query), "video_id": content_id(video)}
    return match(str(query), str(video), in_query, in_video, **ids, **more)


def drawn(out, row):
    (folder,) = write_report(write_scan(out, [row]), None, 1).parent.glob("pictures/*")
    return folder


def likeness(preview, samples):
    with av.open(preview) as container:
        heard = np.hstack([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    return np.corrcoef(heard[: len(samples)], samples)[0, 1]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    return write_video(path, card("CLIP", 2), sound=music(1, 0, 2))


def test_the_tracks_that_fit_are_previewed_over_the_same_stretch(tmp_path):
    song = write_sound(tmp_path / "song.m4a", music(1, 0, 12))
    write_sound(tmp_path / "dub.m4a", music(2, 0, 10))
    write_sound(tmp_path / "mute.m4a", np.zeros(10 * SOUND_RATE))
    write_sound(tmp_path / "part.m4a", music(1, 2, 12))
    write_video(tmp_path / "frame.mp4", card("ONE FRAME", 0.04))
    inputs = "-i mute.m4a -i dub.m4a -i part.m4a -i frame.mp4"
    video = ffmpeg(tmp_path, f"{inputs} -map 3 -map 0 -map 1 -map 2 -c copy", "tracks.mp4")
    folder = drawn(tmp_path / "out", copy_of(song, video, (2, 12), (0, 10), **SOUND_ONLY))
    for side in ("query", "video"):
        assert likeness(folder / f"{side}.m4a", music(1, 3, 11)) > 0.9


def test_spectrograms_line_up_under_a_change_of_speed_and_pitch(tmp_path):
    song = write_sound(tmp_path / "song.m4a", music(1, 0, 6))
    fast = ffmpeg(tmp_path, "-i song.m4a -af atrim=1,asetpts=N/SR/TB,asetrate=40000", "fast.wav")
    row = copy_of(song, fast, (1, 6), (0, 4), speed=1.25, pitch=3.9, **SOUND_ONLY)
    image = cv2.imread(str(drawn(tmp_path / "out", row) / "spectrograms.jpg"), 0)
    assert np.corrcoef(image[:160].ravel(), image[-160:].ravel())[0, 1] > 0.9


def test_each_side_plays_by_its_key_and_only_when_asked(page, tmp_path, clip):
    song = ffmpeg(tmp_path, f"-i {clip}", "song.mp3")
    both = copy_of(clip, clip, evidence="both", sound="same")
    show(page, tmp_path / "out", [both, copy_of(clip, song, score=0.5, **SOUND_ONLY)], 2)
    sound = page.locator("#sound")
    expect(page.locator("#facts")).to_contain_text("found by picture and sound · same sound")
    expect(sound).to_have_js_property("paused", True)
    for side in ("query", "video"):
        page.keyboard.press(side[0])
        assert sound.get_attribute("src").endswith(f"{side}.m4a")
        expect(sound).not_to_have_js_property("currentTime", 0)
    page.keyboard.press("j")
    assert sound.evaluate("sound => sound.paused")
    expect(page.locator("#spectra")).to_have_js_property("naturalWidth", 1152)
    expect(page.locator("#still")).to_be_hidden()
    expect(page.locator("#facts")).not_to_contain_text("better")
    expect(page.locator(".match .badge")).to_have_text("sound only")
    page.keyboard.press("Space")
    expect(page.locator("#playhead.query")).to_be_visible()
    expect(page.locator("#playhead.video")).to_be_visible()
    page.click("#video-listen")
    assert sound.evaluate("sound => sound.paused")


def test_sound_that_is_unreadable_or_absent_leaves_the_rest(page, tmp_path, clip):
    whole = ffmpeg(tmp_path, f"-i {clip} -c copy", "whole.mkv").read_bytes()
    (tmp_path / "odd.mkv").write_bytes(whole.replace(b"A_AAC", b"A_XYZ"))
    mute = write_video(tmp_path / "mute.mp4", card("CLIP", 2))
    rows = [copy_of(clip, tmp_path / "odd.mkv"), copy_of(clip, mute, score=0.5)]
    show(page, tmp_path / "out", rows, 2)
    for words in ("sound cannot be read", "no sound"):
        expect(page.locator("#video-unheard")).to_have_text(words)
        expect(page.locator("#still")).to_be_visible()
        expect(page.locator("#query-listen")).to_be_visible()
        expect(page.locator("#video-listen")).to_be_hidden()
        page.keyboard.press("j")


def test_the_last_picture_is_shown_while_the_sound_goes_on(tmp_path, clip):
    write_video(tmp_path / "short.mp4", card("CLIP", 0.4))
    video = ffmpeg(tmp_path, f"-i short.mp4 -i {clip} -map 0:v -map 1:a -c copy", "held.mp4")
    folder = drawn(tmp_path / "out", copy_of(clip, video, evidence="both"))
    assert (folder / "preview.mp4").exists()
    assert likeness(folder / "video.m4a", music(1, 0, 2)) > 0.9


def test_a_second_report_needs_no_files(page, tmp_path, clip):
    gone = shutil.copy(clip, tmp_path / "gone.mp4")
    row = copy_of(clip, gone, **SOUND_ONLY)
    drawn(tmp_path / "out", row)
    gone.unlink()
    show(page, tmp_path / "out", [row], 1)
    expect(page.locator("#spectra")).to_be_visible()
    expect(page.locator("#video-listen")).to_be_visible()


@pytest.mark.parametrize("is_older", [False, True])
def test_the_export_has_the_columns_on_sound(page, tmp_path, is_older):
    columns = {"evidence": "sound", "sound": "different", "pitch": -1.5}
    out = write_scan(tmp_path, [match("q.mp3", "v.ogg", **columns)])
    if is_older:
        table = tmp_path / "matches/matches.parquet"
        pq.write_table(pq.read_table(table).drop_columns(list(columns)), table)
    page.goto(write_report(out, None, 1).as_uri())
    with export(page, "matches").open(encoding="utf-8-sig", newline="") as exported:
        (row,) = csv.DictReader(exported)
    expected = ["", "", ""] if is_older else ["sound", "different", "-1.5"]
    assert [row[name] for name in columns] == expected
