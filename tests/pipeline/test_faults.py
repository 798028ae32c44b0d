import errno
import shutil
from itertools import count

import pytest

from tests.pipeline.barcode import CRASHES, CRASHES_VERIFY, HANGS, RAISES, write
from vcd.errors import BusyError, UnavailableError, UsageError, VcdError
from vcd.storage.catalog import ATTEMPTS
from vcd.storage.folder import Folder


def test_a_crash_a_hang_or_a_bug_costs_one_file(site):
    for name, film in {"crash": CRASHES, "hang": HANGS, "bug": RAISES}.items():
        write(site.archive / f"{name}.mp4", (film, 0, 2))
    write(site.archive / "long.mp4", (1, 0, 10), (CRASHES, 0, 10))
    write(site.archive / "check.mp4", (CRASHES_VERIFY, 0, 2))
    write(site.queries / "query.mp4", (CRASHES_VERIFY, 0, 3))
    summary = site.scan(run={"decoder_timeout": 5})
    assert (summary.matches, summary.failed, summary.partial) == (3, 4, 1)
    assert site.file("crash.mp4")["reason"] == "the decoder crashed (Segmentation fault)"
    assert site.file("hang.mp4")["reason"] == "the decoder hung for 5 s"
    assert site.file("bug.mp4")["reason"] == "ZeroDivisionError: a bug"
    assert site.file("long.mp4")["reason"].startswith("10.0 s could not be read, the first at 10.0")
    assert "crashed" in site.file("check.mp4")["reason"]


def test_later_runs_try_a_crashed_file_again_but_not_for_ever(site):
    shutil.copy(write(site.archive / "bug.mp4", (RAISES, 0, 2)), site.archive / "twin.mp4")
    site.scan()
    assert [site.scan().fingerprinted for _ in range(ATTEMPTS)] == [1] * (ATTEMPTS - 1) + [0]
    assert site.file("twin.mp4")["status"] == "failed"


def test_later_runs_verify_a_crashed_pair_again_but_not_for_ever(site):
    write(site.archive / "check.mp4", (CRASHES_VERIFY, 0, 2))
    write(site.queries / "query.mp4", (CRASHES_VERIFY, 0, 3))
    runs = [(site.scan().postponed, site.last_run()["candidates"]) for _ in range(ATTEMPTS + 1)]
    assert runs == [(1, 3), *[(1, 1)] * (ATTEMPTS - 2), (0, 1), (0, 0)]
    row = site.file("check.mp4")
    assert row["status"] == "failed"
    assert row["reason"].startswith("a likely copy of") and "crashed" in row["reason"]


def test_a_disk_that_fills_at_any_write_loses_nothing(site, monkeypatch):
    site.scan()
    before = site.found()
    (site.archive / "sub/b.mp4").unlink()
    write(site.archive / "c.mp4", (1, 0, 3))
    site.scan(site.folder / "clean", store=site.out / "store")
    after, write_file = site.found(site.folder / "clean"), Folder.write
    for allowed in count():
        out, writes = shutil.copytree(site.out, site.folder / f"full-{allowed}"), count()

        def filling(self, name, data, writes=writes, allowed=allowed):
            if next(writes) >= allowed:
                raise OSError(errno.ENOSPC, "No space left on device")
            write_file(self, name, data)

        with monkeypatch.context() as patch:
            patch.setattr(Folder, "write", filling)
            try:
                site.scan(out)
                break
            except UnavailableError as error:
                assert "No space left" in str(error)
        assert site.found(out) in (before, after)
        site.scan(out)
        assert site.found(out) == after
        assert sorted(bool(row["gone_since"]) for row in site.table("history", out)) == [0, 0, 1]
    assert allowed >= 5


def test_a_store_that_executors_cannot_write_is_one_line(site, when):
    def block():
        shutil.rmtree(site.out / "store/.vcd-staging")
        (site.out / "store/.vcd-staging").touch()

    with pytest.raises(UnavailableError, match=r"^cannot write to the store at \S+: File exists$"):
        site.scan(progress=when("fingerprint archive", block))


def test_an_interrupted_search_goes_on_from_its_last_commit(site):
    def interrupt(stage, done, total):
        stages.add(stage)
        if stage == "search" and "verify" in stages:
            raise KeyboardInterrupt

    stages = set()
    with pytest.raises(KeyboardInterrupt):
        site.scan(progress=interrupt, run={"commit_seconds": 0})
    summary = site.scan()
    assert (summary.fingerprinted, summary.matches) == (0, 2)
    assert site.last_run()["pairs_searched"] < 4


def test_a_second_run_on_the_same_output_or_store_is_refused(site, when):
    refusals = []

    def intrude():
        for out, store in [(site.out, site.folder / "s"), (site.folder / "o", site.out / "store")]:
            with pytest.raises(BusyError) as refusal:
                site.scan(out, store=store)
            refusals.append(str(refusal.value))

    assert site.scan(progress=when("search", intrude)).matches == 2
    assert refusals == [
        f"another run is using the output at {site.out}",
        f"another run is using the store at {site.out}/store",
    ]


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


@pytest.mark.parametrize(
    "name", ["store/*/*/archive/*", "store/*/codebook.*", "store/paths.*", "state/*", "matches/*"]
)
def test_a_damaged_file_is_named_and_deleting_it_mends_it(site, name):
    site.scan()
    file = next(site.out.glob(name))
    for remains in (file.read_bytes()[:100], b"something else"):
        file.write_bytes(remains)
        with pytest.raises(VcdError, match=f"{file} is damaged"):
            site.scan()
    file.unlink()
    summary = site.scan()
    assert (summary.matches, summary.new_matches) == (2, 0)


@pytest.mark.parametrize("stage", ["fingerprint archive", "verify"])
def test_a_mount_lost_in_mid_run_ends_the_run(site, when, stage):
    away = site.folder / "away"
    with pytest.raises(UnavailableError, match=r"^cannot read the archive .* nothing was lost$"):
        site.scan(progress=when(stage, lambda: site.archive.rename(away)))
    away.rename(site.archive)
    assert site.scan().matches == 2
