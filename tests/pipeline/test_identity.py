"""Two files are the same only if all their bytes are, also in a store that format 1 wrote."""

import os
import shutil
from pathlib import Path

import pytest

import vcd
from tests.media.footage import ffmpeg, overwrite
from tests.pipeline.barcode import write
from vcd.media import identity
from vcd.media.identity import content_id, full_id
from vcd.results.verdicts import COLUMNS

UNSAMPLED = 200_000  # a position in a padded file
DV_SECOND = 25 * 144_000  # bytes


def pad(path):
    path.write_bytes(path.read_bytes() + (2_000_008).to_bytes(4) + b"free" + bytes(2_000_000))
    return path


def twin_of(path, target, keep_time=False):
    shutil.copy(path, target)
    overwrite(target, UNSAMPLED, b"other")
    if keep_time:
        shutil.copystat(path, target)
    assert content_id(target) == content_id(path)
    return target


@pytest.fixture
def hashing(monkeypatch):
    """Notes which files are hashed whole, and fails for those in `failing`."""

    def spy(path):
        name = Path(path).name
        if name in spy.failing:
            raise OSError(5, "Input/output error")
        spy.names.append(name)
        return full_id(path)

    spy.names, spy.failing = [], set()
    monkeypatch.setattr("vcd.pipeline.identify.full_id", spy)
    return spy


@pytest.fixture
def scan_by_samples(site, monkeypatch):
    """Leaves the ids that format 1 gave, which took a file for any other with its sample."""

    def scan():
        with monkeypatch.context() as patch:
            patch.setattr("vcd.pipeline.identify.glance", lambda path: (content_id(path), False))
            patch.setattr("vcd.pipeline.run.open_owners", lambda store, known: {})
            site.scan()

    pad(site.archive / "a.mp4")
    return scan


def test_dv_files_that_differ_for_one_second_are_not_taken_for_each_other(site, tmp_path):
    def dv(name, *pieces):
        write(tmp_path / "clip.mp4", *pieces)
        return ffmpeg(tmp_path, "-i clip.mp4 -s 720x576 -r 25 -aspect 4:3", name).read_bytes()

    tape, insert = 12 * dv("tape.dv", (8, 0, 1)), dv("insert.dv", (1, 0, 1))
    (first := site.archive / "first.dv").write_bytes(tape)
    sample = content_id(first)
    assert site.scan().matches == 2
    first.unlink()
    second = site.archive / "second.dv"
    second.write_bytes(tape[: 4 * DV_SECOND] + insert + tape[5 * DV_SECOND :])
    assert content_id(second) == sample
    assert site.scan().fingerprinted == 1
    assert ("one", "second", 4, 5) in site.found()


def test_a_file_is_fingerprinted_again_only_if_its_bytes_changed(site):
    path = pad(site.archive / "a.mp4")
    site.scan()
    os.utime(path, (0, path.stat().st_mtime + 5))
    assert site.scan().fingerprinted == 0
    overwrite(path, UNSAMPLED, b"other")
    summary = site.scan()
    assert (summary.fingerprinted, summary.new_matches) == (1, 0)


def test_what_is_no_video_is_not_hashed(site, hashing):
    (site.archive / "a.pdf").write_bytes(b"%PDF-" + bytes(identity.HASHED_WHOLE))
    pad(site.archive / "a.mp4")
    for _ in range(2):
        site.scan()
    assert hashing.names == ["a.mp4"]


def test_an_old_file_that_has_rotted_is_not_the_same_as_a_good_copy(site):
    old = pad(site.archive / "a.mp4")
    site.scan()
    new = shutil.copy2(old, site.archive / "new.mp4")
    overwrite(old, UNSAMPLED, b"rot")
    shutil.copystat(new, old)
    site.scan()
    assert site.file("a.mp4")["content_id"] != site.file("new.mp4")["content_id"]


