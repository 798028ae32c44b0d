"""Examining the showings that share one stretch of a channel's time."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from vcd.errors import ItemError, one_line
from vcd.match import EvidenceKind, Match
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video
from vcd.pipeline.mappers.opening import Postponed, open_programme
from vcd.results.airings.log import Alteration, Examined
from vcd.results.airings.showings import Part, Showing
from vcd.results.airings.timeline import Segment, Timeline
from vcd.results.programme import Programme, Sides
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Table
lazy from vcd.pipeline.examine import Examiner


class PlacedMatch(NamedTuple):
    segment: int  # its position among those around the showing
    match: Match


class ShowingToExamine(NamedTuple):
    name: str  # stands for all that the answer depends on
    channel: str
    query: Sides
    segments: list[Segment]
    matches: list[PlacedMatch]
    cost: float


class Finding(NamedTuple):
    name: str
    channel: str
    matches: list[PlacedMatch]
    alteration: Alteration | None
    why_not: str | None


def placed(showing: Showing, segments: list[Segment]) -> list[PlacedMatch]:
    return [PlacedMatch(segments.index(part.segment), part.match) for part in showing.parts]


@dataclass
class Examining(Mapper[ShowingToExamine, Examined]):
    item_type = ShowingToExamine

    stores: dict[EvidenceKind, FingerprintStore]
    answers: Table
    postponed: Table

    def map(self, item: ShowingToExamine, heartbeat: Heartbeat) -> Examined:
        showing = _showing(item)
        with ExitStack() as stack:

            @cache
            def opened(kind: EvidenceKind, programme: Programme) -> Video:
                return stack.enter_context(open_programme(self.stores[kind], programme, heartbeat))

            try:
                return Examiner(opened, Timeline(item.segments).neighbour).examined(showing)
            except (VideoError, NotVideo) as error:
                return Examined(showing, why_not=one_line(error))

    def commit(self, done: list[tuple[ShowingToExamine, Examined | ItemError]]) -> None:
        rows, postponed = [], []
        for item, result in done:
            if isinstance(result, ItemError) and result.kind != "crash":
                postponed.append(Postponed(item.segments[item.matches[0].segment].path, result))
                continue
            if isinstance(result, ItemError):
                result = Examined(_showing(item), why_not=result.reason)
            matches = placed(result.showing, item.segments)
            rows.append(
                Finding(item.name, item.channel, matches, result.alteration, result.why_not)
            )
        self.answers.append_rows(rows)
        self.postponed.append_rows(postponed)


def _showing(item: ShowingToExamine) -> Showing:
    return Showing(item.query, [Part(item.segments[n], match) for n, match in item.matches])
