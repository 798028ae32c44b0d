import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pyarrow.parquet as pq
import pytest

from tests.pipeline.barcode import CRASHES, CRASHES_VERIFY, HANGS, RAISES, Mended, write
from vcd.errors import BusyError, UnavailableError, UsageError, VcdError
from vcd.storage.folder import Folder
from vcd.storage.readings import ATTEMPTS


def test_a_crash_or_a_hang_costs_one_file(site):
    for name, film in {"crash": CRASHES, "hang": HANGS}.items():
        write(site.archive / f"{name}.mp4", (film, 0, 2))
    write(site.archive / "long.mp4", (1, 0, 10), (CRASHES, 0, 10))
    summary = site.scan(run={"decoder_timeout": 5})
    assert (summary.matches, summary.failed, summary.partial) == (3, 2, 1)
    assert site.file("crash.mp4")["reason"] == "the decoder crashed (Segmentation fault)"
    assert site.file("hang.mp4")["reason"] == "the decoder hung for 5 s"
    assert site.file("long.mp4")["reason"].startswith("10.0 s could not be read, the first at 10.0")


def test_later_runs_try_what_crashed_again_but_not_for_ever(scanned, monkeypatch):
    site = scanned
    shutil.copy(write(site.archive / "crash.mp4", (CRASHES, 0, 2)), site.archive / "twin.mp4")
    write(site.archive / "check.mp4", (CRASHES_VERIFY, 0, 2))
    write(site.queries / "query.mp4", (CRASHES_VERIFY, 0, 3))
    runs = [(site.scan().postponed, *site.work()[::2]) for _ in range(ATTEMPTS + 1)]
    assert runs == [(1, 3, 1), *[(1, 1, 1)] * (ATTEMPTS - 2), (0, 1, 1), (0, 0, 0)]
    assert site.file("twin.mp4")["status"] == site.file("check.mp4")["status"] == "failed"
    reason = site.file("check.mp4")["reason"]
    assert reason.startswith("a likely copy of") and "crashed" in reason

    monkeypatch.setattr("vcd.pipeline.fingerprint.decoder_version", lambda: "the next release")
    (site.out / "last-run.json").unlink()
    assert site.scan().fingerprinted == 1


def test_a_fault_of_our_own_fails_the_run_and_is_never_held_against_the_file(scanned, use_method):
    site = scanned
    write(site.archive / "bug.mp4", (RAISES, 0, 2), (1, 0, 4))
    write(site.archive / "c.mp4", (2, 0, 4))
    for _ in range(ATTEMPTS):
        with pytest.raises(VcdError, match=r"vcd has a fault \(.*bug\.mp4: MemoryError") as raised:
            site.scan()
        assert raised.value.exit_code == 1
    assert ("two", "c", 0, 4) in site.found()
    use_method(Mended)
    assert site.scan().new_matches == 2  # also the one that only failed runs had published
    assert ("one", "bug", 2, 6) in site.found()


@pytest.mark.parametrize("table", ["files", "history", "matches", "runs"])
def test_a_disk_that_fills_while_publishing_loses_nothing_and_no_news(scanned, monkeypatch, table):
    site, before, move, moves = scanned, scanned.found(), Folder.move, count()
    (site.archive / "sub/b.mp4").unlink()
    shutil.copy(site.archive / "a.mp4", site.archive / "c.mp4")
    after = [("one", "a", 2, 6), ("one", "c", 2, 6)]

    def filling(self, name, target):
        if target.startswith(f"{table}/") and (table != "runs" or next(moves)):
            raise OSError(errno.ENOSPC, "No space left on device")
        move(self, name, target)

    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="No space left"):
        patch.setattr(Folder, "move", filling)
        site.scan()
    assert site.found() == (after if table == "runs" else before)
    assert site.scan().new_matches == 1
    assert site.found() == after
    assert max(row["first_seen"] for row in site.table("matches")) == site.last_run()["started"]
    assert sorted(bool(row["gone_since"]) for row in site.table("history")) == [0, 0, 1]


