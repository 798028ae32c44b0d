"""Listening to a pair's matches of pictures, and looking at its matches of sound."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from vcd.errors import ItemError
from vcd.match import EvidenceKind, Match
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video
from vcd.pipeline.cross_check import Openers, cross_checked
from vcd.pipeline.mappers.opening import Postponed, open_programme
from vcd.results.evidence import joined_evidence
from vcd.results.programme import Programme, Sides
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Table


class PairToCheck(NamedTuple):
    name: str  # stands for all that the answer depends on
    query: Sides
    video: Sides
    pictures: list[Match]
    sounds: list[Match]
    cost: float


class CheckedPair(NamedTuple):
    name: str
    video_id: str
    matches: list[Match]


@dataclass
class CrossChecking(Mapper[PairToCheck, list[Match]]):
    item_type = PairToCheck

    stores: dict[EvidenceKind, FingerprintStore]
    answers: Table
    postponed: Table

    def map(self, item: PairToCheck, heartbeat: Heartbeat) -> list[Match]:
        with ExitStack() as stack:

            def opened(kind: EvidenceKind, programme: Programme) -> Video:
                return stack.enter_context(open_programme(self.stores[kind], programme, heartbeat))

            query, video = (
                Openers(
                    partial(opened, "picture", own.picture) if own.picture else None,
                    partial(opened, "sound", own.sound) if own.sound else None,
                    own.either.has_sound,
                )
                for own in (item.query, item.video)
            )
            try:
                method = self.stores["picture"].method
                return cross_checked(method, query, video, item.pictures, item.sounds)
            except VideoError, NotVideo:
                return joined_evidence(item.pictures, item.sounds)

    def commit(self, done: list[tuple[PairToCheck, list[Match] | ItemError]]) -> None:
        rows, postponed = [], []
        for item, result in done:
            if isinstance(result, ItemError) and result.kind != "crash":
                postponed.append(Postponed(item.video.either.paths[0], result))
                continue
            if isinstance(result, ItemError):  # what each kind has proved still stands
                result = joined_evidence(item.pictures, item.sounds)
            rows.append(CheckedPair(item.name, item.video.either.id, result))
        self.answers.append_rows(rows)
        self.postponed.append_rows(postponed)
