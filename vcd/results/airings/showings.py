"""Joining a channel's matches into showings of a query, across files and gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from vcd.match import Match
from vcd.results.airings.timeline import CLOCK_ERROR, Segment, Timeline
from vcd.results.programme import Sides
from vcd.spans import Span, duration, gap_between, length, outside, share_of

#: Seconds that may be lacking at an end, or by which two readings of one end may differ.
SLACK = 0.5
_LONGEST_CUT = 1.0  # seconds between two shots of an advert that was cut anew
_SHORTEST_PART = 0.2  # seconds


class AiredMatch(NamedTuple):
    channel: str
    video_id: str  # of the programme
    query: Sides
    match: Match
    verdict: str | None
    best: bool


class Part(NamedTuple):
    segment: Segment
    match: Match
    verdict: str | None = None
    best: bool = True

    @property
    def on_air(self) -> Span:
        zero = self.segment.zero
        return zero + self.match.video_start, zero + self.match.video_end

    def touches_edge(self, direction: int) -> bool:
        """Whether its segment ends with it (1), or begins with it (-1)."""
        side = direction > 0
        return abs(self.on_air[side] - self.segment.on_air[side]) <= SLACK


class Showing(NamedTuple):
    """A query, as it may have aired once. Its parts are in time order."""

    query: Sides
    parts: list[Part]

    @property
    def on_air(self) -> Span:
        """By the clocks of its files, which may disagree."""
        return min(part.on_air[0] for part in self.parts), max(p.on_air[1] for p in self.parts)

    @property
    def seconds(self) -> float:
        """On air. From one file to the next, the query tells the time better than their clocks."""
        pauses = (
            b.match.query_start - a.match.query_end
            if a.segment != b.segment and on_one_line(a, b)
            else b.on_air[0] - a.on_air[1]
            for a, b in pairwise(self.parts)
        )
        return sum(pauses) + sum(duration(part.on_air) for part in self.parts)

    @property
    def shown(self) -> float:
        """Seconds of the query."""
        return length(part.match.spans[0] for part in self.parts)

    def lacking(self, direction: int) -> float:
        """Seconds of the query after its last part (1), or before its first (-1)."""
        if direction > 0:
            return self.query.either.seconds - max(part.match.query_end for part in self.parts)
        return min(part.match.query_start for part in self.parts)

    def outermost(self, direction: int) -> Part:
        return self.parts[-1 if direction > 0 else 0]


def showings(timeline: Timeline, matches: Iterable[AiredMatch]) -> Iterator[Showing]:
    segments = defaultdict(list)
    for segment in timeline.segments:
        segments[segment.video.either.id].append(segment)
    by_query: dict[tuple[Sides, int | None], list[Part]] = defaultdict(list)
    for each in matches:
        for segment in segments[each.video_id]:
            if each.match.evidence == "sound" and each.query.picture and segment.video.picture:
                continue  # other pictures were shown
            if match := _within(each.match, segment):
                part = Part(segment, match, each.verdict, each.best)
                by_query[each.query, segment.video.either.number].append(part)
    for (query, _), parts in by_query.items():
        yield from _joined(query, parts)


def rival_sets(found: Iterable[Showing]) -> Iterator[list[Showing]]:
    """Those that share their time on air, less any that another clearly outlasts."""
    sets: list[list[Showing]] = []
    for showing in sorted(found, key=lambda each: (each.on_air, each.query.either.name)):
        if sets and any(showing.on_air[0] < other.on_air[1] - SLACK for other in sets[-1]):
            sets[-1].append(showing)
        else:
            sets.append([showing])
    for rivals in sets:
        yield [own for own in rivals if not any(_outlasts(other, own) for other in rivals)]


def are_rivals(a: Showing, b: Showing) -> bool:
    """Only within a file, since two files that overlap by their names may show different things."""
    shared = sum(
        max(-gap_between(ours.on_air, theirs.on_air), 0.0)
        for ours in a.parts
        for theirs in b.parts
        if ours.segment == theirs.segment
    )
    return 2 * shared > min(sum(duration(p.on_air) for p in each.parts) for each in (a, b))


def on_one_line(first: Part, second: Part) -> bool:
    """Whether the second shows what would be due if the first had simply gone on."""
    a, b = first.match, second.match
    if a.backwards or b.backwards:
        return False
    pause = second.on_air[0] - first.on_air[1]
    error = pause - (b.query_start - a.query_end) / max(a, b, key=_seconds).speed
    if first.segment == second.segment:
        return abs(error) <= SLACK
    gap, *others = first.segment.gaps_before(second.segment)
    abutting = others if first.touches_edge(1) and second.touches_edge(-1) else []
    allowed = min(CLOCK_ERROR, (b.query_end - a.query_start) / 2)
    return any(abs(error - gap + each) <= allowed for each in [gap, *abutting])


def _in_order(part: Part) -> tuple:
    return part.segment.on_air, part.segment.path, part.on_air[0], -part.on_air[1], part.match.spans


def _seconds(match: Match) -> float:
    return duration(match.spans[1])


def _within(match: Match, segment: Segment) -> Match | None:
    if match.still:  # any line fits a picture that is held
        match = replace(match, query_end=min(match.query_end, match.query_start + _seconds(match)))
    start, end = max(match.video_start, segment.start), min(match.video_end, segment.end)
    return match.part(*match.query_span(start, end)) if end - start >= _SHORTEST_PART else None


def _joined(query: Sides, parts: list[Part]) -> list[Showing]:
    found: list[Showing] = []
    recent: list[Showing] = []
    for part in sorted(parts, key=_in_order):
        reach = part.on_air[0] - query.either.seconds - 60
        recent = [each for each in recent if each.on_air[1] > reach]
        own = next((each for each in recent if on_one_line(each.parts[-1], part)), None)
        if own := own or next((each for each in recent if _is_recut(each, part, parts)), None):
            if not _adds_nothing(part, own):
                own.parts.append(part)
            elif part.verdict:  # it is the same moments again, in a file that overlaps
                own.parts[-1] = own.parts[-1]._replace(verdict=part.verdict)
        else:
            found.append(Showing(query, [part]))
            recent.append(found[-1])
    return found


def _adds_nothing(part: Part, showing: Showing) -> bool:
    return length(outside(part.match.spans[0], (p.match.spans[0] for p in showing.parts))) < 0.01


def _is_recut(showing: Showing, part: Part, parts: list[Part]) -> bool:
    """Other shots of the query follow at once. A shot that it holds twice is not such a one."""
    return (
        -SLACK <= part.on_air[0] - showing.on_air[1] <= _LONGEST_CUT
        and all(
            gap_between(own.match.spans[0], part.match.spans[0]) > -SLACK for own in showing.parts
        )
        and showing.lacking(1) + part.match.query_start > SLACK
        and not any(
            share_of(own.on_air, other.on_air) > 0.5 and _seconds(other.match) > _seconds(own.match)
            for other in parts
            for own in (showing.parts[-1], part)
        )
    )


def _outlasts(other: Showing, own: Showing) -> bool:
    """What reaches the edge of a file may go on in the next."""
    hidden = sum(own.lacking(side) for side in (-1, 1) if own.outermost(side).touches_edge(side))
    is_confirmed = any(part.verdict == "confirmed" for part in own.parts)
    return are_rivals(own, other) and other.shown > own.shown + hidden + SLACK and not is_confirmed
