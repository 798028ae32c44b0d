"""How a scan and a de-duplication end: their answer is completed and published."""

import heapq
from functools import partial

from vcd.pipeline.duels import leanings
from vcd.pipeline.fingerprinting import Stock
from vcd.pipeline.request import Request
from vcd.pipeline.rows import file_rows, postponed, tally
from vcd.pipeline.run import Run
from vcd.pipeline.sought import Sought
from vcd.pipeline.verification import Verification
from vcd.results.rivals import mark_best
from vcd.results.verdicts import verdict_for
from vcd.results.wall_clock import set_air_times
from vcd.storage.schemas import Row
from vcd.storage.tables import publish, write_table
from vcd.summary import Summary

_BEST = 20  # matches in a summary


def conclude(
    run: Run,
    request: Request,
    matches: list[Row],
    archive: Stock,
    searches: list[Verification],
    sought: list[Sought],
    groups: list[Row] | None = None,
) -> Summary:
    """Add what depends on no search, and publish. `sought` is in the order it was made in."""
    out = run.folders["output"]
    searches = searches + [search for each in sought for search in each.searches]
    notes = {path: note for search in searches for path, note in _unverified(search).items()}
    videos = file_rows(archive, notes)
    set_air_times(matches, videos, run.settings.clock)
    for row in matches:
        row["verdict"] = verdict_for(request.verdicts, row)
    if groups is None:
        mark_best(matches, partial(leanings, run, archive.contents() | sought[0].contents))
    files = [row for each in sought for row in each.files] + videos

    run.check_locks()
    if groups is not None:
        write_table(out, "groups", groups)
    publish(out, matches, files, run.started)
    # Queries and ignored clips share their batches, and the later catalog knows them all.
    for stock in [*(each.stock for each in sought[-1:]), archive]:
        run.compact(stock)

    counts = tally(files, [*(each.stock for each in sought), archive])
    counts["postponed"] += sum(len(search.postponed) for search in searches)
    shown = (row for row in matches if row["verdict"] != "not a copy")
    spare = [row["bytes"] for row in groups or [] if not row["keep"]]
    return Summary(
        out.location,
        run.folders["store"].location,
        seconds=run.elapsed,
        matches=len(matches),
        new_matches=sum(row["first_seen"] == run.started for row in matches),
        best=heapq.nlargest(_BEST, shown, key=lambda row: (row.get("best", True), row["score"])),
        groups=None if groups is None else len({row["group"] for row in groups}),
        spare_files=len(spare),
        spare_bytes=sum(spare),
        **counts,
    )


def _unverified(search: Verification) -> dict[str, Row]:
    notes: dict[str, Row] = {}
    waiting = search.postponed
    for (query, video), trouble in sorted(search.troubles.items(), key=lambda t: t[1].kind)[::-1]:
        why = f"a likely copy of {search.queries[query].files[0].path}: {trouble.reason}"
        why = postponed(why) if (query, video) in waiting else why
        status = {"status": "failed"} if trouble.kind == "crash" else {}
        notes |= {file.path: status | {"reason": why} for file in search.videos[video].files}
    return notes
