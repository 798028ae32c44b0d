"""Two files are the same only if all their bytes are, also in a store that format 1 wrote."""

import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.media.footage import ffmpeg, overwrite
from tests.pipeline.barcode import write
from vcd.media.identity import HASHED_WHOLE, content_id, full_id, sampled_id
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
def by_samples(scanned):
    """With the store of format 1, which took a file for any other with its sample."""
    pad(scanned.archive / "a.mp4")
    scanned.scan()
    for file in scanned.out.glob("store/*/*/*/*.parquet"):
        rows = pq.read_table(file).drop_columns(
            ["streams", "run", "decoder", "unsearchable", "timing"]
        )
        keys = pa.array(map(sampled_id, rows["key"].to_pylist()))
        pq.write_table(rows.set_column(0, "key", keys), file)
    for folder in "store/paths", "state":
        shutil.rmtree(scanned.out / folder)
    return scanned


def test_dv_files_that_differ_for_one_second_are_not_taken_for_each_other(scanned, tmp_path):
    def dv(name, *pieces):
        write(tmp_path / "clip.mp4", *pieces)
        return ffmpeg(tmp_path, "-i clip.mp4 -s 720x576 -r 25 -aspect 4:3", name).read_bytes()

    site, tape, insert = scanned, 12 * dv("tape.dv", (8, 0, 1)), dv("insert.dv", (1, 0, 1))
    (first := site.archive / "first.dv").write_bytes(tape)
    sample = content_id(first)
    assert site.scan().matches == 2
    first.unlink()
    second = site.archive / "second.dv"
    second.write_bytes(tape[: 4 * DV_SECOND] + insert + tape[5 * DV_SECOND :])
    assert content_id(second) == sample
    assert site.scan().fingerprinted == 1
    assert ("one", "second", 4, 5) in site.found()


def test_what_is_no_video_is_not_hashed_whole(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-" + bytes(HASHED_WHOLE))
    assert full_id(tmp_path / "a.pdf") == content_id(tmp_path / "a.pdf")


def test_a_new_copy_has_the_old_file_hashed_again_which_may_have_rotted(scanned):
    site, old = scanned, pad(scanned.archive / "a.mp4")
    site.scan()
    new = shutil.copy2(old, site.archive / os.fsdecode(b"caf\xe9.mp4"))
    overwrite(old, UNSAMPLED, b"rot")
    shutil.copystat(new, old)
    summary = site.scan()
    assert (summary.fingerprinted, summary.matches) == (1, 3)
    assert site.file("a.mp4")["content_id"] == full_id(old) != full_id(new)
    assert site.file("caf%E9.mp4")["content_id"] == full_id(new)


def test_an_old_file_that_cannot_be_hashed_waits_until_it_can(scanned, when):
    site, old, away = scanned, pad(scanned.archive / "a.mp4"), scanned.folder / "a.mp4"
    site.scan()
    shutil.copy(old, site.archive / "new.mp4")
    assert site.scan(progress=when("identify", lambda: old.rename(away))).postponed == 1
    assert site.file("a.mp4")["reason"].startswith("postponed")
    away.rename(old)
    summary = site.scan()
    assert (summary.postponed, summary.fingerprinted, summary.new_matches) == (0, 0, 0)


def test_the_fingerprints_of_format_1_go_to_the_file_that_was_read_for_good(by_samples):
    site, owner = by_samples, by_samples.archive / "a.mp4"
    shutil.copy(owner, site.archive / "copy.mp4")
    twin = twin_of(owner, site.archive / "twin.mp4")
    ids = f"{full_id(site.queries / 'one.mp4')},{full_id(twin)}"
    sheet = site.folder / "verdicts.csv"
    sheet.write_text(f"{','.join(COLUMNS)}\n{ids},0,4,2,6,licensed")
    summary = site.scan(verdicts=sheet)
    assert (summary.fingerprinted, summary.new_matches) == (1, 2)
    assert [row["video"] for row in site.table("matches") if row["verdict"]] == [str(twin)]
    owner.unlink()
    site.scan()
    assert site.work() == (0, 0, 0)


@pytest.mark.parametrize(("is_beside", "fingerprinted"), [(False, 1), (True, 2)])
def test_a_file_that_format_1_may_have_mistaken_is_read(by_samples, is_beside, fingerprinted):
    owner = by_samples.archive / "a.mp4"
    twin_of(owner, by_samples.archive / "twin.mp4", keep_time=is_beside)
    if not is_beside:
        owner.unlink()
    assert by_samples.scan().fingerprinted == fingerprinted
