"""How time and memory grow with the files, the hours, the cores and the queries."""

import os
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scripts.operations.archives import draw, draw_copy, draw_queries, looped, variants
from scripts.operations.processes import Measured, judge, measured_scan, scan_arguments, table
from vcd.media.identity import full_id
from vcd.settings.file import load_settings
from vcd.storage.folder import Folder
from vcd.storage.store import FingerprintStore

_FILE_SECONDS = 120


class _Trial:
    """Three queries, and archives that each hold copies of two."""

    def __init__(self, work: Path, method: str) -> None:
        self.work, self.method = work, method
        self.queries = draw_queries(work / "queries")
        self.scan(self.archive("warm-up"))  # fills Numba's cache

    def archive(self, name: str, hours: float = 0) -> Path:
        folder = self.work / name
        for number in range(2):
            draw_copy(folder / f"copy-{number}.mp4", number)
        if hours:
            source = looped(self.filler(), self.work / "file.mp4", _FILE_SECONDS)
            variants(source, folder, range(round(hours * 3600 / _FILE_SECONDS)))
        return folder

    def filler(self) -> Path:
        path = self.work / "filler.mp4"
        return path if path.exists() else draw(path, (50, 57.6))

    def scan(self, archive: Path, out: str = "out", cores: int = 0) -> Measured:
        cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        results = archive.with_name(f"{archive.name}-{out}")
        arguments = scan_arguments(archive, self.queries, results, self.method)
        measured = measured_scan(arguments, ["taskset", "-c", cpus] if cores else [])
        if len(table(results, "matches")) < 2:
            raise SystemExit(f"the copies in {archive} were not found")
        return measured

    def start_up(self, cores: int = 0) -> float:
        """A scan of two small files: Spark, the workers and the method's compiled code."""
        return self.scan(self.archive(f"start-up-{cores}"), cores=cores).seconds


def rescan(work: Path, method: str, files: int = 10_000) -> bool:
    """Scan many short files, scan them again, then add one in a hundred."""
    trial = _Trial(work, method)
    start_up, archive = trial.start_up(), trial.archive("archive")
    source = draw(work / "short.mp4", (50, 3))
    variants(source, archive, range(files))
    first, again = trial.scan(archive).seconds, trial.scan(archive).seconds
    variants(source, archive, range(files, files + files // 100))
    added = trial.scan(archive).seconds
    print(f"start-up {start_up:.1f} s, first run {first:.1f} s, with 1% added {added:.1f} s")
    beyond = (added - start_up - again) / first
    return judge(f"{files} unchanged files: {again:.1f} s", again <= start_up + 10) & judge(
        f"1% more, beyond start-up and that: {beyond:.1%} of the first run", beyond <= 0.03
    )


def tenfold(work: Path, method: str, hours: float = 3) -> bool:
    """Scan so many hours, and then ten times as many."""
    trial = _Trial(work, method)
    start_up = trial.start_up()
    small, large = (trial.scan(trial.archive(f"times-{n}", n * hours)) for n in (1, 10))
    print(f"start-up {start_up:.1f} s\n{hours:g} h: {small}\n{10 * hours:g} h: {large}")
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    net = (large.seconds - start_up) / (small.seconds - start_up)
    return judge(f"{time:.1f} times the time ({net:.1f} after start-up)", time <= 11) & judge(
        f"{memory:.2f} times the peak memory", memory <= 1.3
    )


def cores(work: Path, method: str, hours: float = 12) -> bool:
    """Scan the same archive on one core and on two."""
    trial = _Trial(work, method)
    archive = trial.archive("archive", hours)
    one, two = (trial.scan(archive, f"on-{n}", n).seconds - trial.start_up(n) for n in (1, 2))
    claim = f"after start-up, {one:.1f} s on one core and {two:.1f} s on two: {one / two:.2f} times"
    return judge(claim, one / two >= 1.8)


def long_file(work: Path, method: str, hours: float = 6) -> bool:
    """Scan one long recording."""
    trial = _Trial(work, method)
    archive = trial.archive("archive")
    looped(trial.filler(), archive / "recording.mp4", hours * 3600)
    return _bounded(f"a file of {hours:g} h", trial.scan(archive))


def many_queries(work: Path, method: str, hours: float = 100) -> bool:
    """Search for many hours of queries. One is fingerprinted, and stored under every name."""
    trial = _Trial(work, method)
    archive = trial.archive("archive")
    source = looped(trial.filler(), trial.queries / "long.mp4", 599)
    trial.scan(archive)

    folder, source_id = Folder(str(work / "archive-out/store")), full_id(str(source))
    settings = load_settings(None, {"method": method})
    stored = FingerprintStore.open(folder, settings, lambda: np.empty(0)).table("query")
    batches = pa.concat_tables(stored.open(file).whole() for file in stored.files())
    rows = batches.filter(pc.field("key") == source_id)
    for path in variants(source, trial.queries, range(round(hours * 6) - 1)):
        stored.append(rows.set_column(0, "key", pa.repeat(full_id(str(path)), len(rows))))
    return _bounded(f"{hours:g} h of queries", trial.scan(archive))


def _bounded(what: str, measured: Measured) -> bool:
    worker = measured.peaks["worker"] + measured.peaks["decoder"]
    print(f"{what}: {measured.seconds:.0f} s, peak MB {measured.peaks}")
    return judge(f"a Python worker with its decoder process: {worker:.0f} MB", worker <= 1000)