def test_a_store_that_executors_cannot_write_is_one_line(site, when):
    def block():
        shutil.rmtree(site.out / "store/.vcd-staging")
        (site.out / "store/.vcd-staging").touch()

    with pytest.raises(UnavailableError, match=r"^cannot write to \S+/store/\S+: File exists$"):
        site.scan(progress=when("fingerprint queries", block))


def test_an_interrupted_run_goes_on_from_its_last_commit(site, when):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        site.scan(progress=when("verify", interrupt))
    assert site.scan().matches == 2
    assert site.work() == (0, 0, 2)


def test_two_scans_share_a_store_but_not_an_output(site, when):
    def intrude():
        with pytest.raises(BusyError, match=f"another run is using the output at {site.out}$"):
            site.scan()

    store, second = site.folder / "store", site.folder / "second"
    with ThreadPoolExecutor() as pool:
        other = pool.submit(site.scan, second, store=store)
        site.scan(store=store, progress=when("search", intrude))
        other.result()
    assert site.found() == site.found(second) == [("one", "a", 2, 6), ("two", "b", 0, 3)]


def test_a_scan_survives_another_that_merges_the_stores_files(site, when, monkeypatch):
    monkeypatch.setattr("vcd.pipeline.tidy.MOST_SMALL_FILES", 0)
    merging = when("search", lambda: site.scan(site.folder / "second", store=site.out / "store"))
    summary = site.scan(progress=merging)
    assert (summary.matches, summary.fingerprinted, summary.problems) == (2, 4, [])


def test_other_peoples_folders_and_newer_stores_are_refused(site):
    theirs = site.out / "matches/theirs.csv"
    theirs.parent.mkdir(parents=True)
    theirs.touch()
    with pytest.raises(UsageError, match=r"vcd did not write, such as matches/theirs\.csv"):
        site.scan()
    assert sorted(site.out.rglob("*")) == [theirs.parent, theirs]
    with pytest.raises(UsageError, match="must be a folder"):
        site.scan(theirs)

    (site.folder / "store").mkdir()
    (site.folder / "store/vcd-store.json").write_text('{"format": 3}')
    with pytest.raises(UsageError, match=r"has format 3.*upgrade vcd"):
        site.scan(site.folder / "new", store=site.folder / "store")


def test_damaged_files_of_the_store_and_the_state_are_made_anew(scanned):
    site = scanned
    batch, *others = (
        next(site.out.glob(name))
        for name in ("store/*/*/archive/*", "store/paths/*", "state/*/candidates*/*")
    )
    column = (
        pq.read_metadata(batch).row_group(0).column(pq.read_schema(batch).names.index("array_code"))
    )
    data = bytearray(batch.read_bytes())
    data[column.data_page_offset + column.total_compressed_size - 1] ^= 1
    batch.write_bytes(data)
    for file in [*others, *site.out.glob("store/*/codebook.npz"), site.out / "last-run.json"]:
        file.write_bytes(file.read_bytes()[:100])
    summary = site.scan()
    assert (summary.matches, summary.new_matches) == (2, 0)
    assert summary.fingerprinted > 0
    assert {path for path, _ in summary.problems} == set(map(str, [batch, *others]))


def test_a_damaged_history_is_named_and_left_for_the_user(scanned):
    file = scanned.out / "history/history.parquet"
    file.write_bytes(b"something else")
    with pytest.raises(VcdError, match=f"{file} is damaged") as raised:
        scanned.scan()
    assert (raised.value.exit_code, file.read_bytes()) == (1, b"something else")
    file.unlink()
    assert scanned.scan().new_matches == 0


@pytest.mark.parametrize("stage", ["fingerprint archive", "verify"])
def test_a_mount_lost_in_mid_run_ends_the_run(scanned, when, stage):
    site, away = scanned, scanned.folder / "away"
    write(site.archive / "c.mp4", (1, 0, 3))
    with pytest.raises(UnavailableError, match=r"^cannot read the archive .* nothing was lost$"):
        site.scan(progress=when(stage, lambda: site.archive.rename(away)))
    away.rename(site.archive)
    assert site.scan().matches == 3
