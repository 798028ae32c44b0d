"""Later versions must go on from what each format wrote, so these files are never made anew.

format_N.tar.xz holds a drawn film, its opening as a query, and the output and store of
`vcd scan archive --queries queries --out out`, run in /srv/example.
format_1_sampled.tar.xz is like format 1, but the film is padded so that its id is of a sample, and
it is also the smaller of two programmes in broadcast.ts. Packing cut its times to seconds.
"""

import json
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import vcd
from tests.media.footage import ffmpeg
from vcd.match import TIMES
from vcd.storage.output import read_rows
from vcd.wording import edit_of

EACH_FORMAT = pytest.mark.parametrize("old", ["format_1", "format_2"], indirect=True)


@pytest.fixture
def old(tmp_path, request):
    packed = Path(__file__).with_name(f"{getattr(request, 'param', 'format_1')}.tar.xz")
    with tarfile.open(packed) as tar:
        tar.extractall(tmp_path)
    return tmp_path


def scan(folder):
    return vcd.scan(folder / "archive", folder / "queries", folder / "out")


def table(folder, name):
    return pq.read_table(folder / "out" / name).to_pylist()


@EACH_FORMAT
def test_every_table_opens_whole(old):
    rows = {name: len(table(old, name)) for name in ("matches", "history", "files", "runs")}
    assert rows == {"matches": 1, "history": 1, "files": 2, "runs": 1}
    stored = [pq.read_table(file).num_rows for file in old.glob("out/store/**/*.parquet")]
    assert sum(stored) == 4 and all(stored)  # two paths, and their fingerprints


@EACH_FORMAT
def test_matches_are_read_without_the_columns_added_since(old):
    (row,) = read_rows(str(old / "out"), "matches")
    assert (row["backwards"], edit_of(row)) == (None, "same framing and speed")


@EACH_FORMAT
def test_a_rescan_renews_the_fingerprints_once_and_keeps_the_matches(old, spark):
    (before,) = table(old, "matches")
    summary = scan(old)
    assert (summary.fingerprinted, summary.new_matches) == (2, 0)
    moved = {"query": str(old / "queries/opening.mp4"), "video": str(old / "archive/film.mp4")}
    (after,) = table(old, "matches")
    remeasured = {
        name: pytest.approx(value, abs=0.01)
        for name, value in before.items()
        if name.endswith(("score", "left", "top", "right", "bottom"))
    }
    assert {name: after[name] for name in before} == before | moved | remeasured
    (old / "out/last-run.json").unlink()
    assert scan(old).fingerprinted == 0
    assert after["backwards"] is False
    assert not list(old.glob("out/state/*.json*"))
    assert [row["first_seen"] for row in table(old, "history")] == [before["first_seen"]]


def test_pruning_spares_what_lies_where_no_run_of_this_format_has_looked(old, spark):
    assert vcd.prune(old / "out/store").stretches == 0
    assert vcd.prune(old / "out/store", missing_too=True).stretches == 2


@EACH_FORMAT
def test_only_the_matches_of_a_new_query_are_new(old, spark):
    ffmpeg(old, "-i archive/film.mp4 -ss 3", "queries/ending.mp4")
    summary = scan(old)
    assert (summary.fingerprinted, summary.matches, summary.new_matches) == (3, 2, 1)
    (found,) = [row for row in table(old, "matches") if row["query"].endswith("ending.mp4")]
    assert (found["video_start"], found["video_end"]) == pytest.approx((3, 6), abs=0.3)


@pytest.mark.parametrize("old", ["format_1_sampled"], indirect=True)
def test_only_the_matches_of_further_programmes_are_new(old, spark, monkeypatch):
    (before,) = table(old, "matches")
    monkeypatch.setattr("vcd.pipeline.tidy.MOST_SMALL_FILES", 1)
    summary = scan(old)
    assert (summary.fingerprinted, summary.matches, summary.new_matches) == (3, 2, 1)
    rows = {row["video_programme"]: row for row in table(old, "matches")}
    assert rows[None]["first_seen"] == before["first_seen"]
    assert rows[None]["video_id"].startswith(f"{before['video_id']}-")
    assert all(rows[2][name] == pytest.approx(before[name], abs=0.1) for name in TIMES)
    for marker in ("out/vcd-output.json", "out/store/vcd-store.json"):
        assert json.loads((old / marker).read_text()) == {"format": 2}

    files = table(old, "files")
    assert [(row["bit_depth"], row["programmes"]) for row in files] == [(8, 1), (8, 2), (8, 1)]
    (old / "out/last-run.json").unlink()
    assert scan(old).fingerprinted == 0
    assert table(old, "files") == files
