"""Scan a sample of an archive, and work out from its costs what a million hours would take."""

import os
import time
from collections import defaultdict
from pathlib import Path

import vcd
from scripts.operations.archives import draw_copy, draw_queries
from scripts.operations.processes import table
from vcd.settings.run import RunSettings
from vcd.spark.session import spark_session

_CLUSTER_CORES = 1000


def measure(work: Path, method: str, archive: str, queries: str) -> bool:
    cores, out = len(os.sched_getaffinity(0)), work / "out"
    spent: dict[str, float] = defaultdict(float)
    last = time.monotonic()

    def progress(stage: str, done: float, total: float) -> None:
        nonlocal last
        spent[stage] += cores * (time.monotonic() - last)
        last = time.monotonic()

    with spark_session(RunSettings()):
        for number in range(2 * cores):
            draw_copy(work / f"warm-up/{number}.mp4", number)
        vcd.scan(work / "warm-up", draw_queries(work / "queries"), work / "warm", method=method)
        vcd.scan(archive, queries, out, method=method, progress=progress)

    files, (run,) = table(out, "files"), table(out, "runs")
    hours, query_hours = (
        sum(row["seconds"] or 0 for row in files if row["role"] == role) / 3600
        for role in ("archive", "query")
    )
    stored = sum(path.stat().st_size for path in out.glob("store/*/*/archive/*")) / 1e6 / hours
    print(f"{hours:.2f} h of archive, {query_hours:.2f} h of queries, {run['matches']} matches\n")
    print(f"| Stage | Core-seconds an hour | Core-hours | Hours on {_CLUSTER_CORES:,} cores |")
    print("|---|--:|--:|--:|")
    for stage in ("fingerprint archive", "search", "verify"):
        each = spent[stage] / hours
        total = each * 1e6 / 3600
        print(f"| {stage} | {each:.1f} | {total:,.0f} | {total / _CLUSTER_CORES:.1f} |")
    print(f"\nStore: {stored:.1f} MB an hour, so {stored:.1f} TB.")
    print(f"Queries: {spent['fingerprint queries'] / query_hours:.0f} core-seconds an hour, once.")
    return True
