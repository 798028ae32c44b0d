"""What a call or a command costs. Linux only."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from scripts.benchmark.geometric.files import ffmpeg
from scripts.operations.processes import family

VCD = (sys.executable, "-m", "vcd")
_POLL_SECONDS = 0.05


class Usage(NamedTuple):
    wall: float
    cpu: float


def cpu_seconds(call: Callable[..., object], *arguments: object) -> float:
    """Of this process and the commands that it waits for."""

    def so_far() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    before = so_far()
    call(*arguments)
    return so_far() - before


def decoding_seconds(paths: Iterable[Path]) -> tuple[float, float]:
    """CPU seconds for ffmpeg to decode each file on one thread: in all, and less its start-ups."""
    nowhere = ("-map", "0:V:0", "-f", "null", "-")
    spent = [cpu_seconds(ffmpeg, "-threads", 1, "-i", path, *nowhere) for path in paths]
    one_frame = ("-f", "lavfi", "-i", "nullsrc=s=16x16:r=1:d=1", *nowhere)
    start_up = min(cpu_seconds(ffmpeg, *one_frame) for _ in range(3))
    return sum(spent), sum(spent) - len(spent) * start_up


def usage_of(*command: object) -> Usage:
    """Of the whole process tree, less each process's last moment.

    It is polled, because nobody waits for Spark's workers, so `getrusage` leaves them out.
    """
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable}
    words, began = list(map(str, command)), time.perf_counter()
    ticks: dict[int, int] = {}
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(words, stdout=log, stderr=log, env=environment) as process,
    ):
        while process.poll() is None:
            time.sleep(_POLL_SECONDS)
            for pid in {process.pid, *(member.pid for member in family(process.pid))}:
                with suppress(OSError):  # it has just ended
                    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
                    ticks[pid] = int(fields[11]) + int(fields[12])  # utime and stime
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{' '.join(words)} failed: {log.read()[-1000:]}")
    return Usage(time.perf_counter() - began, sum(ticks.values()) / os.sysconf("SC_CLK_TCK"))
