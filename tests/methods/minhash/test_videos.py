from itertools import chain, islice, repeat

import cv2
import numpy as np
import pytest

from vcd.demo.scenes import film
from vcd.media.encoding import write_video
from vcd.media.video import Video
from vcd.methods.minhash.method import Minhash
from vcd.methods.stretches import joined
from vcd.pipeline.compare import search_files
from vcd.settings import Settings

FPS = 5


def scenes(seed, seconds):
    return [cv2.resize(f, (320, 180)) for f in islice(film(seed, seconds), 0, None, 25 // FPS)]


def slide(*lines):
    picture = np.full((180, 320, 3), 235, np.uint8)
    cv2.putText(picture, "Annual report", (10, 30), 0, 0.9, (20, 20, 120), 2)
    for number, line in enumerate(lines):
        cv2.putText(picture, line, (20, 75 + 35 * number), 0, 0.8, (0, 0, 0), 2)
    return picture


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("minhash")
    source, black = scenes(1, 24), np.zeros((180, 320, 3), np.uint8)
    bars = black + np.linspace(235, 20, 8).astype(np.uint8).repeat(40)[:, None]
    sales = slide("Sales rose by 12%", "Costs held steady", "Two new offices")
    leader = [*repeat(black, 5 * FPS), *repeat(bars, 5 * FPS)]
    cropped = [cv2.copyMakeBorder(f[18:-18], 18, 18, 0, 0, cv2.BORDER_CONSTANT) for f in source]
    clips = {
        "video": chain(leader, source, repeat(sales, 20 * FPS)),
        "cropped": cropped[31:81],
        "fast": source[20:100:2],
        "unrelated": leader + scenes(2, 6),
        "slide": repeat(sales, 5 * FPS),
        "other slide": repeat(slide("Next year we plan", "to hire more staff", "in Lyon"), 25),
        "blank": leader,
        "short": source[:8],
    }
    paths = {n: str(write_video(folder / f"{n}.mp4", frames, FPS)) for n, frames in clips.items()}
    video = paths.pop("video")
    result = search_files(Minhash, Settings(), list(paths.values()), [video])
    outcomes = {
        name: result.unsearchable.get(path) or result.matches.get((path, video), [])
        for name, path in paths.items()
    }
    return outcomes | {"video": video}


@pytest.mark.parametrize(("name", "span"), [("cropped", (16.2, 26.2)), ("fast", (14, 30))])
def test_finds_edited_copies(found, name, span):
    (match,) = found[name]
    assert (match.video_start, match.video_end) == pytest.approx(span, abs=1)
    assert not match.still


def test_shared_black_bars_or_template_is_no_match(found):
    assert found["unrelated"] == found["other slide"] == []


def test_a_slide_is_one_still_match(found):
    (match,) = found["slide"]
    assert match.still
    assert 34 <= match.video_start < match.video_end <= 54


def test_says_why_a_query_cannot_be_searched(found):
    assert "blank" in found["blank"]
    assert "too short" in found["short"]


def test_stretches_join_into_the_whole_as_the_layout_says(found):
    centres = np.random.default_rng(0).random((64, 128), np.float32) / 5
    method = Minhash(Settings(), {"centres": centres})
    with Video(found["video"]) as video:
        whole = method.fingerprint(video, 10, 16, "archive")
        parts = [method.fingerprint(video, *s, "archive") for s in [(10, 12.3), (12.3, 16)]]
    for name, row in method.layout("archive").items():
        stored = np.frombuffer(joined(parts).arrays[name].tobytes(), row)
        assert np.array_equal(stored, whole.arrays[name])
