"""How many known duplicates `vcd dedup` finds and groups, and what else it groups."""

from collections import Counter
from pathlib import Path

import vcd
from scripts.benchmark.output import print_table
from scripts.dedup.duplicates import KINDS, Duplicate
from vcd.storage.output import read_rows


def measure(duplicates: list[Duplicate], archive: Path, out: Path, seconds: float) -> None:
    vcd.dedup(archive, out)
    members = {Path(row["video"]): row for row in read_rows(str(out), "groups")}
    matches = read_rows(str(out), "matches")
    counts: Counter[tuple[str, str]] = Counter()
    for original, copy, kind, trim in duplicates:
        found = sum(
            row["query_end"] - row["query_start"]
            for row in matches
            if (Path(row["query"]), Path(row["video"])) == (copy, original)
            and abs(row["video_start"] - row["query_start"] - trim) < 1
        )
        ours, theirs = members.get(original), members.get(copy)
        outcomes = {
            "Duplicates": True,
            "Matched": found >= seconds / 2,
            "Grouped": ours and theirs and ours["group"] == theirs["group"],
            "Original kept": not ours or ours["keep"],
            "Copy spare": theirs and not theirs["keep"],
        }
        is_stamped = "drawtext" in KINDS[kind][0]  # and so a version, to be kept
        if list(map(bool, outcomes.values())) != [True, True, True, True, not is_stamped]:
            reason = theirs["reason"] if theirs else "not grouped"
            print(f"{copy.name}, {kind}, trimmed by {trim} s: {found:.1f} s matched; {reason}")
        counts.update((k, name) for name, held in outcomes.items() if held for k in (kind, "all"))
    rows = [[kind, *(counts[kind, name] for name in outcomes)] for kind in [*KINDS, "all"]]
    print_table(f"Duplicates of {seconds:g} s", ["Kind", *outcomes], rows)

    source = {path: each.original for each in duplicates for path in (each.original, each.copy)}
    sources = Counter(group for group, _ in {(r["group"], source[p]) for p, r in members.items()})
    print(f"\nGroups that mix different stretches: {sum(n > 1 for n in sources.values())}")
    run = read_rows(str(out), "runs")[-1]
    print(f"Pairs decoded: {run['pairs_searched']}, of {len(source) * (len(source) - 1) // 2}")
