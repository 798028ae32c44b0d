import json
import shutil

import duckdb
import pyarrow.parquet as pq
import pytest

import vcd
from tests.pipeline.barcode import BLANK, Barcode, WholeBarcode, write
from vcd.errors import UsageError
from vcd.pipeline.compare import search_files
from vcd.settings.file import load_settings
from vcd.storage import schemas

BOTH = [("one", "a", 2, 6), ("two", "b", 0, 3)]


def test_tables_and_summary(site, spark):
    (site.archive / "notes.txt").write_text("notes")
    (site.archive / "empty.mp4").touch()
    (site.archive / "empty").touch()
    write(site.queries / "black.mp4", (BLANK, 0, 3))
    reports = []
    summary = site.scan(progress=lambda *report: reports.append(report))

    assert site.found() == BOTH
    assert (summary.read, summary.failed, summary.skipped, summary.matches) == (4, 1, 3, 2)
    assert [site.file(name)["status"] for name in ("empty.mp4", "empty")] == ["failed", "skipped"]
    assert (site.file("black.mp4")["status"], site.file("black.mp4")["reason"]) == (
        "skipped",
        "it is blank",
    )
    assert (site.file("a.mp4")["seconds"], site.file("a.mp4")["codec"]) == (6, "h264")
    run = site.last_run()
    assert (run["status"], run["pairs_searched"], run["new_matches"]) == ("ok", 4, 2)
    assert json.loads(run["settings"])["run"]["stretch_seconds"] == 10
    new = f"select count(*) from '{site.out}/matches/*.parquet' where first_seen = (select max(started) from '{site.out}/runs/*.parquet')"  # noqa: E501
    assert duckdb.sql(new).fetchall() == [(2,)]
    last = {stage: done == total for stage, done, total in reports}
    assert last == dict.fromkeys(
        ["identify", "fingerprint queries", "fingerprint archive", "search", "verify"], True
    )
    assert spark.range(3).count() == 3
    assert not list(site.out.glob(".vcd-scratch/*"))


def test_a_large_table_is_several_files_that_each_hold_whole_queries(scanned, monkeypatch):
    site = scanned
    monkeypatch.setattr("vcd.storage.output.ROWS_A_FILE", 6)
    for number in range(6):
        shutil.copy(site.queries / "one.mp4", site.queries / f"{number}.mp4")
    for number in range(2):
        shutil.copy(site.archive / "a.mp4", site.archive / f"{number}.mp4")
    assert site.scan().matches == 7 * 3 + 1
    parts = [pq.read_table(file)["query"].to_pylist() for file in site.out.glob("matches/*")]
    assert len(parts) == 4 and sum(len(set(part)) for part in parts) == 8
    assert sorted(row["rank"] for row in site.table("matches")) == [1] * 8 + [2] * 7 + [3] * 7

    shutil.rmtree(site.queries)
    write(site.queries / "other.mp4", (7, 0, 3))
    assert site.scan().matches == 0
    assert (site.table("matches"), len(site.table("history"))) == ([], 22)


def test_a_file_with_several_names_is_listed_once_under_its_own(scanned):
    site = scanned
    (site.archive / "hard.mp4").hardlink_to(site.archive / "a.mp4")
    (site.archive / "_link.mp4").symlink_to("sub/b.mp4")
    site.scan()
    assert site.found() == BOTH
    for name, own in ("hard.mp4", "a.mp4"), ("_link.mp4", "sub/b.mp4"):
        assert site.file(name)["reason"] == f"the same file as {site.archive / own}"


def test_empty_tables_keep_their_schema(site):
    shutil.rmtree(site.queries)
    write(site.queries / "other.mp4", (7, 0, 3))
    assert site.scan().matches == 0
    assert pq.read_table(site.out / "matches").schema == schemas.MATCHES
    assert pq.read_table(site.out / "history").schema == schemas.HISTORY


@pytest.mark.parametrize("method", [Barcode, WholeBarcode])
def test_a_copy_across_splits_is_one_row_and_back_to_back_airings_are_two(site, use_method, method):
    use_method(method)
    query = write(site.queries / "film.mp4", (3, 0, 24))
    video = write(site.archive / "day.mp4", (9, 0, 8), (1, 0, 4), (1, 0, 4), (3, 0, 24), (9, 0, 3))
    site.scan(run={"query_block_megabytes": 1e-4})
    day = [("film", "day", 16, 40), ("one", "day", 8, 12), ("one", "day", 12, 16)]
    assert site.found() == sorted(BOTH + day)
    assert [row["rank"] for row in site.table("matches") if "one" in row["query"][-7:]] == [1, 2, 3]

    settings = load_settings(None, {"run": {"stretch_seconds": 10}})
    (match,) = search_files(method, settings, [str(query)], [str(video)]).matches[
        str(query), str(video)
    ]
    assert (match.video_start, match.video_end) == (16, 40)


def test_a_file_does_not_match_itself_but_does_match_a_later_copy(site):
    site.queries = site.archive / "a.mp4"
    summary = site.scan()
    assert (summary.matches, summary.postponed, site.last_run()["candidates"]) == (0, 0, 0)
    shutil.copy(site.archive / "a.mp4", site.archive / "twin.mp4")
    assert site.scan().fingerprinted == 0
    assert site.found() == [("a", "twin", 0, 6)]


def test_output_and_store_inside_the_archive_are_not_scanned(site):
    site.out = site.archive / "results"
    for output in site.out, site.archive / "another":
        write(output / "report/preview.mp4", (1, 0, 4))
        (output / "vcd-output.json").write_text('{"format": 2}')
    summary = site.scan(store=site.archive / "store")
    assert (site.found(), summary.skipped) == (BOTH, 0)


def test_scan_reuses_what_index_stored(site):
    settings = load_settings(None, {"run": {"stretch_seconds": 10}})
    assert vcd.index(site.archive, site.out / "store", settings=settings).fingerprinted == 2
    assert site.scan().fingerprinted == 2
    assert site.found() == BOTH


def test_a_trained_codebook_ignores_names_and_stays_with_its_store(site):
    (site.archive / "broken.mp4").write_bytes(b"x" * 100)
    site.scan(method="minhash")
    (site.archive / "a.mp4").rename(site.archive / "z.mp4")
    site.scan(site.folder / "second", method="minhash")
    write(site.archive / "more.mp4", (8, 0, 3))
    assert site.scan(method="minhash").fingerprinted == 1
    first, second = (
        path.read_bytes() for path in site.folder.glob("*/store/minhash*/codebook.npz")
    )
    assert first == second


def test_mistakes_get_one_line_and_write_nothing(site):
    empty = site.folder / "empty"
    empty.mkdir()
    for archive, queries, complaint in [
        (site.folder / "nowhere", site.queries, "cannot find the archive: .*nowhere does not"),
        (site.archive, empty, "no videos in the queries"),
        ("", site.queries, "path of the archive is empty"),
        ("ftp://127.0.0.1/videos", site.queries, "ftp:// is not supported"),
        ("s3://key:hunter2@bucket/videos", site.queries, "^(?!.*hunter2).*environment variables"),
    ]:
        with pytest.raises(UsageError, match=complaint):
            vcd.scan(archive, queries, site.out)
    assert not site.out.exists()


def test_useless_queries_are_refused_before_the_archive_is_read(site):
    site.queries = write(site.folder / "black.mp4", (BLANK, 0, 3))
    with pytest.raises(UsageError, match=r"no usable query.*it is blank"):
        site.scan()
    assert not list(site.out.glob("store/*/*/archive"))
    assert site.last_run()["status"] == "failed"
