"""Whether `vcd dedup` keeps what must be kept, and only that, in each of the cases."""

from collections import Counter
from pathlib import Path

import vcd
from scripts.benchmark.footage import choose_stretches, clips_in
from scripts.benchmark.output import print_table
from scripts.dedup.cases import CASES, SECONDS, make_case
from vcd.errors import UsageError
from vcd.storage.output import read_rows


def measure(footage: Path, work: Path, seed: int) -> None:
    stretches = choose_stretches(clips_in(footage), len(CASES), SECONDS, seed)
    if len(stretches) < len(CASES):
        raise UsageError(f"the footage must hold {len(CASES)} stretches of {SECONDS} s")
    turn = seed % len(CASES)  # the stretches come sorted, and each seed should pair them anew
    for case, stretch in zip(CASES, stretches[turn:] + stretches[:turn], strict=True):
        if not (work / "archive" / case).exists():
            make_case(CASES[case], stretch.path, stretch.start, work / "archive" / case)
    vcd.dedup(work / "archive", work / "out")
    groups = {Path(row["video"]): row for row in read_rows(str(work / "out"), "groups")}
    table, counts = [], Counter[tuple[str, str]]()
    for case, files in CASES.items():
        for file in files:
            row = groups.get(work / "archive" / case / file.name, {"keep": True, "reason": ""})
            outcome = "keep" if row["keep"] else "spare"
            counts[file.fate, outcome] += 1
            table.append([case, file.name, file.fate, outcome, row["reason"]])
    print_table("Versions", ["Case", "File", "Should be", "Is", "Reason"], table)
    for fate, wrong, words in ("keep", "spare", "would be lost"), ("spare", "keep", "kept in vain"):
        print(f"{counts[fate, wrong]} of {counts[fate, wrong] + counts[fate, fate]} {words}")
