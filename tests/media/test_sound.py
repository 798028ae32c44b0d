"""The sound is a short beep at each whole second, whose pitch tells which second it is."""

import numpy as np
import pytest

from tests.media.footage import H264, ffmpeg, multiplex, overwrite, position_at
from vcd.media.sound import Sound
from vcd.media.subtitles import cues
from vcd.media.video import Video

RATE = 8000
BEEPS = "aevalsrc='0.5*sin(2*PI*(400+100*floor(t))*t)*lt(mod(t,1),0.2)':s=32000:d=16"


@pytest.fixture(scope="module")
def film(plain, tmp_path_factory):
    arguments = f'-i {plain} -f lavfi -i "{BEEPS}" -map 0:v -map 1 -c:v copy -c:a pcm_s16le'
    return ffmpeg(tmp_path_factory.mktemp("beeps"), arguments, "film.mov")


def read(path, start=0.0, end=np.inf, programme=None):
    with Video(path, programme=programme) as video:
        sound = Sound(video, video.streams.sound[0].number)
        blocks = list(sound.blocks(RATE, start, end))
        picture_start = video.probe.start
    ends = [block.time + block.samples.shape[1] / RATE for block in blocks]
    assert [block.time for block in blocks[1:]] == pytest.approx(ends[:-1])
    assert all(b.samples.dtype == np.float32 and b.samples.shape[1] <= RATE for b in blocks)
    return blocks, sound.damage, picture_start


