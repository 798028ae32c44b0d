"""From examined showings to the airings: which query each was, and whether it was whole."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from vcd.match import Box, Match
from vcd.results.airings.showings import SLACK, Showing, are_rivals, on_one_line
from vcd.results.airings.timeline import Timeline
from vcd.results.occurrences import rounded
from vcd.results.rivals import A_WORD
from vcd.results.verdicts import REJECTED
from vcd.spans import Span, duration, length, united
from vcd.wording import edit_in_words, place_in_words

Status = Literal["whole", "cut short", "altered", "silent", "unclear", "missed", "not recorded"]

#: Seconds. A longer query is a programme, and dear to decode again.
LONGEST_ADVERT = 180.0
_TIME_COMPRESSION = 0.06  # as from 24 to 25 frames a second, and to fit a break
_LEAST_PICTURE = 0.5  # of the area; a change of shape leaves more
_SHORTEST_OPENING = 2.0  # seconds


class Alteration(NamedTuple):
    """Where the picture is not the query's: on the query's clock, and in its picture."""

    span: Span
    box: Box
    amount: float = 0.0  # to compare variants by
    may_be_graphics: bool = False  # of the channel, as too little programme was recorded to tell


class Examined(NamedTuple):
    showing: Showing  # as far as it was seen to go on
    alteration: Alteration | None = None
    why_not: str | None = None  # if it could not be examined


class Airing(NamedTuple):
    """A row of `airings`."""

    channel: str
    query: str
    status: Status
    reason: str | None = None
    query_seconds: float | None = None
    booked_at: datetime | None = None
    aired_at: datetime | None = None
    seconds: float | None = None
    differs_start: float | None = None
    differs_end: float | None = None
    differs_left: float | None = None
    differs_top: float | None = None
    differs_right: float | None = None
    differs_bottom: float | None = None
    time_source: str | None = None
    video: str | None = None
    video_start: float | None = None
    video_programme: int | None = None
    score: float | None = None
    verdict: str | None = None


class Aired(NamedTuple):
    """One airing, under each query that it may have been: by content id, the likeliest first."""

    readings: dict[str, Airing]
    is_fragment: bool  # so little that it may be footage shared with something else


class _Fault(NamedTuple):
    status: Status
    words: str
    span: Span | None = None
    box: Box | None = None


def aired(channel: str, timeline: Timeline, rivals: Sequence[Examined]) -> Iterator[Aired]:
    left = list(rivals)
    while left:
        longest = max(left, key=lambda each: (_has(each, "confirmed"), each.showing.shown))
        level = [each for each in left if are_rivals(each.showing, longest.showing)]
        left = [each for each in left if each not in level]
        level = _least(level, lambda each: -_has(each, "confirmed"))
        level = _least(level, lambda each: -each.showing.shown, SLACK)
        level = _least(level, lambda each: bool(each.alteration))
        if level[0].alteration:
            level.sort(key=lambda each: each.alteration.amount if each.alteration else 0)
        else:
            level = _least(level, _differing_sound, A_WORD)
            level = _least(level, lambda each: _has(each, REJECTED))
        level = _least(level, lambda each: each.showing.query.either.seconds, SLACK, _is_whole)
        if not level[0].alteration:
            level = _least(level, _seconds_beaten, SLACK)
        if any(_has(each, REJECTED) for each in level):
            continue
        readings = {
            each.showing.query.either.content_id: _airing(channel, timeline, each, level)
            for each in level
        }
        yield Aired(
            readings, level[0].showing.is_unseen or _is_fragment(timeline, level[0].showing)
        )


def is_edited(match: Match) -> bool:
    """Beyond what playing out does to an advert."""
    boxes = (box or Box() for box in (match.query_box, match.video_box))
    drift = abs(duration(match.spans[0]) - duration(match.spans[1]))
    return (
        bool(match.mirrored or match.backwards or abs(match.rotation or 0) > 2)
        or min(box.area for box in boxes) < _LEAST_PICTURE
        or (drift > SLACK + _TIME_COMPRESSION * duration(match.spans[0]) and not match.still)
    )


def _least(
    level: list[Examined],
    measure: Callable[[Examined], float],
    slack: float = 0.0,
    counts: Callable[[Examined], bool] = lambda _: True,
) -> list[Examined]:
    """Those within the slack of the least, of the ones that count."""
    least = min(map(measure, filter(counts, level)), default=None)
    return level if least is None else [each for each in level if measure(each) <= least + slack]


def _has(each: Examined, verdict: str) -> bool:
    return any(part.verdict == verdict for part in each.showing.parts)


def _is_whole(each: Examined) -> bool:
    return each.showing.shown >= each.showing.query.either.seconds - SLACK


def _differing_sound(each: Examined) -> float:
    return length(span for part in each.showing.parts for span in part.match.sound_differences)


def _seconds_beaten(each: Examined) -> float:
    """Setting two variants side by side shows finer differences than looking at one does."""
    return sum(duration(part.on_air) for part in each.showing.parts if not part.best)


def _is_fragment(timeline: Timeline, showing: Showing) -> bool:
    whole = showing.query.either.seconds
    hidden = sum(_unrecorded(timeline, showing, side) for side in (-1, 1))
    is_opening = showing.lacking(-1) <= SLACK and showing.shown >= whole - showing.lacking(1) - 1
    return showing.shown < (whole - hidden) / 2 and not (
        is_opening and showing.shown >= _SHORTEST_OPENING
    )


def _unrecorded(timeline: Timeline, showing: Showing, direction: int) -> float:
    """The seconds that it lacks at this end, if they fell into a gap."""
    part, lacking = showing.outermost(direction), showing.lacking(direction)
    gap = timeline.gap_beside(part.segment, direction) if part.touches_edge(direction) else 0.0
    return lacking if gap >= lacking - SLACK else 0.0


def _airing(channel: str, timeline: Timeline, own: Examined, level: list[Examined]) -> Airing:
    showing, query = own.showing, own.showing.query.either
    faults = list(_faults(timeline, own))
    others = {each.showing.query.either.name for each in level} - {query.name}
    if others and not any(fault.status == "altered" for fault in faults):
        names = " or ".join(sorted(name.rpartition("/")[2] for name in others))
        faults.insert(0, _Fault("unclear", f"it may as well have been {names}"))
    where = next((fault for fault in faults if fault.span), _Fault("whole", ""))
    first, verdicts = showing.parts[0], {part.verdict for part in showing.parts}
    columns = (name for name in Airing._fields if name.startswith("differs_"))
    edges = *map(rounded, where.span or ()), *(where.box or ())
    return Airing(
        channel=channel,
        query=query.name,
        status=faults[0].status if faults else "whole",
        reason="; ".join(fault.words for fault in faults) or None,
        query_seconds=rounded(query.seconds),
        aired_at=datetime.fromtimestamp(round(first.on_air[0], 3), UTC),
        seconds=round(showing.seconds, 3),
        **dict[str, Any](zip(columns, edges, strict=False)),
        time_source=first.segment.time_source,
        video=first.segment.path,
        video_start=rounded(first.match.video_start),
        video_programme=first.segment.video.either.number,
        score=max(part.match.score for part in showing.parts),
        verdict=min(filter(None, verdicts), default=None),
    )


def _faults(timeline: Timeline, own: Examined) -> Iterator[_Fault]:
    """The gravest first."""
    showing, matches = own.showing, [part.match for part in own.showing.parts]
    if own.why_not:
        yield _Fault("unclear", f"it could not be examined: {own.why_not}")
    if edited := next(filter(is_edited, matches), None):
        looks = edited.mirrored, edited.rotation, edited.query_box, edited.video_box
        words = edit_in_words(edited.speed, *looks, False, edited.backwards)
        yield _Fault("altered", f"it is {words} {_when(edited.spans[0])}", edited.spans[0])
    if showing.is_unseen:
        yield _Fault("altered", "its sound aired under other pictures", matches[0].spans[0])
    if own.alteration:
        span, box, _, may_be_graphics = own.alteration
        words = f"the picture differs {_when(span)}, {place_in_words(box)}"
        words += ", perhaps by the channel's own graphics" * may_be_graphics
        yield _Fault("unclear" if may_be_graphics else "altered", words, span, box)
    lost = []
    for a, b in pairwise(showing.parts):
        between = a.match.query_end, b.match.query_start
        if not on_one_line(a, b):
            yield _Fault(
                "altered",
                f"it jumps from {between[0]:.1f} s to {between[1]:.1f} s",
                b.match.spans[0],
            )
        elif duration(between) > SLACK:
            if a.segment != b.segment and a.touches_edge(1) and b.touches_edge(-1):
                lost.append(between)
            else:
                yield _Fault("altered", f"something else aired {_when(between)}", between)
    is_silent = {match.sound for match in matches} - {None} == {"silent"}
    differing = united(
        (
            span
            for match in matches
            for span in ([match.spans[0]] if match.sound == "silent" else match.sound_differences)
        ),
        1.0,
    )
    if differing and not is_silent:
        span = differing[0][0], differing[-1][1]
        yield _Fault("altered", f"the sound differs {_when(span)}", span)
    ends = {
        end: side for end, side in (("first", -1), ("last", 1)) if showing.lacking(side) > SLACK
    }
    hidden = {end for end, side in ends.items() if _unrecorded(timeline, showing, side)}
    for end, side in ends.items():
        if end not in hidden:
            yield _Fault("cut short", f"the {end} {showing.lacking(side):.1f} s did not air")
    if is_silent:
        yield _Fault("silent", "it had no sound")
    for end in sorted(hidden):
        yield _Fault("unclear", f"the {end} {showing.lacking(ends[end]):.1f} s were not recorded")
    for span in lost:  # both ends aired on time, so a short gap leaves little doubt
        is_short = duration(span) <= showing.query.either.seconds / 4
        yield _Fault("whole" if is_short else "unclear", f"nothing was recorded {_when(span)}")
    if showing.query.picture and showing.query.either.seconds > LONGEST_ADVERT:
        yield _Fault("whole", "it is too long for its picture to be compared closely")


def _when(span: Span) -> str:
    return f"from {span[0]:.1f} to {span[1]:.1f} s"
