"""A close look at a showing: how far it goes, and whether it was the query unaltered."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from vcd.differences.alteration import alteration
from vcd.differences.continuation import continuation
from vcd.match import EvidenceKind, Match
from vcd.media.video import Video
from vcd.methods.sound.listening import Listener
from vcd.results.airings.log import LONGEST_ADVERT, Alteration, Examined, is_edited
from vcd.results.airings.showings import SLACK, Part, Showing, on_one_line
from vcd.results.airings.timeline import CLOCK_ERROR, Segment
from vcd.results.programme import Programme, Sides
from vcd.spans import duration

_A_FEW_FRAMES = 0.1  # seconds
_SHIFT_STEP = 0.02  # seconds


@dataclass
class Examiner:
    opened: Callable[[EvidenceKind, Programme], Video]
    neighbour: Callable[[Segment, int], Segment | None]

    def examined(self, showing: Showing) -> Examined:
        if showing.is_unseen or any(is_edited(part.match) for part in showing.parts):
            return Examined(showing)
        query, parts = showing.query, self._bridged(showing)
        for direction in -1, 1:
            parts = [self._followed(query, parts, n, direction) for n in range(len(parts))]
            parts = self._with_neighbour(Showing(query, parts), direction)
        found = [each for part in parts if (each := self._alteration(query, part))]
        return Examined(Showing(query, parts), _together(found))

    def _bridged(self, showing: Showing) -> list[Part]:
        """What lies between two matches on one line is compared like the rest."""
        parts = showing.parts[:1]
        for part in showing.parts[1:]:
            last = parts[-1]
            is_seen = showing.query.either.seconds <= LONGEST_ADVERT and _is_seen(part)
            if is_seen and last.segment == part.segment and on_one_line(last, part):
                later = part.match
                match = replace(last.match, query_end=later.query_end, video_end=later.video_end)
                match = self._heard(showing.query, part.segment, match)
                parts[-1] = last._replace(match=match, verdict=last.verdict or part.verdict)
            else:
                parts.append(part)
        return parts

    def _followed(self, query: Sides, parts: list[Part], number: int, direction: int) -> Part:
        """A match may stop short at a fade, or where the picture was changed."""
        part, side = parts[number], direction > 0
        if (
            0 <= number + direction < len(parts)
            and parts[number + direction].segment == part.segment
        ):
            return part
        edge, limit = part.match.spans[1][side], (part.segment.start, part.segment.end)[side]
        lacking = Showing(query, [part]).lacking(direction)
        if min(lacking, abs(limit - edge)) <= _A_FEW_FRAMES:
            return part
        within = part.segment._replace(start=min(edge, limit), end=max(edge, limit))
        if not (more := self._continued(query, within, part.match, direction, [0.0])):
            return part
        ends = sorted((*part.match.spans[0], *more.spans[0]))
        match = part.match.part(ends[0], ends[-1])
        is_new = duration(more.spans[0]) > SLACK and _is_seen(part)
        return part._replace(match=self._heard(query, part.segment, match) if is_new else match)

    def _with_neighbour(self, showing: Showing, direction: int) -> list[Part]:
        part = showing.outermost(direction)
        is_open = part.touches_edge(direction) and showing.lacking(direction) > _A_FEW_FRAMES / 4
        if not (is_open and (other := self.neighbour(part.segment, direction))):
            return showing.parts
        first, second = (part.segment, other)[::direction]
        gaps, more = first.gaps_before(second), None
        shifts = np.arange(-CLOCK_ERROR, CLOCK_ERROR, _SHIFT_STEP).round(3).tolist()
        for gap in dict.fromkeys([*gaps, 0.0] if second.after == first.path else gaps):
            later = part.segment.zero - other.zero + direction * (gaps[0] - gap)
            start, end = (time + later for time in part.match.spans[1])
            line = replace(part.match, video_start=start, video_end=end)
            more = more or self._continued(showing.query, other, line, direction, shifts)
        side = direction > 0
        if not more or direction * (more.spans[0][side] - part.match.spans[0][side]) <= 0:
            return showing.parts
        added = Part(other, self._heard(showing.query, other, more))
        return [*showing.parts, added] if side else [added, *showing.parts]

    def _continued(
        self, query: Sides, segment: Segment, line: Match, direction: int, shifts: list[float]
    ) -> Match | None:
        """By the picture; or by the sound, if that goes on under other pictures or none."""
        seen = None
        if query.picture and segment.video.picture:
            videos = (
                self.opened("picture", query.picture),
                self.opened("picture", segment.video.picture),
            )
            seen = continuation(*videos, line, direction, (segment.start, segment.end), shifts)
        start, end = line.query_span(segment.start, segment.end)
        start, end = max(start, 0.0), min(end, query.either.seconds)
        if seen:
            start, end = (seen.query_end, end) if direction > 0 else (start, seen.query_start)
        if line.evidence == "sound" and 0 < end - start <= SLACK:  # too short to listen to
            return line.part(start, end)
        if not (SLACK < end - start < LONGEST_ADVERT and query.sound and segment.video.sound):
            return seen
        rest = self._heard(query, segment, replace((seen or line).part(start, end), still=False))
        is_pause = rest.sound is None and line.evidence == "sound"
        if not (is_pause or (rest.evidence == "both" and rest.sound == "same")):
            return seen
        ends = sorted((start, end, *(seen.spans[0] if seen else ())))
        return (seen or line).part(ends[0], ends[-1])

    def _heard(self, query: Sides, segment: Segment, match: Match) -> Match:
        """With what the sound says of it."""
        unheard = replace(match, sound=None, sound_differences=())
        sound = segment.video.sound
        if not query.sound or duration(match.spans[0]) <= SLACK:
            return unheard
        if segment.video.either.has_sound and not sound:
            return unheard
        listener = Listener(
            self.opened("sound", query.sound), sound and self.opened("sound", sound), []
        )
        return listener.judged(unheard)

    def _alteration(self, query: Sides, part: Part) -> Alteration | None:
        ours, theirs = query.picture, part.segment.video.picture
        if not (ours and theirs) or ours.seconds > LONGEST_ADVERT or duration(part.on_air) < SLACK:
            return None
        return alteration(self.opened("picture", ours), self.opened("picture", theirs), part.match)


def _is_seen(part: Part) -> bool:
    return part.match.evidence != "sound"


def _together(found: list[Alteration]) -> Alteration | None:
    if not found:
        return None
    span = min(each.span[0] for each in found), max(each.span[1] for each in found)
    plainest = max(found, key=lambda each: (not each.may_be_graphics, each.amount))
    return plainest._replace(span=span, amount=sum(each.amount for each in found))