@pytest.mark.parametrize("is_format_1", [False, True])
def test_an_old_file_that_cannot_be_hashed_waits_until_it_can(
    site, scan_by_samples, hashing, is_format_1
):
    (scan_by_samples if is_format_1 else site.scan)()
    new = shutil.copy(site.archive / "a.mp4", site.archive / "new.mp4")
    hashing.failing.add("a.mp4")
    assert site.scan().postponed == 1
    assert site.file("new.mp4")["content_id"] == full_id(new)
    assert ("-" in site.file("a.mp4")["content_id"]) != is_format_1
    new.unlink()
    assert site.scan().postponed == 1
    assert "Input/output error" in site.file("a.mp4")["reason"]
    hashing.failing.clear()
    summary = site.scan()
    assert (summary.postponed, summary.fingerprinted, summary.new_matches) == (0, 0, 0)


def test_a_name_that_is_not_utf_8_may_have_a_copy(site):
    shutil.copy(pad(site.archive / "a.mp4"), site.archive / os.fsdecode(b"caf\xe9.mp4"))
    assert site.scan().matches == 3
    assert site.file("caf%E9.mp4")["content_id"] == site.file("a.mp4")["content_id"]


def test_such_a_name_and_its_copy_are_duplicates(tmp_path, spark):
    path = pad(write(tmp_path / "archive/a.mp4", (1, 0, 4)))
    shutil.copy(path, path.with_name(os.fsdecode(b"caf\xe9.mp4")))
    summary = vcd.dedup(path.parent, tmp_path / "out")
    assert (summary.matches, summary.groups, summary.spare_files) == (1, 1, 1)


def test_a_bare_id_stays_unread_until_a_copy_turns_up(site, scan_by_samples, hashing):
    scan_by_samples()
    moved = (site.archive / "a.mp4").rename(site.archive / "moved.mp4")
    assert (site.scan().fingerprinted, hashing.names) == (0, [])
    shutil.copy(moved, site.archive / "copy.mp4")
    summary = site.scan()
    assert (summary.fingerprinted, summary.new_matches) == (0, 1)
    assert site.last_run()["pairs_searched"] == 0
    assert {site.file(name)["content_id"] for name in ("moved.mp4", "copy.mp4")} == {full_id(moved)}


@pytest.mark.parametrize(("keep_time", "fingerprinted"), [(False, 1), (True, 2)])
def test_files_that_share_a_bare_id_are_told_apart(site, scan_by_samples, keep_time, fingerprinted):
    twin_of(site.archive / "a.mp4", site.archive / "twin.mp4", keep_time)
    scan_by_samples()
    summary = site.scan()
    assert (summary.fingerprinted, summary.new_matches) == (fingerprinted, 0)
    assert site.file("twin.mp4")["content_id"] != site.file("a.mp4")["content_id"]


def test_a_file_that_was_taken_for_the_one_it_replaced_is_read(site, scan_by_samples):
    scan_by_samples()
    twin_of(site.archive / "a.mp4", site.archive / "twin.mp4")
    (site.archive / "a.mp4").unlink()
    scan_by_samples()
    assert site.last_run()["fingerprinted"] == 0
    assert [site.scan().fingerprinted for _ in range(2)] == [1, 0]


def test_the_owner_of_a_bare_id_is_asked_in_another_archive_too(site, scan_by_samples):
    scan_by_samples()
    owner, site.archive = site.archive / "a.mp4", site.folder / "other"
    site.archive.mkdir()
    shutil.copy(owner, site.archive / "copy.mp4")
    assert site.scan().fingerprinted == 0
    twin_of(owner, site.archive / "twin.mp4", keep_time=True)
    assert site.scan().fingerprinted == 1


def test_a_verdict_on_a_twin_does_not_reach_the_owner_of_a_bare_id(site, scan_by_samples):
    scan_by_samples()
    twin = twin_of(site.archive / "a.mp4", site.archive / "twin.mp4")
    ids = f"{full_id(site.queries / 'one.mp4')},{full_id(twin)}"
    (sheet := site.folder / "verdicts.csv").write_text(
        f"{','.join(COLUMNS)}\n{ids},0,4,2,6,licensed"
    )
    site.scan(verdicts=sheet)
    assert [row["video"] for row in site.table("matches") if row["verdict"]] == [str(twin)]
