"""The promises of `sample` and `frames`, and what they may cost."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from tests.media.footage import FPS, H264, HEVC, PIXELS, SECONDS, recognise
from vcd.media.probe import KEYFRAME, Probe
from vcd.media.sampling import sample_times
from vcd.media.video import Video


@pytest.fixture(scope="module")
def probe(plain):
    with Video(plain) as video:
        return video.probe


def plan(probe, keys, seconds, gap=2.0):
    table = np.zeros(len(keys), KEYFRAME)
    table["time"] = keys
    return np.array(list(sample_times(replace(probe, keyframes=table, seconds=seconds), gap)))


class Pulse:
    """Counts heartbeats: one for each block read and each packet decoded."""

    count = 0

    def __call__(self):
        self.count += 1


def test_a_probe_survives_the_store(probe):
    copy = Probe.from_bytes(probe.to_bytes())
    assert copy == probe and np.array_equal(copy.keyframes, probe.keyframes)
    assert (probe.width, probe.height, probe.codec, probe.frame_rate) == (160, 96, "h264", FPS)


@pytest.mark.parametrize("spacing", [0.48, 1, 1.5, 1.92, 2, 2.7, 3, 4, 6, 10, 600])
def test_samples_are_neither_many_nor_far_apart(probe, spacing):
    rng = np.random.default_rng(0)
    for steps in (np.full(1300, spacing), rng.exponential(spacing, 1300) + 0.45):
        keys = np.cumsum([0, *steps])
        times = plan(probe, keys[keys < 600], 600)
        assert np.diff([*times, 600]).max() <= 2.6 + 1e-5
        assert len(times) <= 600 / 1.9 + 2


def test_keyframes_lead_and_the_tail_of_a_group_is_left(probe):
    assert plan(probe, range(0, 20, 2), 20).tolist() == list(range(0, 20, 2))
    assert plan(probe, [0, 10], 12) == pytest.approx([0, 2.467, 4.933, 7.4, 10], abs=1e-3)


@pytest.mark.parametrize("keyframes", [30, 250, 9999])
def test_stretches_add_up_to_the_whole(save, keyframes):
    path = save("a.mp4", f"-an {H264} -g {keyframes}")
    with Video(path) as video:
        whole = list(video.sample(0, SECONDS, gap=1, pixels=PIXELS))
    parts = []
    for start in range(0, SECONDS, 3):
        with Video(path, video.probe) as part:
            parts += part.sample(start, start + 3, gap=1, pixels=PIXELS)
    assert [f.time for f in parts] == pytest.approx([f.time for f in whole], abs=1 / FPS)
    assert all(np.array_equal(a.image, b.image) for a, b in zip(parts, whole, strict=True))


@pytest.mark.parametrize(
    ("name", "arguments", "most"),
    [
        ("a.mp4", "-c copy", 10),
        ("a.mkv", "-c copy", 10),
        ("a.flv", "-c copy", 10),
        ("a.ts", "-c copy", 25),
        ("a.h264", "-c copy", 25),
        ("a.mov", "-c:v prores", 20),
        ("a.mpg", "-q:v 2 -bf 2", 35),
    ],
)
def test_a_late_stretch_is_reached_by_seeking(save, name, arguments, most):
    path = save(name, arguments, "-stream_loop 7")
    with Video(path) as video:
        probe = video.probe
    pulse = Pulse()
    with Video(path, probe, pulse) as video:
        list(video.sample(0, 1, gap=2, pixels=PIXELS))
        pulse.count = 0
        assert len(list(video.sample(119, 123, gap=2, pixels=PIXELS))) in (2, 3)
    assert 2 <= pulse.count <= most


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("a.mpg", "-q:v 2 -bf 2 -s 480x288"),
        ("a.vob", "-q:v 6 -bf 2"),
        ("h264.vob", H264),
        ("a.avi", "-c:v libxvid -q:v 4 -bf 2"),
        ("a.ogv", "-q:v 5"),
    ],
)
def test_a_seek_shows_what_playing_from_the_start_shows(save, name, arguments):
    with Video(save(name, f"-an {arguments}")) as video:
        played = {f.image.tobytes(): f.time for f in video.frames(0, SECONDS, pixels=2000)}
        for start in np.arange(15.5, 1, -0.45):
            time, image = next(video.frames(start, SECONDS, pixels=2000))
            assert played[image.tobytes()] == pytest.approx(time)


@pytest.mark.parametrize("rate", [None, 5])
def test_a_call_goes_on_where_the_last_ended(save, rate):
    pulse = Pulse()
    with Video(save("a.mp4", f"-an {H264} -g 9999"), heartbeat=pulse) as video:
        pulse.count = 0
        calls = [list(video.frames(t, t + 1, pixels=500, rate=rate)) for t in range(SECONDS)]
    assert [len(call) for call in calls] == [rate or FPS] * SECONDS
    assert pulse.count < 1.1 * FPS * SECONDS


@pytest.mark.parametrize("codec", [f"{H264} -g 9999", f"{HEVC} -g 250"], ids=["h264", "hevc"])
def test_shortcuts_are_not_taken_where_their_error_would_build_up(save, codec):
    with Video(save("a.mp4", f"-an {codec} -crf 36")) as video:
        rough, exact = (next(video.frames(9, 10, pixels=PIXELS, rough=r)) for r in (True, False))
    assert np.array_equal(rough.image, exact.image)


def test_high_speed_video_is_thinned(save):
    with Video(save("a.mp4", f"-an -t 3 {H264} -vf fps=240")) as video:
        times = [frame.time for frame in video.frames(1, 2, pixels=500)]
    assert times == pytest.approx(1 + np.arange(60) / 60)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("a.mp4", f"{H264} -x264-params b-adapt=0"),
        ("a.ts", f"{HEVC}:b-adapt=0"),
        ("a.mov", "-c:v prores"),
        ("a.m2v", "-q:v 3 -bf 2"),
    ],
)
def test_any_order_of_calls_gives_the_right_frames(save, name, arguments):
    rng, start = np.random.default_rng(3), 0.0
    with Video(save(name, f"-an {arguments}")) as video:
        for _ in range(80):
            start = float(rng.choice([start, start, start - 0.2, rng.uniform(0, 15)])) % 14
            end, rate = start + rng.uniform(0.05, 1.5), rng.choice([None, 2, 7, 40])
            if rate:
                expected = np.arange(np.ceil(start * rate), end * rate) / rate
            else:
                expected = np.arange(np.floor(start * FPS + 1e-4), end * FPS) / FPS
            count = rng.choice([None, 2])  # sometimes the caller walks away
            frames = list(islice(video.frames(start, end, pixels=PIXELS, rate=rate), count))
            assert [frame.time for frame in frames] == pytest.approx(expected[:count], abs=1e-4)
            for time, image in frames:
                assert recognise(image)[0] == np.floor(time * FPS + 0.026) / FPS
            start = frames[-1].time + 0.01 if count and frames else end
