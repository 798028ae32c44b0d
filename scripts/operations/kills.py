"""Kill a growing archive's scans at random moments; the last must equal one clean scan."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from scripts.operations.archives import draw_copy, draw_queries, variants
from scripts.operations.processes import agree, family, judge, measured_scan, scan_arguments, table
from scripts.standalone import wait_until

_TABLES = "matches", "history", "files", "runs"
_VICTIMS = "driver", "driver", "jvm", "worker", "decoder", "all"
#: A kill follows one of these events, by up to so many seconds. Commits come last and are brief.
_MOMENTS = {
    "start": 4.0,
    "fingerprint archive": 3.0,
    "search": 0.7,
    "verify": 1.0,
    "verified": 0.06,
}
_SCAN = """
import sys, vcd
from vcd.settings.file import load_settings

def progress(stage, done, total):
    print("verified" if stage == "verify" and done == total else stage, flush=True)

print("start", flush=True)
settings = load_settings(None, {"method": sys.argv[4], "run": {"commit_seconds": 2}})
vcd.scan(*sys.argv[1:4], settings=settings, progress=progress)
"""


def check(work: Path, method: str, kills: int = 20, seed: int = 0) -> bool:
    rng, archive, out = random.Random(seed), work / "archive", work / "out"
    queries = draw_queries(work / "queries")
    copies = [draw_copy(work / f"copy-{number}.mp4", number) for number in range(3)]
    landed: Counter[str] = Counter()
    bereaved: set[int] = set()
    published: set[str] = set()
    rounds = 0
    while landed.total() < kills:
        variants(copies[rounds % 3], archive, [rounds])
        rounds += 1
        moment, victim = rng.choice(list(_MOMENTS)), rng.choice(_VICTIMS)
        command = [sys.executable, "-c", _SCAN, *map(str, (archive, queries, out)), method]
        if members := _kill(command, moment, rng.uniform(0, _MOMENTS[moment]), victim, rng):
            landed[f"{victim} after {moment}"] += 1
            bereaved |= members
        published |= {name for name in _TABLES if (out / name).exists()}
        for name in published:
            table(out, name)  # raises unless it opens
    print(f"{kills} kills in {rounds} runs: {dict(sorted(landed.items()))}")
    wait_until(lambda: not any(map(family, bereaved)), "the killed runs' processes to end", 30)

    measured_scan(scan_arguments(archive, queries, out, method))
    clean = work / "clean"
    # A codebook that was trained on the first files is part of the question.
    for codebook in out.glob("store/*/codebook.npz"):
        copy = clean / codebook.relative_to(out)
        copy.parent.mkdir(parents=True)
        copy.write_bytes(codebook.read_bytes())
        (clean / "store/vcd-store.json").write_bytes((out / "store/vcd-store.json").read_bytes())
    measured_scan(scan_arguments(archive, queries, clean, method))
    ours, theirs = table(out, "matches"), table(clean, "matches")
    same = agree(ours, theirs) and len(ours) == len(table(out, "history")) >= rounds
    return judge(f"tables opened after every kill; {len(ours)} matches, as in a clean run", same)


def _kill(
    command: list[str], moment: str, delay: float, victim: str, rng: random.Random
) -> set[int]:
    """The run's processes at the time of the kill; none if there was nothing to kill."""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as scan:
        assert scan.stdout
        for line in scan.stdout:
            if line.strip() == moment:
                time.sleep(delay)
                break
        members = family(scan.pid)
        targets = [member.pid for member in members if victim in (member.role, "all")]
        for pid in targets if victim == "all" else rng.sample(targets, min(1, len(targets))):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        said = scan.communicate(timeout=300)[1]
    if scan.returncode > 0 and not (
        targets and victim in ("jvm", "driver", "all") and "vcd.errors." in said
    ):
        raise SystemExit(f"after killing {victim if targets else 'nothing'}, the scan said: {said}")
    return {member.pid for member in members} if targets else set()
