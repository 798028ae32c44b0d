import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyarrow import fs

from scripts.operations.s3_server import BUCKET, S3Server
from tests.pipeline.barcode import write
from vcd.errors import BusyError, UnavailableError
from vcd.storage import locks
from vcd.storage.folder import Folder
from vcd.storage.output import read_rows

pytestmark = pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as server, pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN"):
            patch.delenv(name, raising=False)
        for name, value in server.environment.items():
            patch.setenv(name, value)
        yield server


def test_everything_on_s3_through_paged_listings_and_an_outage(site, server, when, capfd):
    write(site.archive / "zz last [1] 50%.mp4", (9, 0, 12), (1, 0, 4))
    site.archive = server.upload(site.archive, "archive").replace("s3:", "s3a:")
    site.queries, out = server.upload(site.queries, "queries"), f"s3://{BUCKET}/out"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: server.put(f"archive/notes-{n}.txt", b""), range(1010)))
    summary = site.scan(out)
    assert (summary.matches, summary.skipped) == (3, 1010)
    before = read_rows(out, "matches")
    assert f"s3a://{BUCKET}/archive/zz last [1] 50%.mp4" in {row["video"] for row in before}

    server.put("archive/c.mp4", write(site.folder / "c.mp4", (2, 0, 4)).read_bytes())
    with pytest.raises(UnavailableError) as outage:
        site.scan(out, progress=when("verify", server.kill))
    server.start()
    assert read_rows(out, "matches") == before
    summary = site.scan(out)
    assert (summary.fingerprinted, summary.matches, summary.new_matches) == (0, 4, 1)
    assert [run["status"] for run in read_rows(out, "runs")] == ["ok", "killed", "ok"]

    tables = [read_rows(out, name) for name in ("runs", "files", "history")]
    said = f"{tables} {outage.value} {capfd.readouterr()}"
    assert server.secret not in said and server.key not in said


def test_a_lease_refuses_others_until_it_is_released_or_lapses(server, monkeypatch):
    folder = Folder(f"s3://{BUCKET}/locked")
    with locks.locked(folder, "store"), pytest.raises(BusyError), locks.locked(folder, "store"):
        pass
    assert not [lease for lease in folder.children(".store.lock") if lease.type == fs.FileType.File]

    folder.write(".store.lock/of-another-machine", b"")
    with pytest.raises(BusyError, match="clears in 120 s"), locks.locked(folder, "store"):
        pass
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.0)
    with locks.locked(folder, "store") as confirm, pytest.raises(UnavailableError):
        confirm()
