"""Joining a channel's matches into showings of a query, across files and gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from vcd.match import Match
from vcd.results.airings.timeline import CLOCK_ERROR, Segment, Timeline
from vcd.results.programme import Sides
from vcd.results.recordings import NAME_ERROR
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

    @property
    def is_unseen(self) -> bool:
        """Whether only its sound aired, under other pictures."""
        part = self.parts[0]
        has_pictures = self.query.picture and part.segment.video.picture
        return bool(has_pictures) and part.match.evidence == "sound"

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
    by_query: dict[tuple[Sides, int | None, bool], list[Part]] = defaultdict(list)
    for each in matches:
        for segment in segments[each.video_id]:
            if match := _within(each.match, segment):
                part = Part(segment, match, each.verdict, each.best)
                is_unseen = Showing(each.query, [part]).is_unseen
                by_query[each.query, segment.video.either.number, is_unseen].append(part)
    for (query, _, _), parts in by_query.items():
        timed = _with_stills_timed(sorted(parts, key=_in_order), query.either.seconds)
        found = _joined(query, list(timed))
        yield from (s for s in found if not s.is_unseen or 2 * s.shown > query.either.seconds)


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
    a, b, error = first.match, second.match, abs(_lateness(first, second))
    if a.backwards or b.backwards:
        return False
    if first.segment == second.segment:
        return error <= SLACK
    gap = first.segment.gaps_before(second.segment)[0]
    if first.segment.path != second.segment.path and abs(gap) <= NAME_ERROR + CLOCK_ERROR:
        # Whatever the clocks say, one file ends within the query and the next goes on with it.
        goes_on = b.query_start > a.query_start + SLACK or b.query_end > a.query_end + SLACK
        if goes_on and b.query_start < a.query_end + CLOCK_ERROR and _abut(first, second):
            return True
    if gap < -CLOCK_ERROR and first.segment.path != second.segment.path:
        return error < min(-gap, NAME_ERROR)  # both have recorded these minutes
    return error <= min(CLOCK_ERROR, (b.query_end - a.query_start) / 2)


def _lateness(first: Part, second: Part) -> float:
    a, b = first.match, second.match
    pause = second.on_air[0] - first.on_air[1]
    return pause - (b.query_start - a.query_end) / max(a, b, key=_seconds).speed


def _abut(first: Part, second: Part) -> bool:
    if first.segment == second.segment:
        return abs(second.on_air[0] - first.on_air[1]) <= SLACK
    gap = first.segment.gaps_before(second.segment)[-1]
    is_near = abs(gap) <= CLOCK_ERROR
    return is_near and first.touches_edge(1) and second.touches_edge(-1)


def _in_order(part: Part) -> tuple:
    return part.segment.on_air, part.segment.path, part.on_air[0], -part.on_air[1], part.match.spans


def _seconds(match: Match) -> float:
    return duration(match.spans[1])


def _within(match: Match, segment: Segment) -> Match | None:
    start, end = max(match.video_start, segment.start), min(match.video_end, segment.end)
    if end - start < _SHORTEST_PART:
        return None
    if match.still:
        return replace(match, video_start=start, video_end=end)
    return match.part(*match.query_span(start, end))


def _with_stills_timed(parts: list[Part], seconds: float) -> Iterator[Part]:
    """Any line fits a picture that is held, so it is timed from when it appeared. A query that
    is nothing else begins again each time that it has run out.
    """
    last: Part | None = None
    for part in parts:
        if not (match := part.match).still:
            yield part
            continue
        is_all = duration(match.spans[0]) > seconds - SLACK
        goes_on = last and _abut(last, part) and last.match.query_end < match.query_end - SLACK
        first, at = (
            last.match.query_end if last and goes_on else match.query_start,
            match.video_start,
        )
        while (count := min(match.query_end - first, match.video_end - at)) > 0:
            times = {"query_start": first, "query_end": first + count}
            times |= {"video_start": at, "video_end": at + count}
            yield (last := part._replace(match=replace(match, **dict[str, Any](times))))
            first, at = match.query_start, at + count
            if not is_all or match.video_end - at < 2 * SLACK:
                break


def _joined(query: Sides, parts: list[Part]) -> list[Showing]:
    """The parts are `_in_order`."""
    by_segment = {key: list(own) for key, own in groupby(parts, lambda part: part.segment)}
    found: list[Showing] = []
    recent: list[tuple[Showing, list[Part]]] = []  # with the parts that only repeated its own
    for part in parts:
        reach = part.segment.on_air[0] - query.either.seconds - 2 * NAME_ERROR
        recent = [each for each in recent if each[0].on_air[1] > reach]
        fitting = [each for each in recent if on_one_line(each[1][-1], part)] or [
            each for each in recent if _is_recut(each[0], part, by_segment[part.segment])
        ]
        if not fitting:
            found.append(Showing(query, [part]))
            recent.append((found[-1], [part]))
            continue
        own, seen = min(fitting, key=lambda each: abs(_lateness(each[1][-1], part)))
        seen.append(part)
        if not _adds_nothing(part, own):
            own.parts.append(part)
        elif part.verdict:
            own.parts[-1] = own.parts[-1]._replace(verdict=part.verdict)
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
    if own.is_unseen != other.is_unseen:
        return own.is_unseen and are_rivals(own, other) and 2 * other.shown > own.shown
    return are_rivals(own, other) and other.shown > own.shown + hidden + SLACK and not is_confirmed
