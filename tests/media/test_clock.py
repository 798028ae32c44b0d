"""Timestamps and keyframes that cannot be taken at their word."""

import re
import struct

import pytest

from tests.media.footage import (
    FPS,
    H264,
    HEVC,
    PIXELS,
    assert_shows_the_film,
    ffmpeg,
    overwrite,
    recognise,
    remux,
)
from vcd.media.video import Video

WRAP = 2**33 / 90_000
X264 = f"-an {H264} -x264-params"
CASES = {
    "open-gop.mp4": f"{X264} open-gop=1:b-adapt=0",
    "open-gop.ts": f"{X264} open-gop=1:b-adapt=0",
    "open-gop-hevc.ts": f"-an {HEVC}:b-adapt=0",
    "intra-refresh.mp4": f"{X264} intra-refresh=1",
    "intra-refresh.ts": f"{X264} intra-refresh=1",
    "one-keyframe.mkv": f"{H264} -g 9999",
    "many-b-frames.mp4": f"{X264} bframes=16:b-adapt=0",
    "an-hour-in.ts": "-c copy -output_ts_offset 3600",
    "an-hour-in.mkv": "-c copy -output_ts_offset 3600",
    "wraps.ts": f"-c copy -output_ts_offset {WRAP - 8}",
    "bare.h264": "-c copy",
    "bare.hevc": HEVC,
    "bare.m2v": "-q:v 4 -bf 2",
    "sparse-stamps.mpg": "-c:v mpeg2video -q:v 6 -bf 2 -packetsize 8192 -f vob",
    "sparse-stamps-h264.mpg": f"{H264} -f vob",
    "unordered.avi": f"-an {H264}",
    "packed.avi": "-c:v libxvid -q:v 4 -bf 2",
    "unordered.mkv": "-an -c copy -bsf:v setts=pts=DTS",
}


@pytest.mark.parametrize("name", CASES)
def test_times_are_a_players(save, name):
    assert_shows_the_film(save(name, CASES[name]), within=0.17)


@pytest.mark.parametrize("kind", ["ts", "mpg"])
@pytest.mark.parametrize("offsets", [(30, 0), (0, 1000), (500, 0), (0, 7.5), (0, 90_000)])
def test_recordings_joined_play_on(save, tmp_path, kind, offsets):
    codec = H264 if kind == "ts" else "-q:v 4 -bf 2"
    head = save(f"head.{kind}", f"-t 8 {codec} -output_ts_offset {offsets[0]}")
    tail = save(f"tail.{kind}", f"{codec} -output_ts_offset {offsets[1]}", "-ss 8")
    (path := tmp_path / f"joined.{kind}").write_bytes(head.read_bytes() + tail.read_bytes())
    assert_shows_the_film(path, within=0.13)


@pytest.mark.parametrize("error", [0.5, 5, 4000, -3])
def test_a_stray_stamp_moves_nothing_else(save, error):
    path = save("stray.ts", f"-an {H264} -bf 0")
    at = [found.end() for found in re.finditer(rb"\0\0\x01\xe0..\x80\x80\x05", path.read_bytes())]
    pts = int((1.4 + 130 / FPS + error) * 90_000)
    fields = 0x21 | pts >> 29 & 0xE, pts >> 14 & 0xFFFE | 1, pts << 1 & 0xFFFE | 1
    overwrite(path, at[130], struct.pack(">BHH", *fields))
    assert_shows_the_film(path, within=0.05)


@pytest.mark.parametrize("cluster", [3, -1])
def test_a_garbled_matroska_cluster_time(save, cluster):
    path = save("a.mkv", "-an -t 14.5 -c copy -write_crc32 0 -cluster_time_limit 1999")
    times = list(re.finditer(rb"\x1f\x43\xb6\x75.{1,3}\xe7\x82", path.read_bytes(), re.S))
    overwrite(path, times[cluster].end(), b"\xf0\0")
    assert_shows_the_film(path, seconds=14.5)


