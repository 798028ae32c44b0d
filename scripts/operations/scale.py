"""The driver's memory and the time, with very many matches, files or queries."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa

from scripts.operations.archives import draw, draw_copy, variants
from scripts.operations.processes import Measured, judge, measured_scan, scan_arguments
from vcd.chunks import chunked
from vcd.media.identity import full_id
from vcd.methods.protocol import Role
from vcd.settings.file import load_settings
from vcd.storage.folder import Folder
from vcd.storage.output import user_table
from vcd.storage.store import FingerprintStore

_MOST_DRIVER, _MOST_IN_ALL = 500, 4000  # MB


def matches(work: Path, method: str, rows: int = 1_000_000) -> bool:
    """Scan copies of one video for copies of one query: a tenth of the rows, and then all."""
    query, video = draw(work / "query.mp4", (1, 8)), draw_copy(work / "video.mp4", 0)
    _copy(query, work / "queries", 1000)
    results = {}
    for size in rows // 10, rows:
        archive, out = _copy(video, work / f"archive-{size}", size // 1000), work / f"out-{size}"
        results[size] = _three_scans(archive, work / "queries", out, method)
        if (found := user_table(Folder(str(out)), "matches").count()) != size + 1000:
            raise SystemExit(f"{found} matches, not {size + 1000}")
    return _judged("matches", results)


def files(work: Path, method: str, count: int = 100_000) -> bool:
    """Scan a tenth of the files, and then all. All differ, and are in the store already."""
    return _stored_videos(work, method, count, "archive")


def queries(work: Path, method: str, count: int = 10_000) -> bool:
    """The same, for queries of 3 s."""
    return _stored_videos(work, method, count, "query")


def _stored_videos(work: Path, method: str, most: int, side: Role) -> bool:
    results, short = {}, draw(work / "short.mp4", (50, 3))
    settings = load_settings(None, {"method": method})
    for size in most // 10, most:
        archive, queries, out = (work / f"{name}-{size}" for name in ("archive", "queries", "out"))
        many = archive if side == "archive" else queries
        draw_copy(archive / "copy.mp4", 0)
        draw(queries / "query.mp4", (1, 8))
        shutil.copy(short, many)
        measured_scan(scan_arguments(archive, queries, out, method))

        # Each stands in for the short video, whose fingerprints it is given. None is ever decoded.
        store = Folder(str(out / "store"))
        table = FingerprintStore.open(store, settings, lambda: np.empty(0)).table(side)
        rows = pa.concat_tables(table.open(file).whole() for file in table.files())
        row = rows.filter(pa.array(key == full_id(str(short)) for key in rows["key"].to_pylist()))
        (stub := work / "stub.mp4").write_bytes(short.read_bytes()[:100])
        for numbers in chunked(range(size), lambda _: 1, 32e6 // row.nbytes):
            ids = [full_id(str(path)) for path in variants(stub, many, numbers)]
            table.append(row.take([0] * len(ids)).set_column(0, "key", pa.array(ids)))
        results[size] = _three_scans(archive, queries, out, method)
    return _judged("files" if side == "archive" else "queries", results)


def _copy(source: Path, folder: Path, copies: int) -> Path:
    folder.mkdir()
    for number in range(copies):
        shutil.copy(source, folder / f"{number}.mp4")
    return folder


def _three_scans(archive: Path, queries: Path, out: Path, method: str) -> dict[str, Measured]:
    arguments = scan_arguments(archive, queries, out, method)
    measured = {name: measured_scan(arguments) for name in ("first", "nothing new")}
    draw_copy(archive / "new.mp4", 3)
    return measured | {"one new video": measured_scan(arguments)}


def _judged(what: str, results: dict[int, dict[str, Measured]]) -> bool:
    for size, runs in results.items():
        for name, run in runs.items():
            print(
                f"{size:,} {what}, {name}: {run.seconds:.1f} s, {run.megabytes:.0f} MB, {run.peaks}"
            )
    small, large = results.values()
    times = max(large[name].seconds / small[name].seconds for name in small)
    driver = max(run.peaks.get("driver", 0) for run in large.values())
    in_all = max(run.megabytes for run in large.values())
    return (
        judge(f"ten times the {what}: at most {times:.1f} times the time", times <= 11)
        & judge(f"the driver's Python: {driver:.0f} MB", driver <= _MOST_DRIVER)
        & judge(f"all processes together: {in_all:.0f} MB", in_all <= _MOST_IN_ALL)
    )
