"""An advert that airs twice in one recording."""

import shutil
from pathlib import Path

import pytest

import vcd
from tests.guide.footage import write
from vcd.match import TIMES
from vcd.settings.file import load_settings
from vcd.storage.output import read_rows

ADVERT = (1, 0, 10)
AIRINGS = (4, 14, 26, 36)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("repeats") / "tv.mp4"
    return write(path, (4, 0, 4), ADVERT, (4, 4, 16), ADVERT, (4, 16, 20))


def times(match):
    return tuple(getattr(match, name) for name in TIMES)


@pytest.mark.parametrize(("method", "error"), [("geometric", 0.2), ("minhash", 1)])
def test_a_file_compared_with_itself_gives_its_repeat(recording, tmp_path, method, error):
    (link := tmp_path / "link.mp4").symlink_to(recording)
    settings = load_settings(None, {"method": method, "minhash": {"piece_seconds": 10}})
    (match,) = vcd.compare(recording, link, settings=settings)
    assert times(match) == pytest.approx(AIRINGS, abs=error)


def test_a_file_without_repeats_matches_only_its_twin(tmp_path):
    path = write(tmp_path / "advert.mp4", ADVERT)
    assert vcd.compare(path, path) == []
    (match,) = vcd.compare(path, shutil.copy(path, tmp_path / "twin.mp4"))
    assert times(match) == pytest.approx((0, 10, 0, 10), abs=0.1)


@pytest.mark.parametrize("stretch_seconds", [600, 20])
def test_dedup_lists_a_repeat_and_groups_nothing_for_it(
    recording, tmp_path, spark, stretch_seconds
):
    (archive := tmp_path / "archive").mkdir()
    shutil.copy(recording, archive)
    settings = load_settings(None, {"run": {"stretch_seconds": stretch_seconds}})

    def dedup():
        summary = vcd.dedup(archive, tmp_path / "out", settings=settings)
        rows = read_rows(str(tmp_path / "out"), "matches")
        found = {
            (Path(r["query"]).stem, Path(r["video"]).stem): [r[t] for t in TIMES] for r in rows
        }
        assert len(found) == len(rows)
        # Its identical twin adds no occurrence.
        listed = read_rows(str(tmp_path / "out"), "repeats")
        assert [(r["repeat"], r["occurrences"], Path(r["video"]).stem) for r in listed] == [
            (1, 2, "tv")
        ] * 2
        ends = [row[name] for row in listed for name in ("video_start", "video_end")]
        assert ends == pytest.approx(AIRINGS, abs=0.2)
        return found, summary.groups, summary.spare_files

    repeat = pytest.approx(AIRINGS, abs=0.2)
    assert dedup() == ({("tv", "tv"): repeat}, 0, 0)
    if stretch_seconds == 600:
        clip = vcd.clip(tmp_path / "out", 1, tmp_path / "advert.mp4")
        found = sorted(times(match) for match in vcd.compare(clip, recording))
        assert found == [pytest.approx((0, 10, at, at + 10), abs=0.2) for at in AIRINGS[::2]]
        shutil.copy(recording, archive / "twin.mp4")
        found = {("tv", "tv"): repeat, ("twin", "twin"): repeat, ("twin", "tv"): [0, 40, 0, 40]}
        assert dedup() == (found, 1, 1)
