from pathlib import Path

import pyarrow.parquet as pq
import pytest

import vcd
from tests.pipeline.barcode import Barcode, write
from vcd.progress import silent
from vcd.settings.file import load_settings, merged


class Site:
    """An archive, queries and an output, with two queries that are each copied once."""

    def __init__(self, folder):
        self.folder = folder
        self.archive, self.queries, self.out = (folder / n for n in ("archive", "queries", "out"))
        write(self.queries / "one.mp4", (1, 0, 4))
        write(self.queries / "two.mp4", (2, 0, 4))
        write(self.archive / "a.mp4", (9, 0, 2), (1, 0, 4))
        write(self.archive / "sub/b.mp4", (2, 1, 4), (9, 2, 4))

    def scan(self, out=None, progress=silent, store=None, verdicts=(), **overrides):
        settings = load_settings(None, merged({"run": {"stretch_seconds": 10}}, overrides))
        return vcd.scan(
            self.archive,
            self.queries,
            out or self.out,
            store=store,
            verdicts=verdicts,
            settings=settings,
            progress=progress,
        )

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
    def use(method):
        for module in ("vcd.storage.shelf", "vcd.pipeline.training"):
            monkeypatch.setattr(f"{module}.method_named", lambda name: method)

    return use


@pytest.fixture
def site(tmp_path, spark, use_method):
    use_method(Barcode)
    return Site(tmp_path)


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
