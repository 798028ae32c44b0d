"""From the matches among some videos to the stretches that recur, each with its occurrences."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from vcd.match import Match
from vcd.results.groups import Groups, Member
from vcd.results.repeats import swapped
from vcd.settings.dedup import DedupSettings
from vcd.spans import Span, duration, gap_between, united, within

_SLACK = 1.0  # seconds by which matches may disagree about an end
_SHORTEST = 1.5  # seconds; less is what such ends leave over
_RARELY = 0.2  # of the occurrences; fewer that stop or begin at one moment are accidents
_BUCKET = 30  # seconds
_SETTINGS = DedupSettings()  # none bears on which matches are plain

Stretch = tuple[str, Span]  # of the video with this key


class Link(NamedTuple):
    """A match, with the lengths of its two videos."""

    query_key: str
    video_key: str
    query_seconds: float
    video_seconds: float
    match: Match


class RepeatOccurrence(NamedTuple):
    first_key: str  # this and the next stand for the repeat until it has a number
    first_start: float
    plays: int  # how many whole ones its occurrences add up to
    occurrences: int
    seconds: float
    key: str
    video_start: float
    video_end: float


def find_repeats(links: list[Link]) -> Iterator[RepeatOccurrence]:
    """Cuts the videos where one repeat ends and another begins, and joins the pieces that match."""
    graph = _Graph(link for link in links if _is_plain(link) and not _is_overlap(link))
    cuts = _cuts(graph)
    pieces = {key: list(_pieces(own, cuts[key])) for key, own in graph.links.items()}
    left = {(key, span) for key, spans in pieces.items() for span in spans}
    for first in sorted(left):
        if first not in left:
            continue
        left.remove(first)
        found = [first]
        for stretch in found:
            further = set(_matching(graph, pieces, stretch)) & left
            left -= further
            found += further
        if len(found) > 1:
            lengths = [duration(span) for _, span in found]
            seconds = round(_agreed(max(lengths), lengths), 4)
            count = len(found) - graph.split_by_files(found, seconds)
            repeat = first[0], first[1][0], int(sum(lengths) / seconds + 0.5), count, seconds
            for key, (start, end) in sorted(found):
                yield RepeatOccurrence(*repeat, key, round(start, 4), round(end, 4))


def _is_plain(link: Link) -> bool:
    """As for duplicates. A still is left out because any line fits it, so it has no ends."""
    pair = link.query_key, link.video_key
    members = dict.fromkeys(pair, Member(link.query_seconds, 0, 0))
    groups = Groups(members, {pair: [link.match]}, _SETTINGS)
    return bool(groups.plain) and not link.match.still


def _is_overlap(link: Link) -> bool:
    """One recording begins with the last seconds of another, which aired only once."""
    ours = _at_file_ends(link.match.spans[0], link.query_seconds)
    theirs = _at_file_ends(link.match.spans[1], link.video_seconds)
    return link.query_key != link.video_key and {ours, theirs} == {(True, False), (False, True)}


def _at_file_ends(span: Span, seconds: float) -> tuple[bool, bool]:
    return span[0] < _SLACK / 2, span[1] > seconds - _SLACK / 2


class _Moments:
    """A set of moments of videos, in which those close together are one."""

    def __init__(self) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return ((key, time) for key, times in self.times.items() for time in times)

    def has(self, key: str, time: float) -> bool:
        times = self.times.get(key, [])
        following = bisect_left(times, time - _SLACK / 2)
        return following < len(times) and times[following] <= time + _SLACK / 2

    def add(self, key: str, time: float) -> bool:
        """Whether it is new."""
        if is_new := not self.has(key, time):
            self.times[key].insert(bisect_left(self.times[key], time), time)
        return is_new


class _Graph:
    """Each link twice, so that either video finds it with itself as the query."""

    def __init__(self, links: Iterable[Link]) -> None:
        self.links: dict[str, list[Link]] = defaultdict(list)
        self._near: dict[tuple[str, int], list[Link]] = defaultdict(list)
        self._seconds: dict[str, float] = {}
        self._clips: set[str] = set()  # videos that another holds whole
        for a, b, ours, theirs, match in sorted(links, key=lambda k: (*k[:2], k.match.spans)):
            for link in Link(a, b, ours, theirs, match), Link(b, a, theirs, ours, swapped(match)):
                key, span = link.query_key, link.match.spans[0]
                self.links[key].append(link)
                self._seconds[key] = link.query_seconds
                for bucket in _buckets(span):
                    self._near[key, bucket].append(link)
                if all(_at_file_ends(span, link.query_seconds)):
                    self._clips.add(key)

    def near(self, key: str, span: Span) -> Iterator[Link]:
        return (link for bucket in _buckets(span) for link in self._near.get((key, bucket), ()))

    def covering(self, key: str, start: float, end: float) -> Iterator[Link]:
        links = self.near(key, (start, start))
        return (k for k in links if k.match.query_start <= start and end <= k.match.query_end)

    def showings(self, key: str, time: float) -> _Moments:
        """Everywhere that this moment is shown, by any chain of matches."""
        found, reached = _Moments(), [(key, time)]
        found.add(key, time)
        for key, time in reached:
            for link in self.covering(key, time, time):
                if found.add(*(moment := (link.video_key, link.match.video_time(time)))):
                    reached.append(moment)
        return found

    def split_by_files(self, stretches: list[Stretch], seconds: float) -> int:
        """How many occurrences begin at the end of one file, and go on in another."""
        parts = (each for each in stretches if duration(each[1]) < seconds - _SLACK)
        ends = [_at_file_ends(span, self._seconds[key]) for key, span in parts]
        return min(ends.count((True, False)), ends.count((False, True)))

    def is_recording_edge(self, key: str, time: float) -> bool:
        """A recorder starts and stops anywhere, so this says nothing about what it recorded."""
        return key not in self._clips and any(_at_file_ends((time, time), self._seconds[key]))


def _buckets(span: Span) -> range:
    return range(int(span[0] // _BUCKET), int(span[1] // _BUCKET) + 1)


def _cuts(graph: _Graph) -> dict[str, list[float]]:
    """The ends of matches that are ends of repeats, carried to every showing of that moment."""
    cuts, judged = _Moments(), _Moments()
    links = (link for own in graph.links.values() for link in own)
    for key, other, _, _, match in sorted(links, key=lambda link: -link.match.score):
        is_loop = key == other and gap_between(*match.spans) < -_SLACK
        for time, theirs in zip(*match.spans, strict=True):
            if not is_loop and (judged.has(key, time) or graph.is_recording_edge(other, theirs)):
                continue
            if not any(graph.covering(key, time - _SLACK, time + _SLACK)):
                cuts.add(key, time)
                continue
            through, apart = _votes(graph, key, time)
            for moment in through:
                judged.add(*moment)
                if is_loop or apart >= max(2, _RARELY * len(through)):
                    cuts.add(*moment)
    return cuts.times


def _votes(graph: _Graph, key: str, time: float) -> tuple[list[tuple[str, float]], int]:
    """The showings that play through this moment, and a count of those that stop or begin at it.

    One that stops may just be cut short. Airings seldom begin late, so such a one counts twice.
    """
    before, after = (graph.showings(key, time + shift) for shift in (-_SLACK, _SLACK))
    through = [(k, t + _SLACK) for k, t in before if after.has(k, t + 2 * _SLACK)]
    stops = [(k, t + _SLACK) for k, t in before if not after.has(k, t + 2 * _SLACK)]
    starts = [(k, t - _SLACK) for k, t in after if not before.has(k, t - 2 * _SLACK)]
    return through, sum(not graph.is_recording_edge(*each) for each in stops + 2 * starts)


def _pieces(links: list[Link], cuts: list[float]) -> Iterator[Span]:
    """What matches cover of one video, in order. Each end is where most of them put it."""
    spans = [link.match.spans[0] for link in links]
    starts, ends = zip(*spans, strict=True)
    for covered in united(spans, _SLACK):
        inner = (cut for cut in cuts if within(cut, covered))
        for start, end in pairwise([covered[0], *inner, covered[1]]):
            if end - start >= _SHORTEST:
                yield _agreed(start, starts), _agreed(end, ends)


def _agreed(time: float, opinions: Iterable[float]) -> float:
    return median_low([each for each in opinions if abs(each - time) <= _SLACK / 2] or [time])


def _matching(graph: _Graph, pieces: dict[str, list[Span]], stretch: Stretch) -> Iterator[Stretch]:
    start, end = stretch[1]
    for link in graph.near(*stretch):
        first, last = max(start, link.match.query_start), min(end, link.match.query_end)
        if last - first >= _SHORTEST:
            middle, spans = link.match.video_time((first + last) / 2), pieces[link.video_key]
            place = bisect_left(spans, (middle,))
            if place and middle <= spans[place - 1][1]:
                yield link.video_key, spans[place - 1]
