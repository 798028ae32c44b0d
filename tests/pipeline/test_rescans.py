import os
import random
import shutil

import pytest

from tests.pipeline.barcode import Stricter, write
from vcd.errors import UnavailableError
from vcd.pipeline.tidy import MOST_SMALL_FILES


def test_a_run_with_nothing_new_needs_no_spark(scanned, monkeypatch):
    site = scanned
    (site.archive / "broken.mp4").write_bytes(b"x" * 100)
    first, before = site.scan(), [site.table(name) for name in ("matches", "files")]
    monkeypatch.delattr("vcd.spark.cluster.spark_session")
    summary = site.scan()
    assert (summary.fingerprinted, summary.new_matches, summary.failed) == (0, 0, 1)
    assert (summary.best, summary.problems) == (first.best, first.problems)
    assert [site.table(name) for name in ("matches", "files")] == before
    assert site.last_run()["matches"] == 2


def test_only_new_pairs_are_searched(scanned):
    site = scanned
    write(site.archive / "c.mp4", (1, 1, 3))
    write(site.queries / "nine.mp4", (9, 0, 4))
    summary = site.scan()
    assert (summary.matches, summary.new_matches) == (5, 3)
    assert site.work() == (2, 3 * 3 - 2 * 2, 3)


def test_moving_replacing_and_deleting(scanned):
    site, first = scanned, scanned.last_run()["started"]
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


def test_what_left_costs_nothing_when_it_returns_and_meets_what_came_meanwhile(scanned):
    site, away = (
        scanned,
        {name: scanned.folder / name[-5:] for name in ("archive/a.mp4", "queries/two.mp4")},
    )
    for name, place in away.items():
        (site.folder / name).rename(place)
    write(site.queries / "nine.mp4", (9, 0, 2))
    assert site.scan().matches == 0
    for name, place in away.items():
        place.rename(site.folder / name)
    assert site.scan().new_matches == 1
    assert site.work() == (0, 0, 1)
    assert site.found() == [("nine", "a", 0, 2), ("one", "a", 2, 6), ("two", "b", 0, 3)]


def test_random_changes_equal_a_fresh_scan(scanned):
    site, rng = scanned, random.Random(3)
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
        assert site.scan(run={"query_block_megabytes": 4e-4}).matches
    site.check_like_fresh()


def test_changed_settings_never_mix(scanned):
    site = scanned
    write(site.queries / "weak.mp4", (101, 0, 3))
    write(site.archive / "c.mp4", (101, 0, 3))
    assert site.scan(min_score=0.5).matches == 2
    assert site.scan().matches == 3
    assert site.work() == (0, 0, 0)
    site.scan(geometric={"points": 99})
    assert site.work() == (0, 9, 3)
    summary = site.scan(geometric={"sample_gap": 1})
    assert (summary.fingerprinted, summary.matches, summary.new_matches) == (6, 3, 0)


def test_an_upgrade_reaches_old_pairs_and_keeps_first_seen(scanned, use_method):
    site, first = scanned, scanned.last_run()["started"]
    use_method(Stricter)
    assert site.scan().fingerprinted == 0
    assert site.found() == [("one", "a", 2, 5.8), ("two", "b", 0, 2.8)]
    assert [row["first_seen"] for row in site.table("history")] == [first, first]
    assert len(list(site.out.glob("state/picture/segments-*"))) == 1


def test_a_file_that_is_rewritten_during_the_run_is_picked_up_whole_later(scanned, when):
    site = scanned
    live = write(site.archive / "live.ts", (2, 0, 2))
    summary = site.scan(progress=when("fingerprint archive", lambda: write(live, (1, 0, 4))))
    assert (summary.postponed, summary.matches) == (1, 2)
    assert "being written" in site.file("live.ts")["reason"]
    assert site.scan().postponed == 0
    assert ("one", "live", 0, 4) in site.found()


def test_touching_has_a_file_read_again_only_if_it_read_badly(scanned):
    site, broken = scanned, scanned.archive / "broken.mp4"
    broken.write_bytes(bytes(100))
    twin = shutil.copy(site.archive / "a.mp4", site.archive / "twin.mp4")
    assert site.scan().fingerprinted == 1
    for path in broken, twin:
        os.utime(path, (0, path.stat().st_mtime + 5))
    assert [site.scan().fingerprinted for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("left", ["nothing", "a folder", "a stray file"])
def test_a_lost_archive_is_an_error_and_wipes_nothing(scanned, left):
    site = scanned
    before = site.table("matches"), site.table("history")
    site.archive.rename(site.folder / "away")
    if left != "nothing":
        site.archive.mkdir()
    if left == "a stray file":
        (site.archive / "NOT_MOUNTED").touch()
    with pytest.raises(UnavailableError, match="the archive at"):
        site.scan()
    assert (site.table("matches"), site.table("history")) == before


@pytest.mark.parametrize("forgotten", [None, "store/paths", "state"])
def test_a_folder_that_cannot_be_listed_is_not_deleted(scanned, monkeypatch, forgotten):
    site, before, scandir = scanned, scanned.table("history"), os.scandir
    if forgotten:  # as after an upgrade
        shutil.rmtree(site.out / forgotten)
    (site.archive / "sub/b.mp4").unlink()  # nor can its files be opened

    def refusing(path):  # permissions would not stop root
        if str(path).endswith("/sub"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    site.scan()
    assert (site.table("history"), len(site.found())) == (before, 2)
    assert site.file("sub")["reason"] == "cannot be listed: Permission denied"


def test_a_candidate_that_cannot_be_read_waits_for_the_next_run(site, when):
    video, away = site.archive / "a.mp4", site.folder / "a.mp4"
    summary = site.scan(progress=when("verify", lambda: video.rename(away)))
    assert (summary.matches, summary.postponed, summary.failed) == (1, 1, 0)
    away.rename(video)
    summary = site.scan()
    assert (summary.matches, summary.postponed, site.work()) == (2, 0, (0, 0, 1))


def test_small_files_are_merged_and_still_serve(scanned):
    site = scanned
    for day in range(2 * MOST_SMALL_FILES):
        write(site.archive / f"day-{day}.mp4", (20 + day, 0, 2))
    site.scan(run={"commit_seconds": 0})
    assert len(list(site.out.glob("store/*/*/archive/*"))) == 1
    write(site.queries / "old.mp4", (20, 0, 2))
    site.scan()
    assert site.work() == (1, 2 + 2 * MOST_SMALL_FILES, 1)
    assert ("old", "day-0", 0, 2) in site.found()
