"""Saving a repeat, from tables with chosen rows."""

import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import vcd
from tests.made_up_scan import file, write_scan, write_table
from vcd.errors import UsageError, VcdError
from vcd.media.encoding import SOUND_RATE, write_video
from vcd.media.identity import full_id
from vcd.media.sound import Sound
from vcd.media.video import Video

RATE = Fraction(30000, 1001)
FIRST, BEYOND = 20, 50  # frames


def record(path, height=48):
    """Each frame has a red line at its number. A tone sounds in the repeat's second half."""
    frames = np.zeros((60, height, 64, 3), np.uint8)
    frames[range(60), :, range(60)] = 255, 90, 0
    time = np.arange(3 * SOUND_RATE) / SOUND_RATE
    sound = 0.5 * np.sin(3000 * time) * (time >= float(35 / RATE))
    return write_video(path, frames, RATE, sound, crf=1)


@pytest.fixture
def out(tmp_path):
    """The largest file has it cut short. The ends are a little off the frames'."""
    rows, files = [], []
    for name, height, lacking in ("small", 32, 0), ("large", 48, 0), ("cut", 64, 0.6):
        path = str(record(tmp_path / f"{name}.mp4", height))
        files.append(file(path, width=64, height=height))
        start, end = float(FIRST / RATE) - 0.01, float(BEYOND / RATE) + 0.01 - lacking
        place = {"video": path, "video_id": full_id(path), "video_start": start, "video_end": end}
        rows.append({"repeat": 1, "occurrences": 3, "seconds": 1.0} | place)
    write_scan(tmp_path / "out", [], files)
    write_table(tmp_path / "out", "repeats", rows)
    return tmp_path / "out"


def test_the_best_whole_occurrence_is_cut_to_the_frame_with_its_sound(out, tmp_path):
    path = vcd.clip(out, 1, tmp_path / "clips" / "advert.mp4")
    assert list(path.parent.iterdir()) == [path]
    with Video(path) as video:
        assert video.probe.height == 48
        assert video.probe.frame_rate == pytest.approx(float(RATE))
        rows = [frame.image[0] for frame in video.frames(0, 9, pixels=64 * 48, colour=True)]
        blocks = Sound(video, video.sound_tracks[0]).blocks(SOUND_RATE)
        samples = np.concatenate([block.mono() for block in blocks])
    assert [row.sum(axis=1).argmax() for row in rows] == [*range(FIRST, BEYOND)]
    blue, _, red = rows[0][FIRST]
    assert red > blue
    assert np.argmax(np.abs(samples) > 0.2) / SOUND_RATE == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: record(path, 64)])
def test_a_file_that_has_gone_or_changed_is_passed_over(out, tmp_path, lose):
    lose(tmp_path / "large.mp4")
    with Video(vcd.clip(out, 1, tmp_path / "first.mp4")) as video:
        assert video.probe.height == 32
    lose(tmp_path / "small.mp4")
    with pytest.raises(VcdError, match=r"no whole occurrence of repeat 1 .*large\.mp4"):
        vcd.clip(out, 1, tmp_path / "clips" / "second.mp4")
    assert not list((tmp_path / "clips").iterdir())


def test_nothing_is_replaced(out, tmp_path):
    before = (tmp_path / "small.mp4").read_bytes()
    (tmp_path / "link.mp4").symlink_to(tmp_path / "nowhere.mp4")
    for name in "small.mp4", "link.mp4":
        with pytest.raises(UsageError, match="exists already"):
            vcd.clip(out, 1, tmp_path / name)
    assert (tmp_path / "small.mp4").read_bytes() == before


def test_mistakes_are_named(out, tmp_path):
    with pytest.raises(UsageError, match="no repeat 2; the numbers run from 1 to 1"):
        vcd.clip(out, 2, tmp_path / "new.mp4")
    with pytest.raises(UsageError, match=r"\.mp4 file"):
        vcd.clip(out, 1, tmp_path / "new.avi")
    with pytest.raises(VcdError, match="cannot write"):
        vcd.clip(out, 1, tmp_path / "small.mp4" / "new.mp4")
    shutil.rmtree(out / "repeats")
    with pytest.raises(UsageError, match="lists no repeats"):
        vcd.clip(out, 1, tmp_path / "new.mp4")
