"""Kill a growing archive's runs at random moments; the last must equal one clean run."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import vcd
from scripts.operations.archives import draw_copy, draw_queries, variants
from scripts.operations.processes import agree, family, judge, table
from scripts.standalone import wait_until

_TABLES = "matches", "history", "files", "runs", "groups"
_VICTIMS = "driver", "driver", "jvm", "worker", "decoder", "all"
#: A kill follows one of these events, by up to so many seconds.
_MOMENTS = {
    "start": 8.0,
    "fingerprint archive": 2.0,
    "search": 1.5,
    "verify": 1.0,
    "verified": 4.0,
}
_RUN = """
import sys, vcd
from vcd.settings.file import load_settings

def progress(stage, done, total):
    print("verified" if stage == "verify" and done == total else stage, flush=True)

print("start", flush=True)
method, *locations = sys.argv[1:]
settings = load_settings(None, {"method": method, "run": {"commit_seconds": 2}})
(vcd.scan if len(locations) == 3 else vcd.dedup)(*locations, settings=settings, progress=progress)
"""


def check(work: Path, method: str, kills: int = 20, seed: int = 0, dedup: bool = False) -> bool:
    rng, archive, out, clean = random.Random(seed), work / "archive", work / "out", work / "clean"
    sources = [archive] if dedup else [archive, draw_queries(work / "queries")]
    copies = [draw_copy(work / f"copy-{number}.mp4", number) for number in range(3)]
    variants(copies[0], archive, [1000])

    def command(output: Path) -> list[str]:
        return [sys.executable, "-c", _RUN, method, *map(str, [*sources, output])]

    def finish(output: Path) -> None:
        if dedup:
            vcd.dedup(archive, output, method=method)
        else:
            vcd.scan(archive, sources[1], output, method=method)

    landed: Counter[str] = Counter()
    bereaved: set[int] = set()
    published: set[str] = set()
    rounds = 0
    while landed.total() < kills:
        variants(copies[rounds % 3], archive, [rounds])
        rounds += 1
        moment, victim = rng.choice(list(_MOMENTS)), rng.choice(_VICTIMS)
        if members := _kill(command(out), moment, rng.uniform(0, _MOMENTS[moment]), victim, rng):
            landed[f"{victim} after {moment}"] += 1
            bereaved |= members
        published |= {name for name in _TABLES if (out / name).exists()}
        for name in published:
            table(out, name)  # raises unless it opens
    print(f"{kills} kills in {rounds} runs: {dict(sorted(landed.items()))}")
    wait_until(lambda: not any(map(family, bereaved)), "the killed runs' processes to end", 30)

    finish(out)
    # A codebook that was trained on the first files is part of the question.
    for codebook in out.glob("store/*/codebook.npz"):
        copy = clean / codebook.relative_to(out)
        copy.parent.mkdir(parents=True)
        copy.write_bytes(codebook.read_bytes())
        (clean / "store/vcd-store.json").write_bytes((out / "store/vcd-store.json").read_bytes())
    finish(clean)
    ours, theirs = table(out, "matches"), table(clean, "matches")
    same = agree(ours, theirs) and len(ours) == len(table(out, "history")) >= rounds / 3
    same &= all(table(out, name) == table(clean, name) for name in ["files", *["groups"] * dedup])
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
        raise SystemExit(f"after killing {victim if targets else 'nothing'}, the run said: {said}")
    return {member.pid for member in members} if targets else set()
