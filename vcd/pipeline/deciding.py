"""Searching and comparing duplicates until it is known which are spare."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from vcd.match import Match
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.ignored import Ignored
from vcd.pipeline.settling import SelfSearch
from vcd.pipeline.versions import Comparisons
from vcd.results.groups import Groups, Member
from vcd.results.keeping import Keeping
from vcd.results.verdicts import REJECTED, Verdicts, verdict_for
from vcd.storage.ledger import Pair


@dataclass
class Decision:
    """`preferred` are the contents that `--keep` names, and `unreadable` are paths."""

    search: SelfSearch
    comparisons: Comparisons
    ignored: Ignored
    verdicts: Verdicts
    preferred: set[str]
    unreadable: Collection[str]

    def __post_init__(self) -> None:
        self._videos = videos = self.search.videos
        self.pinned = dict.fromkeys(self.preferred, "named by --keep")
        for key, content in videos.items():
            if content.files[0].path in self.unreadable or content.facts.streams is None:
                self.pinned[key] = "could not be read just now"
            elif content.facts.streams.unread_pictures:
                self.pinned[key] = "has a further picture track"

    def settle(self) -> list[Keeping]:
        """Search and compare, round by round, until nothing more could change what is kept."""
        matched: set[str] | None = None
        while True:
            if matched != (now := {key for pair in self.search.ledger.matches for key in pair}):
                matched = now
                self.ignored.search({key: self._videos[key] for key in now})
            groups = self._groups()
            merits = self.comparisons.merits(groups)
            held = {(a, b) for a, b in groups.plain if [] in (merits[a].get(b), merits[b].get(a))}
            groups = self._groups(held)
            links = ((first, key) for first, keys in groups.linked.items() for key in keys)
            if self.search.settle_whole(links) or self.search.join_again(groups.groups):
                continue
            keepings = [Keeping(groups, first, merits, self.pinned) for first in groups.groups]
            pairs = [pair for each in keepings for pair in each.uncompared(self.search.is_settled)]
            if self.search.settle_whole((a, b) for a, b in pairs if b not in groups.alike[a]):
                continue
            if pairs := pairs + [(a, b) for a, b in groups.doubtful() if b not in merits[a]]:
                self.comparisons.compare(groups, pairs)
            elif not self._pin_files_held_in_part(keepings):
                return keepings

    def _groups(self, held: Collection[Pair] = ()) -> Groups:
        members = {
            key: Member(
                content.facts.seconds,
                content.facts.width * content.facts.height,
                content.files[0].modified,
                content.is_damaged or content.files[0].path in self.unreadable,
                self.ignored.spans.get(key, ()),
                key in self.preferred,
            )
            for key, content in self._videos.items()
        }
        found = self.ignored.cut_from(self.search.ledger.matches)
        counted = {pair: self._counted(pair, matches) for pair, matches in found.items()}
        return Groups(members, counted, self.search.run.settings.dedup, held)

    def _counted(self, pair: Pair, matches: list[Match]) -> list[Match]:
        """None, if a reviewer rejected any: the comparison would look past its ends."""
        verdicts = [verdict_on(self.verdicts, self._videos, pair, match) for match in matches]
        return [
            replace(match, still=match.still and verdict != "confirmed")
            for match, verdict in zip(matches, verdicts, strict=True)
            if match.score >= self.search.run.settings.min_score and REJECTED not in verdicts
        ]

    def _pin_files_held_in_part(self, keepings: list[Keeping]) -> bool:
        """A file is spare only if one file holds all its programmes. Returns whether any is not."""
        holders: dict[str, dict[str, str]] = defaultdict(dict)
        for keeping in keepings:
            for key, kept_as in keeping.kept_as.items():
                holders[self._videos[key].id][key] = self._videos[kept_as].id
        split = [key for each in holders.values() if len(set(each.values())) > 1 for key in each]
        self.pinned = dict.fromkeys(split, "only one with all its programmes") | self.pinned
        return bool(split)


def verdict_on(
    verdicts: Verdicts, videos: Mapping[str, Content], pair: Pair, match: Match
) -> str | None:
    query, video = (videos[key] for key in pair)
    ids = {"query_id": query.id, "query_programme": query.programme}
    ids |= {"video_id": video.id, "video_programme": video.programme}
    return verdict_for(verdicts, vars(match) | ids)
