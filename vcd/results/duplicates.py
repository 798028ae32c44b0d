"""Which of some related videos are spare, or else what must be found out before that is known."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from vcd.digests import digest
from vcd.match import Match
from vcd.methods.votes import REACH
from vcd.results.groups import Groups, Member, Pair
from vcd.results.keeping import Keeping
from vcd.results.occurrences import Occurrence
from vcd.results.programme import Programme
from vcd.results.reasons import Standing, standings
from vcd.results.verdicts import REJECTED
from vcd.settings.dedup import DedupSettings

_PER_PAIR, _PER_PIXEL_SECOND = 0.2, 1.5e-7  # rough seconds on one core


class SearchedPair(NamedTuple):
    query_key: str  # the shorter
    video_key: str
    matches: list[Match]  # those that count
    is_settled: bool  # it was searched from end to end, or cannot be in this run


class Comparison(NamedTuple):
    """What each of two versions has that the other lacks."""

    name: str  # stands for all that the answer depends on
    query_key: str
    query_merits: list[str]
    video_merits: list[str]
    run: str
    is_failed: bool = False


class PairToSearch(NamedTuple):
    query_key: str
    video_key: str


class PairToCompare(NamedTuple):
    name: str
    query: Programme
    video: Programme
    matches: list[Match]
    cost: float


class CrowdedGroup(NamedTuple):
    """Its videos' partners may all be of the group itself, and hide any others."""

    key: str  # of its first
    members: str  # a digest


class Follower(NamedTuple):
    """A video that the first of its group stands for in a second join."""

    key: str


Finding = PairToSearch | PairToCompare | CrowdedGroup | Follower | Standing


def counted_matches(occurrences: Sequence[Occurrence]) -> list[Match]:
    """None, if a reviewer rejected any: the comparison would look past its ends."""
    if any(each.verdict == REJECTED for each in occurrences):
        return []
    return [
        replace(each.match, still=each.match.still and each.verdict != "confirmed")
        for each in occurrences
    ]


def are_related(query: Programme, video: Programme, pair: SearchedPair, own: DedupSettings) -> bool:
    """Whether they could ever share a group. No group takes in less than half of a video."""
    keys = query.key, video.key
    groups = Groups({v.key: _member(v) for v in (query, video)}, {keys: pair.matches}, own)
    return bool(groups.plain) and max(groups.share(*keys), groups.share(*keys[::-1])) >= 0.5


def next_findings(
    videos: Mapping[str, Programme],
    pairs: Sequence[SearchedPair],
    comparisons: Sequence[Comparison],
    settings: DedupSettings,
    judged_apart: Collection[str] = (),
) -> Iterator[Finding]:
    """Standings, once nothing more could change what is kept. `judged_apart` are content ids."""
    members = {key: _member(video) for key, video in videos.items()}
    matches = {(pair.query_key, pair.video_key): pair.matches for pair in pairs}
    settled = {frozenset(pair[:2]) for pair in pairs if pair.is_settled}

    def is_settled(*keys: str) -> bool:
        are_one_file = len({videos[key].content_id for key in keys}) == 1
        return are_one_file or frozenset(keys) in settled

    def to_search(wanted: Iterator[Pair]) -> set[PairToSearch]:
        unsettled = (pair for pair in wanted if not is_settled(*pair))
        return {PairToSearch(*sorted(p, key=lambda k: (videos[k].seconds, k))) for p in unsettled}

    groups = Groups(members, matches, settings)
    merits = _merits(groups, videos, comparisons)
    held = {(a, b) for a, b in groups.plain if [] in (merits[a].get(b), merits[b].get(a))}
    groups = Groups(members, matches, settings, held)
    for first, keys in groups.groups.items():
        yield from map(Follower, keys[1:])
        if len(keys) > min(settings.partners, REACH):
            yield CrowdedGroup(first, digest(sorted(keys), 32))
    if searches := to_search((a, b) for a, keys in groups.linked.items() for b in keys):
        yield from searches
        return

    pinned = {key: why for key, video in videos.items() if (why := _why_never_spare(video))}
    while True:
        keepings = [Keeping(groups, first, merits, pinned) for first in groups.groups]
        wanted = [pair for each in keepings for pair in each.uncompared(is_settled)]
        if searches := to_search((a, b) for a, b in wanted if b not in groups.alike[a]):
            yield from searches
            return
        if wanted := wanted + [(a, b) for a, b in groups.doubtful() if b not in merits[a]]:
            ordered = {pair if pair in groups.plain else (pair[1], pair[0]) for pair in wanted}
            yield from (_to_compare(groups, videos, pair) for pair in ordered)
            return
        if not (split := _held_in_part(videos, keepings)):
            yield from standings(videos, keepings, pinned, judged_apart)
            return
        pinned = dict.fromkeys(split, "only one with all its programmes") | pinned


def _member(video: Programme) -> Member:
    is_damaged = video.is_damaged or video.is_unreadable
    pixels = video.width * video.height
    return Member(
        video.seconds, pixels, video.modified, is_damaged, video.ignored, video.is_preferred
    )


def _why_never_spare(video: Programme) -> str | None:
    if video.is_unreadable:
        return "could not be read just now"
    if video.has_unread_pictures:
        return "has a further picture track"
    return "named by --keep" if video.is_preferred else None


def _to_compare(groups: Groups, videos: Mapping[str, Programme], pair: Pair) -> PairToCompare:
    query, video = both = videos[pair[0]], videos[pair[1]]
    lines = sorted([match.spans, match.still] for match in groups.plain[pair])
    name = digest([pair, lines, query.ignored, video.ignored], 32)
    volume = sum(each.seconds * each.width * each.height for each in both)
    return PairToCompare(name, *both, groups.plain[pair], _PER_PAIR + _PER_PIXEL_SECOND * volume)


def _merits(
    groups: Groups, videos: Mapping[str, Programme], comparisons: Sequence[Comparison]
) -> dict[str, dict[str, list[str]]]:
    by_name = {each.name: each for each in comparisons}
    merits: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for a, b in groups.plain:
        if found := by_name.get(_to_compare(groups, videos, (a, b)).name):
            merits[a][b], merits[b][a] = found.query_merits, found.video_merits
    return merits


def _held_in_part(videos: Mapping[str, Programme], keepings: list[Keeping]) -> list[str]:
    """A file is spare only if one file holds all its programmes."""
    holders: dict[str, dict[str, str]] = defaultdict(dict)
    for keeping in keepings:
        for key, kept_as in keeping.kept_as.items():
            holders[videos[key].content_id][key] = videos[kept_as].content_id
    return [key for each in holders.values() if len(set(each.values())) > 1 for key in each]
