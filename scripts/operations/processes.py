"""Running a scan as a process of its own, and watching all that it starts. Linux only."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq


class Process(NamedTuple):
    pid: int
    role: str  # driver, jvm, worker or decoder
    megabytes: float
    peak_megabytes: float


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float  # the most that all processes held at one time
    peaks: dict[str, float]  # the most that any one process held, by role


def family(driver: int) -> list[Process]:
    members, waiting = [], [driver]
    while waiting:
        pid = waiting.pop()
        folder = Path("/proc", str(pid))
        with suppress(OSError, KeyError):  # it has just ended
            for children in folder.glob("task/*/children"):
                with suppress(OSError):
                    waiting += map(int, children.read_text().split())
            command = (folder / "cmdline").read_text()
            status = dict(
                line.split(":", 1) for line in (folder / "status").read_text().splitlines()
            )
            roles = {"vcd.spark.child": "decoder", "java\0": "jvm", "daemon": "worker"}
            role = next((role for sign, role in roles.items() if sign in command), "driver")
            now, peak = (int(status[name].split()[0]) / 1024 for name in ("VmRSS", "VmHWM"))
            members.append(Process(pid, role, now, peak))
    return members


def cpu_seconds(pid: int | str) -> float:
    """Of a process and all that descend from it: here, the JVM and its workers."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for each in lists for child in each.read_text().split()]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def scan_arguments(archive: object, queries: object, out: object, method: str) -> list[str]:
    return [str(archive), "--queries", str(queries), "--out", str(out), "--method", method]


def measured_scan(arguments: list[str], prefix: list[str] | None = None) -> Measured:
    command = [*(prefix or []), sys.executable, "-m", "vcd", "scan", *arguments]
    began, together = time.perf_counter(), 0.0
    peaks: dict[str, float] = defaultdict(float)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as scan:
        while True:
            try:
                said = scan.communicate(timeout=0.25)[1]
                break
            except subprocess.TimeoutExpired:
                members = family(scan.pid)
            together = max(together, sum(member.megabytes for member in members))
            for member in members:
                peaks[member.role] = max(peaks[member.role], round(member.peak_megabytes))
    if scan.returncode:
        raise SystemExit(f"the scan failed: {said.decode()[-1000:]}")
    return Measured(time.perf_counter() - began, together, dict(peaks))


def _answer(matches: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What two scans of the same files must agree on."""
    return [
        row
        | {
            "first_seen": None,
            "rank": None,
            "query": Path(row["query"]).name,
            "video": Path(row["video"]).name,
        }
        for row in sorted(matches, key=itemgetter("query", "video", "video_start", "query_start"))
    ]


def agree(ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> bool:
    """Also prints the rows in which two scans differ."""
    a, b = _answer(ours), _answer(theirs)
    differing = [(x, y) for x, y in zip_longest(a, b) if not (x and y and _are_alike(x, y))]
    for pair in differing:
        print(*pair, sep="\n")
    return not differing


def _are_alike(a: dict[str, Any], b: dict[str, Any]) -> bool:
    """Code that was compiled elsewhere may round a last digit the other way."""
    return all(
        abs(value - b[name]) <= 0.002 if isinstance(value, float) else value == b[name]
        for name, value in a.items()
    )


def table(out: Path, name: str) -> list[dict[str, Any]]:
    return pq.read_table(out / name).to_pylist()


def judge(claim: str, holds: bool) -> bool:
    print(f"{'ok    ' if holds else 'MISSED'} {claim}", flush=True)
    return holds
