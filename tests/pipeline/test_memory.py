"""What an output remembers: its sources, their mounts, and its options."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

import vcd
from tests.pipeline.barcode import write
from vcd.errors import UnavailableError, UsageError
from vcd.results.verdicts import COLUMNS


@pytest.fixture
def other_device(scanned):
    if not Path("/dev/shm").is_dir() or os.stat("/dev/shm").st_dev == scanned.folder.stat().st_dev:  # noqa: PTH116
        pytest.skip("needs a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.mark.parametrize("which", ["archive", "queries"])
def test_sources_that_share_nothing_are_refused_unless_told(scanned, which):
    site, before, right = scanned, scanned.table("matches"), getattr(scanned, which)
    setattr(site, which, write(site.folder / "wrong/c.mp4", (7, 0, 3)).parent)
    with pytest.raises(UsageError, match=rf"wrong shares no video with {right}.*--new-sources"):
        site.scan()
    assert site.table("matches") == before
    assert site.scan(new_sources=True).matches == 0

    setattr(site, which, right)
    site.scan(new_sources=True)
    assert (site.table("matches"), site.work()) == (before, (0, 0, 0))


def test_a_mount_lost_below_the_top_keeps_its_matches(scanned, other_device):
    site, mount = scanned, scanned.archive / "disk"
    write(other_device / "c.mp4", (1, 0, 3))
    mount.symlink_to(other_device)
    assert site.scan().matches == 3
    before = site.table("history")
    mount.unlink()
    mount.mkdir()
    for _ in range(2):
        summary = site.scan()
        assert (site.table("history"), summary.postponed) == (before, 1)
    assert "it was a mount" in dict(summary.problems)[str(mount)]
    with pytest.raises(UnavailableError, match=r"no videos in \S+/disk now"):
        vcd.prune(site.out / "store")
    assert site.scan(new_sources=True).matches == 2


def test_verdicts_and_clips_to_ignore_hold_until_they_are_forgotten(scanned):
    site, row = scanned, scanned.table("matches")[0] | {"verdict": "not a copy"}
    sheet = site.folder / "verdicts.csv"
    sheet.write_text(f"{','.join(COLUMNS)}\n{','.join(str(row[name]) for name in COLUMNS)}")
    site.scan(verdicts=sheet, ignore=write(site.folder / "intro.mp4", (2, 1, 2)))
    sheet.unlink()
    write(site.archive / "c.mp4", (7, 0, 2))

    def rows():
        return [(r["video_start"], r["verdict"], r["best"]) for r in site.table("matches")]

    site.scan()
    assert rows() == [(2, "not a copy", False), (1, None, True)]
    site.scan(forget=["ignore", "verdicts"])
    assert rows() == [(2, None, True), (0, None, True)]
    with pytest.raises(
        UsageError, match="--forget takes ignore, keep, verdicts, schedule, not 'all'"
    ):
        site.scan(forget="all")


def test_pruning_takes_out_deleted_videos_and_nothing_else(scanned):
    site, gone = scanned, scanned.file("a.mp4")["content_id"]
    away = shutil.move(site.archive / "a.mp4", site.folder)
    os.utime(site.archive / "sub/b.mp4", (0, 1e9))
    assert vcd.prune(site.out / "store").stretches == 1
    stored = str([site.table(file) for file in site.out.glob("store/**/*.parquet")])
    assert gone not in stored and "a.mp4" not in stored
    write(site.queries / "nine.mp4", (9, 0, 2))
    assert site.scan().fingerprinted == 1
    shutil.move(away, site.archive)
    assert site.scan().fingerprinted == 1
    assert site.found() == [("nine", "a", 0, 2), ("one", "a", 2, 6), ("two", "b", 0, 3)]
    with pytest.raises(UsageError, match="is no store"):
        vcd.prune(site.out)
