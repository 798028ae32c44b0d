"""`vcd dedup`: the archive against itself, and the groups of duplicates that follow."""

from collections.abc import Mapping
from dataclasses import replace

from vcd.errors import UsageError
from vcd.match import Box, Match
from vcd.methods import method_named
from vcd.pipeline.concluding import conclude
from vcd.pipeline.deciding import Decision, verdict_on
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.group_rows import GroupRows
from vcd.pipeline.ignored import Ignored
from vcd.pipeline.protection import files_to_keep, in_keeping_order
from vcd.pipeline.request import Request, archive_stock, reporting_run
from vcd.pipeline.rows import match_rows
from vcd.pipeline.settling import SelfSearch
from vcd.pipeline.versions import Comparisons
from vcd.progress import Progress
from vcd.results.verdicts import REJECTED
from vcd.settings import Settings
from vcd.storage.ledger import Pair
from vcd.summary import Summary


def run_dedup(request: Request, keep: list[str], settings: Settings, progress: Progress) -> Summary:
    if not method_named(settings.method).deduplicates:
        raise UsageError(f"dedup needs the geometric method; {settings.method} has no keys to join")
    is_to_keep = files_to_keep(keep, request.reads["archive"])
    with reporting_run(request, settings, progress) as (run, record):
        shelf = run.open_shelf()
        ledger = run.open_ledger(shelf, "ledger", settings.dedup.partners)
        ignored = Ignored(run, shelf)
        stock, videos = archive_stock(run, shelf, ledger)
        unreadable = stock.source.unreadable
        videos = {k: in_keeping_order(c, is_to_keep, unreadable) for k, c in videos.items()}
        ledger.keep_only(videos, videos)

        paths = [file.path for content in videos.values() for file in content.files]
        protected = dict.fromkeys(filter(is_to_keep, paths), "named by --keep")
        preferred = {key for key, each in videos.items() if each.files[0].path in protected}
        identical = _identical(videos)
        for pair, (match,) in identical.items():
            if verdict_on(request.verdicts, videos, pair, match) == REJECTED:
                protected |= {file.path: "judged not a copy" for file in videos[pair[0]].files}
        protected |= dict.fromkeys(unreadable, "could not be read just now")

        search = SelfSearch(run, shelf, ledger, videos, videos)
        comparisons = Comparisons(run, videos)
        decision = Decision(search, comparisons, ignored, request.verdicts, preferred, unreadable)
        with search.saving():
            search.catch_up()
            keepings = decision.settle()
        comparisons.answers.forget_unasked()

        found = ignored.cut_from(ledger.matches) | identical
        matches = match_rows(found, videos, videos, settings, once=True)
        groups = GroupRows(videos, protected, decision.pinned).of(keepings)
        summary = conclude(run, request, matches, stock, [search], ignored.sought, groups)
        summary = replace(summary, postponed=summary.postponed + len(comparisons.answers.troubles))
        record |= vars(summary)
    return summary


def _identical(videos: Mapping[str, Content]) -> dict[Pair, list[Match]]:
    return {
        (key, key): [Match(0.0, end, 0.0, end, 1.0, False, 0.0, Box(), Box())]
        for key, content in videos.items()
        if len(content.files) > 1 and (end := content.facts.seconds)
    }
