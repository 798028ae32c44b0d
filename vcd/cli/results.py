"""What each command prints when it is done."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rich.filesize import decimal

from vcd.cli.answers import print_answers
from vcd.cli.text import print_table, say
from vcd.match import Match
from vcd.summary import Pruned, Summary
from vcd.wording import clock, counted, edit_in_words, edit_of, short_names, with_sound_in_words


def print_summary(summary: Summary) -> None:
    print_answers(summary)
    if summary.best:
        _print_best(summary)
    for path, reason in summary.problems:
        say(f"{path}: {reason}", "yellow")
    if summary.out is not None:
        shown = f"; the best {len(summary.best)} shown" * (len(summary.best) < summary.matches)
        matches = counted(summary.matches, "match", "matches")
        say(f"{matches}, {summary.new_matches:,} new{shown}.", "bold")
    if summary.groups is not None:
        groups, spare = counted(summary.groups, "group"), counted(summary.spare_files, "spare file")
        saving = f"; {spare} of {decimal(summary.spare_bytes)}, not deleted" * bool(summary.groups)
        say(f"{groups} of duplicates{saving}.", "bold")
    partly = f" ({summary.partial:,} only in part)" if summary.partial else ""
    say(
        f"{counted(summary.read, 'file')} read{partly}, {summary.failed:,} failed, "
        f"{summary.skipped:,} skipped; {summary.fingerprinted:,} fingerprinted in this run, "
        f"which took {clock(summary.seconds)}."
    )
    if summary.postponed:
        waiting = counted(summary.postponed, "file or pair", "files or pairs")
        say(f"{waiting} could not be read just now; the next run tries again.", "yellow")
    say(f"Store: {summary.store}" if summary.out is None else f"Tables: {summary.out}")


def print_pruned(pruned: Pruned) -> None:
    stretches = counted(pruned.stretches, "stretch", "stretches")
    say(f"{stretches} of {decimal(pruned.bytes)} removed from {pruned.store}")


def _print_best(summary: Summary) -> None:
    queries, videos = (
        short_names(row[side] for row in summary.best) for side in ("query", "video")
    )
    rows = [
        (
            f"{row['score']:.2f}",
            queries[row["query"]],
            _stretch(row["query_start"], row["query_end"], row.get("query_programme")),
            videos[row["video"]],
            _stretch(row["video_start"], row["video_end"], row.get("video_programme")),
            edit_of(row) + _standing(row),
        )
        for row in summary.best
    ]
    headings = ("Score", "Query", "In the query", "Video", "In the video", "Edit")
    print_table(headings, rows, words={"Query", "Video", "Edit"})
    say()


def _standing(row: dict[str, Any]) -> str:
    if row.get("tied_with"):
        return "; another query fits as well"
    is_clear = row.get("best") is not False or row.get("evidence") == "sound"
    return "" if is_clear else "; another match fits better"


def print_comparison(matches: Sequence[Match], as_json: bool) -> None:
    if as_json:
        print(json.dumps([asdict(m) | {"speed": m.speed} for m in matches], default=float))
        return
    if not matches:
        say("No copy found.")
        return
    rows = [
        (
            f"{m.score:.2f}",
            _stretch(m.query_start, m.query_end, m.query_programme),
            _stretch(m.video_start, m.video_end, m.video_programme),
            _edit(m),
        )
        for m in matches
    ]
    print_table(("Score", "In A", "In B", "Edit from A to B"), rows, words={"Edit from A to B"})


def _edit(m: Match) -> str:
    seen = edit_in_words(
        m.speed, m.mirrored, m.rotation, m.query_box, m.video_box, m.still, m.backwards
    )
    return with_sound_in_words(seen, m.evidence, m.sound, m.pitch)


def _stretch(start: float, end: float, programme: int | None) -> str:
    within = "" if programme is None else f" of programme {programme}"
    return f"{clock(start)}-{clock(end)}{within}"