def beeps(blocks):
    """For each beep, the second that its pitch tells and when it begins."""
    samples = np.concatenate([block.samples[0] for block in blocks])
    loud = np.flatnonzero(np.abs(samples) > 0.15)
    onsets = loud[np.diff(loud, prepend=-RATE) > RATE // 10]
    pitches = [np.abs(np.fft.rfft(samples[at : at + 800], RATE)).argmax() for at in onsets]
    return [
        (round((pitch - 400) / 100), blocks[0].time + at / RATE)
        for pitch, at in zip(pitches, onsets, strict=True)
    ]


def assert_beeps(blocks, seconds, shift, within):
    told, times = zip(*beeps(blocks), strict=True)
    assert list(told) == list(seconds)
    assert np.array(times) - told == pytest.approx(shift, abs=within)


@pytest.mark.parametrize(
    ("name", "arguments", "within"),
    [
        ("a.mp4", "-c:v copy -c:a aac", 0.002),
        ("a.mkv", "-c:v copy -c:a libopus", 0.01),
        ("b.mkv", "-c:v copy -c:a libvorbis", 0.01),
        # These do not say how long the encoder's priming is.
        ("a.ts", "-c:v copy -c:a aac", 0.04),
        ("a.mpg", "-c:v mpeg2video -bf 2 -c:a mp2", 0.01),
        ("a.avi", "-c:v mpeg4 -c:a libmp3lame", 0.05),
        ("a.flv", "-c:v copy -c:a aac", 0.04),
    ],
)
def test_sound_is_in_step_with_the_picture(film, tmp_path, name, arguments, within):
    path = ffmpeg(tmp_path, f"-i {film} {arguments}", name)
    blocks, damage, picture_start = read(path)
    assert_beeps(blocks, range(16), picture_start, within)
    assert not damage
    blocks, damage, _ = read(path, 11.5, 14.5)
    assert_beeps(blocks, [12, 13, 14], picture_start, within)
    assert (blocks[0].time, sum(b.samples.shape[1] for b in blocks)) == (11.5, 3 * RATE)
    assert not damage


def test_an_edit_list_hides_sound_too(film, tmp_path):
    whole = ffmpeg(tmp_path, f"-i {film} -c:v copy", "whole.mp4")
    blocks, _, _ = read(ffmpeg(tmp_path, f"-ss 3.5 -i {whole} -c copy", "cut.mp4"))
    assert_beeps(blocks, range(4, 16), -3.5, 0.002)


@pytest.mark.parametrize("codec", ["mpeg4", "libx264 -bf 2"])
def test_a_late_start_and_a_gap_keep_their_length(film, tmp_path, codec):
    gaps = "-af \"aselect='between(t,1.5,4.5)+gte(t,8.5)'\" -c:a pcm_s16le"
    blocks, damage, _ = read(ffmpeg(tmp_path, f"-i {film} -c:v {codec} {gaps}", "a.mkv"))
    assert_beeps(blocks, [2, 3, 4, *range(9, 16)], 0, 0.002)
    assert blocks[0].time == pytest.approx(1.5, abs=0.05) and not damage


def test_rounded_stamps_make_no_clicks(plain, tmp_path):
    path = ffmpeg(tmp_path, f"-i {plain} -c:v copy -ar 44100 -c:a libmp3lame", "a.mkv")
    tone = np.concatenate([block.samples[0] for block in read(path, 1, 15)[0]])
    # Each sample of a pure tone follows from the two before it.
    surprise = tone[2:] - 2 * np.cos(2 * np.pi * 440 / RATE) * tone[1:-1] + tone[:-2]
    assert np.abs(surprise).max() < 0.05 * tone.max()


@pytest.mark.parametrize(
    ("name", "codec", "clocks"),
    [
        ("a.ts", H264, (500, 20)),
        ("a.ts", H264, (20, 5000)),
        ("a.ts", H264, (95438, 95446)),  # the stamps wrap
        ("a.mpg", "-c:v mpeg2video -bf 2", (500, 20)),
    ],
)
def test_sound_follows_a_jump_of_the_clock_and_a_new_format(film, tmp_path, name, codec, clocks):
    parts = [
        ffmpeg(tmp_path, f"{cut} -i {film} {codec} -c:a mp2 {form} -output_ts_offset {at}", name)
        .read_bytes()
        for cut, form, at in zip(("-t 8", "-ss 8"), ("-ac 1", "-ac 2 -ar 48k"), clocks, strict=True)
    ]  # fmt: skip
    (tmp_path / name).write_bytes(b"".join(parts))
    blocks, _, picture_start = read(tmp_path / name)
    assert_beeps(blocks, range(16), picture_start, 0.05)
    assert (len(blocks[0].samples), len(blocks[-1].samples)) == (1, 2)
    assert_beeps(read(tmp_path / name, 13.5)[0], [14, 15], picture_start, 0.05)


def test_each_programme_has_its_own_sound(film, tmp_path):
    first = ffmpeg(tmp_path, f"-i {film} -t 4 -c:v copy", "first.mp4")
    second = ffmpeg(tmp_path, f"-ss 8 -i {film} -t 4 -c:v copy", "second.mp4")
    path = multiplex(tmp_path / "both.ts", {1: (first, 0), 2: (second, 9000)})
    blocks, _, picture_start = read(path, 0.5, 3.5, programme=2)
    assert_beeps(blocks, [9, 10, 11], picture_start - 8, 0.04)


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_damage_is_told_and_costs_only_its_own_stretch(film, tmp_path, name):
    path = ffmpeg(tmp_path, f"-i {film} -c:v copy -c:a ac3", name)
    start, end = position_at(path, 6.5), position_at(path, 7.6)
    overwrite(path, start, np.random.default_rng(1).bytes(end - start))
    blocks, damage, picture_start = read(path)
    assert_beeps(blocks, [*range(7), *range(8, 16)], picture_start, 0.01)
    assert damage and damage[0][0] > 5.5 and damage[-1][1] < 8.5


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "mov_text"), ("a.mkv", "ass")])
def test_cues_are_plain_words_at_their_times(film, tmp_path, name, codec):
    text = "1\n00:00:02,000 --> 00:00:03,500\n<i>Grüß</i>\ndich\n\n"
    (tmp_path / "a.srt").write_text(text + "2\n00:00:09,000 --> 00:00:10,000\nBye\n", "utf-8")
    with Video(ffmpeg(tmp_path, f"-i {film} -i a.srt -an -c:v copy -c:s {codec}", name)) as video:
        found = list(cues(video, video.streams.subtitles[0].number))
    assert found == [(2, 3.5, "Grüß dich"), (9, 10, "Bye")]
