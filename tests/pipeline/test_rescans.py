import os
import random
import shutil

import pytest

from tests.pipeline.barcode import write
from vcd.errors import UnavailableError
from vcd.media.identity import content_id
from vcd.pipeline.compaction import MOST_SMALL_BATCHES


def test_an_unchanged_archive_needs_no_spark_and_opens_no_file(site, monkeypatch):
    (site.archive / "broken.mp4").write_bytes(b"x" * 100)
    site.scan()
    before = site.table("matches"), site.table("files")
    monkeypatch.delattr("vcd.spark.session.spark_context")
    monkeypatch.setattr("vcd.pipeline.identify.glance", None)
    summary = site.scan()
    assert (summary.fingerprinted, summary.new_matches) == (0, 0)
    assert (site.table("matches"), site.table("files")) == before


def test_only_new_pairs_are_searched(site):
    site.scan()
    write(site.archive / "c.mp4", (1, 1, 3))
    write(site.queries / "nine.mp4", (9, 0, 4))
    summary = site.scan()
    assert (summary.fingerprinted, summary.matches, summary.new_matches) == (2, 5, 3)
    assert site.last_run()["pairs_searched"] == 3 * 3 - 2 * 2
    site.check_like_fresh()


def test_moving_replacing_and_deleting(site):
    site.scan()
    first = site.last_run()["started"]
    (site.archive / "a.mp4").rename(site.archive / "moved.mp4")
    write(site.archive / "sub/b.mp4", (8, 0, 3))
    assert site.scan().fingerprinted == 1
    second = site.last_run()["started"]
    (site.archive / "moved.mp4").unlink()
    site.scan()
    assert site.found() == []
    assert {(r["video"][-5:], r["first_seen"], r["gone_since"]) for r in site.table("history")} == {
        ("b.mp4", first, second),
        ("d.mp4", first, site.last_run()["started"]),
    }


def test_random_changes_always_equal_a_fresh_scan(site):
    rng = random.Random(3)
    for _ in range(4):
        for folder in rng.choices([site.archive, site.queries], k=4):
            files, path = sorted(folder.rglob("*.mp4")), folder / f"{rng.randrange(5)}.mp4"
            action = rng.choice(["write", "write", "delete", "move", "copy"])
            if action == "write":
                write(path, (rng.randint(1, 3), rng.randrange(2), rng.choice([3, 16])))
            elif action == "delete" and len(files) > 1:
                rng.choice(files).unlink()
            elif (source := rng.choice(files)) != path:
                (shutil.move if action == "move" else shutil.copy)(source, path)
        assert site.scan(run={"query_block_megabytes": 2e-4}).matches
        site.check_like_fresh()


def test_changed_settings_never_mix(site):
    write(site.queries / "weak.mp4", (101, 0, 3))
    write(site.archive / "c.mp4", (101, 0, 3))
    assert site.scan().matches == 3
    assert site.scan(min_score=0.5).matches == 2
    assert site.last_run()["pairs_searched"] == 0
    assert site.scan(geometric={"points": 99}).fingerprinted == 0
    assert site.last_run()["pairs_searched"] == 9
    summary = site.scan(geometric={"sample_gap": 1})
    assert (summary.fingerprinted, summary.matches, summary.new_matches) == (6, 3, 0)


def test_a_file_that_grows_during_the_run_is_picked_up_whole_later(site, when):
    growing = write(site.archive / "live.ts", (1, 0, 2))
    summary = site.scan(progress=when("fingerprint archive", lambda: write(growing, (1, 0, 4))))
    assert (summary.postponed, summary.matches) == (1, 2)
    assert "being written" in site.file("live.ts")["reason"]
    assert site.scan().postponed == 0
    assert ("one", "live", 0, 4) in site.found()


def test_files_that_differ_only_between_the_sampled_bytes_are_told_apart(site):
    path = write(site.archive / "whole.mp4", (1, 0, 4))
    data = path.read_bytes()
    # Padding after the pictures, so that the sampled ranges leave gaps.
    padding = (2_000_008).to_bytes(4) + b"free" + bytes(2_000_000)
    path.write_bytes(data + padding)
    site.scan()
    twin = site.archive / "twin.mp4"
    twin.write_bytes(data + padding[:200_000] + b"other" + padding[200_005:])
    assert content_id(twin) == content_id(path)
    assert site.scan().new_matches == 1
    assert site.file("twin.mp4")["content_id"] != site.file("whole.mp4")["content_id"]
    path.unlink()
    twin.rename(path)
    assert site.scan().fingerprinted == 0


def test_a_touched_file_that_equals_an_untouched_one_is_not_decoded(site):
    twin = shutil.copy(site.archive / "a.mp4", site.archive / "twin.mp4")
    site.scan()
    os.utime(twin, (0, twin.stat().st_mtime + 5))
    assert site.scan().fingerprinted == 0


def test_a_file_that_read_badly_is_read_again_when_touched(site):
    broken = site.archive / "broken.mp4"
    broken.write_bytes(bytes(100))
    site.scan()
    os.utime(broken, (0, broken.stat().st_mtime + 5))
    assert [site.scan().fingerprinted for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("left", ["nothing", "a folder", "a stray file"])
def test_a_lost_mount_is_an_error_and_wipes_nothing(site, left):
    site.scan()
    before = site.table("matches"), site.table("history")
    site.archive.rename(site.folder / "away")
    if left != "nothing":
        site.archive.mkdir()
    if left == "a stray file":
        (site.archive / "NOT_MOUNTED").touch()
    with pytest.raises(UnavailableError, match="the archive at"):
        site.scan()
    assert (site.table("matches"), site.table("history")) == before


def test_a_folder_that_cannot_be_listed_is_not_deleted(site, monkeypatch):
    site.scan()
    before, scandir = site.table("history"), os.scandir

    def refusing(path):  # permissions would not stop root
        if str(path).endswith("/sub"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    site.scan()
    assert site.table("history") == before
    assert site.file("sub")["reason"] == "cannot be listed: Permission denied"


def test_a_candidate_that_cannot_be_read_waits_for_the_next_run(site, when):
    video, away = site.archive / "a.mp4", site.folder / "a.mp4"
    summary = site.scan(progress=when("verify", lambda: video.rename(away)))
    assert (summary.matches, summary.postponed, summary.failed) == (1, 1, 0)
    away.rename(video)
    summary = site.scan()
    assert (summary.matches, summary.postponed, site.last_run()["pairs_searched"]) == (2, 0, 1)


def test_daily_runs_do_not_pile_up_files(site):
    for day in range(MOST_SMALL_BATCHES + 2):
        write(site.archive / f"day-{day}.mp4", (20 + day, 0, 2))
        site.scan()
    assert len(list(site.out.glob("store/*/*/archive/*"))) < MOST_SMALL_BATCHES
    write(site.queries / "old.mp4", (20, 0, 2))
    assert site.scan().fingerprinted == 1
    assert ("old", "day-0", 0, 2) in site.found()


def test_many_files_are_identified_on_the_executors(site, monkeypatch):
    monkeypatch.setattr("vcd.pipeline.identify._MOST_ON_DRIVER", 0)
    shutil.copy(site.archive / "a.mp4", site.archive / "twin.mp4")
    stages = set()
    assert site.scan(progress=lambda stage, *_: stages.add(stage)).matches == 3
    assert "identify" in stages
    assert site.file("twin.mp4")["content_id"] == content_id(site.archive / "a.mp4")
