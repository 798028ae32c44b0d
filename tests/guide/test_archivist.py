import os
import shutil
from pathlib import Path

import pytest

import vcd
from tests.guide.footage import write
from tests.media.footage import multiplex
from vcd.cli import main
from vcd.results.verdicts import COLUMNS
from vcd.settings.file import load_settings
from vcd.storage.output import read_rows

INTRO = (1, 0, 5)


def pairs(out):
    rows = read_rows(str(out), "matches")
    return sorted(tuple(sorted(Path(row[s]).stem for s in ("query", "video"))) for row in rows)


def kept_as(out):
    return {Path(r["video"]).stem: Path(r["kept_as"]).stem for r in read_rows(str(out), "groups")}


def reasons(out):
    return {Path(row["video"]).stem: row["reason"] for row in read_rows(str(out), "groups")}


def rejecting(row, folder):
    cells = [str((row | {"verdict": "Not a copy"})[column]) for column in COLUMNS]
    (verdicts := folder / "verdicts.csv").write_text(f"{','.join(COLUMNS)}\n{','.join(cells)}\n")
    return verdicts


def last_run(out, *columns):
    return [read_rows(str(out), "runs")[-1][column] for column in columns]


def test_an_archive_that_changes(tmp_path, spark):
    archive, out = tmp_path / "archive", tmp_path / "out"
    write(archive / "one.mp4", INTRO, (2, 0, 12))
    write(archive / "small.mp4", (2, 0.7, 12), size=(240, 136))
    write(archive / "two.mp4", INTRO, (3, 0, 8))
    summary = vcd.dedup(archive, out)
    (every_key,) = last_run(out, "keys_shuffled")
    assert pairs(out) == [("one", "small"), ("one", "two")]
    assert kept_as(out) == {"one": "one", "small": "one"}
    assert (summary.groups, summary.spare_bytes) == (1, (archive / "small.mp4").stat().st_size)

    shutil.copy(archive / "two.mp4", archive / "twin.mp4")
    (archive / "a link.mp4").symlink_to("one.mp4")
    vcd.dedup(archive, out)
    assert last_run(out, "fingerprinted", "comparisons", "pairs_searched") == [0, 0, 0]
    assert kept_as(out) == {"one": "one", "small": "one", "two": "two", "twin": "two"}
    assert pairs(out) == [("one", "small"), ("one", "twin"), ("one", "two"), ("twin", "two")]

    (archive / "twin.mp4").unlink()
    write(archive / "late.mp4", (3, 0.4, 8))
    vcd.dedup(archive, out)
    assert last_run(out, "fingerprinted", "pairs_searched") == [1, 1]
    assert last_run(out, "keys_shuffled")[0] < every_key / 2
    assert kept_as(out) == {"one": "one", "small": "one", "two": "two", "late": "two"}

    (row,) = [row for row in read_rows(str(out), "matches") if row["query"].endswith("late.mp4")]
    verdicts = rejecting(row, tmp_path)
    vcd.dedup(archive, out, ignore=write(tmp_path / "intro.mp4", INTRO), verdicts=verdicts)
    assert last_run(out, "comparisons") == [0]
    assert pairs(out) == [("late", "two"), ("one", "small")]
    assert kept_as(out) == {"one": "one", "small": "one"}

    vcd.dedup(archive, out, forget=["ignore", "verdicts"])
    assert last_run(out, "comparisons", "pairs_searched", "new_matches") == [0, 0, 0]
    assert ("one", "two") in pairs(out)

    with pytest.raises(vcd.VcdError, match="holds the results of vcd dedup"):
        vcd.scan(archive, archive / "one.mp4", out)