def test_sound_first_starts_the_clock(save):
    path = save("late.mkv", "-itsoffset 3 -i plain.mp4 -map 0:a -map 1:v -c copy")
    assert_shows_the_film(path, shift=3)


def test_an_edit_list_trims(save):
    assert_shows_the_film(save("trimmed.mp4", "-c copy", "-ss 3.2"), shift=-3.2)


def test_an_edit_list_cuts_out_the_middle(save):
    path = save("cut.mp4", "-an -c copy")
    data = bytearray(path.read_bytes())
    at = data.rindex(b"elst") + 8
    _, _, first, rate = struct.unpack_from(">4i", data, at)
    data[at : at + 16] = struct.pack(">7i", 2, 5000, first, rate, 7000, first + 9 * 12800, rate)
    for box in (b"moov", b"trak", b"edts", b"elst"):
        at = data.rindex(box) - 4
        data[at : at + 4] = (int.from_bytes(data[at : at + 4]) + 12).to_bytes(4)
    path.write_bytes(data)
    with Video(path) as video:
        frames = [next(video.frames(t, 12, pixels=PIXELS)) for t in (5.2, 11, 4.6, 6.4)]
        frames += [*video.sample(0, 12, gap=2, pixels=PIXELS), *video.frames(4, 7, pixels=PIXELS)]
        assert video.probe.seconds == pytest.approx(12, abs=0.15) and not video.damage
    assert len(frames) >= 4 + 5 + 71
    for time, image in frames:
        assert recognise(image)[0] == pytest.approx(time + 4 * (time > 5.1), abs=0.15)


@pytest.mark.parametrize("kind", ["mp4", "mkv", "ts"])
def test_a_picture_stays_until_the_next(save, kind):
    path = save(f"pause.{kind}", f"{H264} -vf select='not(between(t\\,2.01\\,13.99))' -vsync vfr")
    with Video(path) as video:
        ticks = list(video.frames(1.5, 15, pixels=PIXELS, rate=1))
        samples = list(video.sample(0, 16, gap=2, pixels=PIXELS))
        assert not video.damage
    assert len(ticks) == 13 and len(samples) >= 6
    for time, image in ticks + samples:
        if abs(time - 2) > 0.1 and abs(time - 14) > 0.1:
            assert recognise(image)[0] == pytest.approx(2 if 2 < time < 14 else time, abs=0.09)


@pytest.mark.parametrize("milliseconds", [3000, 90_000, 1e12])
def test_the_length_is_measured(save, milliseconds):
    path = save("false-length.mkv", "-c copy -write_crc32 0")
    overwrite(path, path.read_bytes().index(b"\x44\x89\x88") + 3, struct.pack(">d", milliseconds))
    assert_shows_the_film(path)


@pytest.mark.parametrize("every", [1, 7, 10_000])
@pytest.mark.parametrize(
    "codec", [H264, HEVC, "-c:v mpeg4 -q:v 4 -g 50"], ids=["h264", "hevc", "mpeg4"]
)
def test_false_keyframe_flags(save, tmp_path, codec, every):
    def flag(number, packet):
        packet.is_keyframe = number % every == 0

    assert_shows_the_film(remux(save("true.mp4", f"-an {codec}"), tmp_path / "false.mp4", flag))


@pytest.mark.parametrize("name", ["paused.mp4", "paused.mkv"])
@pytest.mark.parametrize("rate", [25, 60])
def test_a_pause_does_not_lower_the_frame_rate(tmp_path, name, rate):
    source = f"-f lavfi -i testsrc=s=160x96:r={rate}:d=4 -vf 'setpts=PTS+gte(T\\,2)*600/TB'"
    with Video(ffmpeg(tmp_path, f"{source} -fps_mode passthrough {H264}", name)) as video:
        assert video.probe.seconds == pytest.approx(604, abs=0.1)
        assert video.probe.frame_rate == pytest.approx(rate, rel=0.002)
