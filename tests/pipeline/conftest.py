import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import vcd
from tests.pipeline.barcode import Barcode, write
from vcd.methods.sound.method import Sound
from vcd.settings.file import load_settings, merged

_OPTIONS = "store", "ignore", "verdicts", "forget", "new_sources", "progress"


class Site:
    """An archive, queries and an output, with two queries that are each copied once."""

    def __init__(self, folder):
        self.folder = folder
        self.archive, self.queries, self.out = (folder / n for n in ("archive", "queries", "out"))

    def draw(self):
        write(self.queries / "one.mp4", (1, 0, 4))
        write(self.queries / "two.mp4", (2, 0, 4))
        write(self.archive / "a.mp4", (9, 0, 2), (1, 0, 4))
        write(self.archive / "sub/b.mp4", (2, 1, 4), (9, 2, 4))
        return self

    def scan(self, out=None, **overrides):
        options = {name: overrides.pop(name) for name in _OPTIONS if name in overrides}
        settings = load_settings(None, merged({"run": {"stretch_seconds": 10}}, overrides))
        return vcd.scan(self.archive, self.queries, out or self.out, settings=settings, **options)

    def table(self, name, out=None):
        return pq.read_table(Path(out or self.out, name)).to_pylist()

    def found(self, out=None):
        return sorted(
            (Path(row["query"]).stem, Path(row["video"]).stem, row["video_start"], row["video_end"])
            for row in self.table("matches", out)
        )

    def file(self, name):
        (row,) = [row for row in self.table("files") if Path(row["path"]).name == name]
        return row

    def last_run(self):
        return self.table("runs")[-1]

    def work(self):
        """What the last run did: files fingerprinted, pairs searched, candidates verified."""
        return tuple(self.last_run()[n] for n in ("fingerprinted", "pairs_searched", "candidates"))

    def check_like_fresh(self, **overrides):
        fresh = self.folder / f"fresh-{len(self.table('runs'))}"
        self.scan(fresh, **overrides)
        ours, theirs = (
            [row | {"first_seen": None} for row in self.table("matches", out)]
            for out in (self.out, fresh)
        )
        assert ours == theirs


@pytest.fixture
def use_method(monkeypatch):
    def use(method, sound=Sound):
        for module in ("storage.store", "pipeline.fingerprint"):
            monkeypatch.setattr(
                f"vcd.{module}.method_named",
                lambda name: sound if name == "sound" else method,
            )
        monkeypatch.setattr("vcd.pipeline.unchanged.source_digest", lambda _: method.__name__)

    return use


@pytest.fixture
def site(tmp_path, spark, use_method):
    use_method(Barcode)
    return Site(tmp_path).draw()


@pytest.fixture
def scanned(tmp_path_factory, spark, use_method):
    """A site after its first scan. It is put back in one place, so that it is scanned only once."""
    use_method(Barcode)
    site, saved = (tmp_path_factory.getbasetemp() / name for name in ("site", "scanned"))
    shutil.rmtree(site, ignore_errors=True)
    if saved.exists():
        return Site(shutil.copytree(saved, site))
    Site(site).draw().scan()
    shutil.copytree(site, saved)
    return Site(site)


@pytest.fixture
def when():
    """Makes a progress callback that acts once, as a stage begins."""

    def callback(stage, action):
        waiting = [action]

        def progress(name, done, total):
            if name == stage and waiting:
                waiting.pop()()

        return progress

    return callback