def test_more_copies_than_partners_make_one_group_across_stretches(tmp_path, spark):
    # Two pairs that are sampled alike, so that each video's one partner is its fellow.
    for name, start, width in ("a", 0, 320), ("b", 0, 256), ("c", 1, 224), ("d", 1, 192):
        write(tmp_path / f"archive/{name}.mp4", (2, start, 17), size=(width, width * 9 // 16))
    settings = load_settings(None, {"dedup": {"partners": 1}, "run": {"stretch_seconds": 10}})
    vcd.dedup(tmp_path / "archive", tmp_path / "out", settings=settings)
    assert kept_as(tmp_path / "out") == dict.fromkeys("abcd", "a")


def test_identical_files_obey_keep_and_verdicts(tmp_path, spark):
    archive, out = tmp_path / "archive", tmp_path / "out"
    first = write(archive / "first.mp4", INTRO)
    (archive / "vault").mkdir()
    shutil.copy(first, archive / "vault/master.mp4")
    vcd.dedup(archive, out)
    assert reasons(out) == {
        "first": "oldest of identical files",
        "master": "same bytes as first.mp4",
    }

    vcd.dedup(archive, out, keep=archive / "vault")
    assert kept_as(out) == {"first": "master", "master": "master"}
    assert reasons(out)["master"] == "named by --keep"

    (row,) = read_rows(str(out), "matches")
    assert vcd.dedup(archive, out, verdicts=rejecting(row, tmp_path)).spare_files == 0
    assert reasons(out) == dict.fromkeys(["first", "master"], "judged not a copy")


def test_each_identical_file_adds_one_row_whatever_its_name(tmp_path, spark):
    archive = tmp_path / "archive"
    for path, copies in (
        (write(archive / "a.mp4", INTRO), 40),
        (write(archive / "b.mp4", (1, 1, 5)), 5),
    ):
        for number in range(copies - 1):
            shutil.copy(path, archive / os.fsdecode(b"caf\xe9 %d-%d.mp4" % (copies, number)))
    summary = vcd.dedup(archive, tmp_path / "out")
    assert (summary.matches, summary.groups) == (39 + 4 + 44, 1)
    assert len({name for pair in pairs(tmp_path / "out") for name in pair}) == 45


def test_nothing_is_spare_on_account_of_a_file_that_vanishes_in_mid_run(tmp_path, spark):
    archive = tmp_path / "archive"
    master = write(archive / "master.mp4", (2, 0, 8))
    shutil.copy(master, archive / "copy.mp4")
    write(archive / "small.mp4", (2, 0, 8), size=(160, 90))

    def progress(stage, *_):
        if stage == "compare versions":
            master.unlink(missing_ok=True)

    summary = vcd.dedup(archive, tmp_path / "out", progress=progress)
    assert (summary.groups, summary.spare_files, summary.postponed) == (1, 0, 2)


def test_programmes_of_a_broadcast_that_show_the_same_end_in_one_group(tmp_path, spark):
    archive, film = tmp_path / "archive", write(tmp_path / "film.mp4", (2, 0, 8))
    write(archive / "small.mp4", (2, 0, 8), size=(160, 90))
    multiplex(archive / "tv.ts", {1: (film, 0), 2: (film, 100)})
    vcd.dedup(archive, tmp_path / "out")
    assert kept_as(tmp_path / "out") == {"tv": "tv", "small": "tv"}


def test_one_video_has_no_groups(tmp_path, spark):
    assert vcd.dedup(write(tmp_path / "a.mp4", INTRO), tmp_path / "out").groups == 0
    assert kept_as(tmp_path / "out") == {}


@pytest.mark.parametrize(
    ("more", "why"),
    [
        (["--method", "minhash"], "dedup needs the geometric method"),
        (["--keep", "nowhere"], "cannot find the folder to keep"),
        (["--ignore", "nowhere"], "cannot find the clips to ignore"),
        (["--ignore", "a", "--ignore", "b"], "give --ignore once"),
        (["--verdicts", "nowhere.csv"], "cannot read nowhere.csv"),
    ],
)
def test_refusals_write_nothing(tmp_path, capsys, more, why):
    with pytest.raises(SystemExit, match="2"):
        main(["dedup", str(write(tmp_path / "a.mp4", INTRO)), "--out", f"{tmp_path}/out", *more])
    assert why in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
