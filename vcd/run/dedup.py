"""`vcd dedup`: the archive against itself, and the groups of duplicates that follow."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from vcd.decide.groups import Duplicates, Member, Standing
from vcd.decide.verdicts import Verdicts, verdict_for
from vcd.errors import UsageError
from vcd.locations import real
from vcd.match import Box, Match
from vcd.methods import method_named
from vcd.progress import Progress
from vcd.run.concluding import conclude
from vcd.run.fingerprinting import Content
from vcd.run.ignored import Ignored
from vcd.run.request import Request, archive_stock, reporting_run
from vcd.run.rows import match_rows
from vcd.run.settling import SelfSearch
from vcd.settings import Settings
from vcd.store.ledger import Pair
from vcd.store.schemas import Row
from vcd.summary import Summary
from vcd.video import VideoFile
from vcd.video.locations import local_path


def run_dedup(request: Request, settings: Settings, progress: Progress) -> Summary:
    if not method_named(settings.method).deduplicates:
        raise UsageError(f"dedup needs the geometric method; {settings.method} has no keys to join")
    with reporting_run(request, settings, progress) as (run, record):
        shelf = run.open_shelf()
        ledger = run.open_ledger(shelf, "ledger", settings.dedup.partners)
        ignored = Ignored(run, shelf)
        stock, videos = archive_stock(run, shelf, ledger)
        videos = {key: _without_links(content) for key, content in videos.items()}
        ledger.keep_only(videos, videos)
        search = SelfSearch(run, shelf, ledger, videos, videos)
        with search.saving():
            search.catch_up()
            ignored.search({key: videos[key] for pair in ledger.matches for key in pair})
            while True:
                found = ignored.cut_from(ledger.matches)
                duplicates = _duplicates(found, videos, ignored, request.verdicts, settings)
                if not search.settle_whole(duplicates.untested()):
                    break

        matches = match_rows(found | _identical(videos), videos, videos, settings, once=True)
        groups = _group_rows(duplicates.standings, videos)
        summary = conclude(run, request, matches, stock, [search], ignored.sought, groups)
        record |= vars(summary)
    return summary


def _without_links(content: Content) -> Content:
    """One name for each file, and no link if it has another: a link kept in its stead would die."""
    names: dict[str, VideoFile] = {}
    for file in sorted(content.files, key=lambda file: (_is_link(file.path), file.modified)):
        names.setdefault(real(file.path), file)
    return replace(content, files=list(names.values()))


def _is_link(path: str) -> bool:
    local = local_path(path)
    return local is not None and Path(local).is_symlink()


def _identical(videos: Mapping[str, Content]) -> dict[Pair, list[Match]]:
    return {
        (key, key): [Match(0.0, end, 0.0, end, 1.0, False, 0.0, Box(), Box())]
        for key, content in videos.items()
        if len(content.files) > 1 and (end := content.facts.seconds)
    }


def _duplicates(
    found: Mapping[Pair, list[Match]],
    videos: Mapping[str, Content],
    ignored: Ignored,
    verdicts: Verdicts,
    settings: Settings,
) -> Duplicates:
    def counted(pair: Pair, matches: list[Match]) -> list[Match]:
        ids = {"query_id": videos[pair[0]].id, "video_id": videos[pair[1]].id}
        judged = [(match, verdict_for(verdicts, vars(match) | ids)) for match in matches]
        return [
            replace(match, still=match.still and verdict != "confirmed")
            for match, verdict in judged
            if match.score >= settings.min_score and verdict != "not a copy"
        ]

    members = {
        key: Member(
            content.facts.seconds,
            content.facts.width * content.facts.height,
            content.files[0].size,
            is_damaged=key != content.id,
            ignored=ignored.spans.get(key, ()),
        )
        for key, content in videos.items()
    }
    return Duplicates(members, {p: counted(p, each) for p, each in found.items()}, settings.dedup)


def _group_rows(standings: Mapping[str, Standing], videos: Mapping[str, Content]) -> list[Row]:
    """Of identical files, the oldest is kept. The group that saves most is number 1."""
    groups: dict[str, list[Row]] = defaultdict(list)
    for key, (head, kept_as, covered) in standings.items():
        content, kept = videos[key], videos[kept_as].files[0].path
        facts = {name: getattr(content.facts, name) for name in ("width", "height")}
        groups[head] += [
            facts
            | {"video": file.path, "keep": file.path == kept, "kept_as": kept, "bytes": file.size}
            | {"covered": round(covered, 4), "seconds": round(content.facts.seconds, 4)}
            | {"content_id": content.id}
            for file in content.files
        ]
    ranked = sorted(
        (rows for rows in groups.values() if len(rows) > 1),
        key=lambda rows: (-sum(r["bytes"] for r in rows if not r["keep"]), rows[0]["video"]),
    )
    return [row | {"group": number} for number, rows in enumerate(ranked, 1) for row in rows]
