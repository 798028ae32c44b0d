"""Whatever can be decoded is, at its true time, and the rest is reported."""

import numpy as np
import pytest

from tests.media.footage import (
    H264,
    PIXELS,
    assert_shows_the_film,
    overwrite,
    packets_of,
    position_at,
)
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video

FILES = {
    "a.mp4": "-c copy -movflags faststart",
    "fragments.mp4": "-an -c copy -movflags frag_keyframe+empty_moov",
    "a.mkv": "-c copy",
    "a.webm": "-an -c:v libvpx -deadline realtime -b:v 300k -g 50",
    "a.ts": "-c copy",
    "a.flv": "-c copy",
    "a.avi": "-c:v mpeg4 -q:v 3 -g 50",
    "a.mpg": "-c:v mpeg2video -q:v 2",
    "a.wmv": "-c:v wmv2 -q:v 2 -c:a wmav2",
    "prores.mov": "-c:v prores -movflags faststart",
}


def noise(count):
    return np.random.default_rng(1).bytes(count)


def overlaps(damage, start, end):
    return any(begins <= end and ends >= start for begins, ends in damage)


@pytest.mark.parametrize("filling", [bytes, noise])
@pytest.mark.parametrize("name", FILES)
def test_damage_in_the_middle(save, name, filling):
    path = save(name, FILES[name])
    start, end = position_at(path, 5.2), position_at(path, 6.6)
    overwrite(path, start, filling(end - start))
    damage = assert_shows_the_film(path, spoilt=(4.6, 8.2), within=0.11)
    assert overlaps(damage, 5.2, 6.6)
    assert damage[0][0] > 4 and damage[-1][1] < 8.5


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "prores.mov"])
def test_damage_at_the_start(save, name):
    path = save(name, FILES[name])
    start, end = position_at(path, 0), position_at(path, 1)
    overwrite(path, start, bytes(end - start))
    assert overlaps(assert_shows_the_film(path, spoilt=(0, 2.1), within=0.11), 0, 1)


@pytest.mark.parametrize("filling", [bytes, noise])
@pytest.mark.parametrize("size", [20_000, 2_000_000])
def test_a_broadcast_with_a_ruined_beginning_starts_with_what_is_left(save, filling, size):
    path = save("a.ts", f"-an {H264}")
    path.write_bytes(filling(size) + path.read_bytes()[position_at(path, 2) - 2 * 188 :])
    assert overlaps(assert_shows_the_film(path, shift=-2, spoilt=(0, 0.01)), 0, 0)


@pytest.mark.parametrize("filling", [bytes, noise])
def test_damage_inside_a_keyframe(save, filling):
    path = save("a.mp4", "-c copy")
    _, position, size = packets_of(path)[150]
    overwrite(path, position + size // 3, filling(size // 3))
    assert overlaps(assert_shows_the_film(path, spoilt=(5.9, 8.1)), 6, 6.1)


@pytest.mark.parametrize("name", ["a.mp4", "fragments.mp4", "a.mkv", "a.avi", "a.flv", "a.wmv"])
def test_a_file_cut_short(save, name):
    path = save(name, FILES[name])
    path.write_bytes(path.read_bytes()[: position_at(path, 11) + 40])
    damage = assert_shows_the_film(path, spoilt=(10.5, 16), seconds=11, within=0.2)
    assert overlaps(damage, 10.8, 11.3)


@pytest.mark.parametrize("name", ["a.mp4", "fragments.mp4", "a.mkv", "a.avi", "a.ts"])
def test_an_unfinished_download_that_ends_in_zeros(save, name):
    path = save(name, FILES[name])
    start = position_at(path, 9)
    overwrite(path, start, bytes(path.stat().st_size - start))
    with Video(path) as video:
        assert 4 <= len(list(video.sample(0, 16, gap=2, pixels=PIXELS))) <= 6
        assert overlaps(video.damage, 8.8, 9.5)


def test_packets_dropped_from_a_broadcast(save):
    path = save("a.ts", "-c copy")
    data, at = path.read_bytes(), position_at(path, 4.8)
    path.write_bytes(data[: at + 188] + data[at + 5 * 188 :])
    assert overlaps(assert_shows_the_film(path, spoilt=(4.5, 6.1)), 4.5, 5.2)


@pytest.mark.parametrize("change", [f"{H264} -mpegts_start_pid 500", "-c:v mpeg2video -q:v 3"])
def test_a_broadcast_that_goes_on_in_another_track_is_not_silently_halved(save, change):
    path = save("a.ts", f"-an -t 8 {H264}")
    path.write_bytes(path.read_bytes() + save("b.ts", f"-an {change}", "-ss 8").read_bytes())
    with Video(path) as video:
        assert len(list(video.sample(0, 16, gap=2, pixels=PIXELS))) >= 4
        assert overlaps(video.damage, 7.5, 8.5)


def test_sound_that_outlasts_the_picture_is_no_damage(save):
    for name in ("a.ts", "a.mkv", "a.mp4", "a.flv"):
        assert not Video(save(name, f"-c:a copy {H264} -vf trim=0:3")).damage


def test_a_recording_that_begins_between_keyframes_is_whole(save):
    path = save("a.ts", f"-an {H264} -bf 0")
    path.write_bytes(path.read_bytes()[position_at(path, 1) :])
    assert_shows_the_film(path, shift=-1)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_any_damage_ends_in_pictures_or_a_reason(save, name):
    path = save(name, f"-t 5 {FILES[name]}")
    whole, rng = path.read_bytes(), np.random.default_rng(7)
    read = 0
    for _ in range(12):
        path.write_bytes(whole)
        for at in (len(whole) * rng.random(6) ** 3).astype(int):
            overwrite(path, at, rng.bytes(rng.integers(1, 30)))
        try:
            with Video(path) as video:
                times = [frame.time for frame in video.frames(0, 6, pixels=500)]
                read += bool(list(video.sample(0, 6, gap=1, pixels=500)))
        except (VideoError, NotVideo) as error:
            assert str(error)
        else:
            assert times == sorted(set(times))
    assert read
