"""Looking closely at matched videos: rival variants of a query, and versions of a duplicate."""

from dataclasses import dataclass
from typing import NamedTuple

from vcd.errors import ItemError, one_line
from vcd.match import Match
from vcd.media.errors import NotVideo, VideoError
from vcd.pipeline.mappers.opening import Postponed, check_unchanged, open_programme
from vcd.results.duplicates import Comparison, PairToCompare
from vcd.results.programme import Programme
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Table
lazy from vcd.differences.versions import compare_versions
lazy from vcd.results.compare_variants import beaten_variants


class Variants(NamedTuple):
    """Queries that match one stretch of a video equally well."""

    name: str  # stands for all that the answer depends on
    video: Programme
    queries: list[Programme]
    matches: list[Match]
    cost: float


class BeatenVariants(NamedTuple):
    name: str
    video_key: str
    positions: list[int]


@dataclass
class ComparingVariants(Mapper[Variants, list[int]]):
    item_type = Variants

    store: FingerprintStore
    answers: Table
    postponed: Table

    def map(self, item: Variants, heartbeat: Heartbeat) -> list[int]:

        try:
            with open_programme(self.store, item.video, heartbeat) as video:
                return beaten_variants(
                    video,
                    item.matches,
                    lambda number: open_programme(self.store, item.queries[number], heartbeat),
                )
        except VideoError, NotVideo:
            return []

    def commit(self, done: list[tuple[Variants, list[int] | ItemError]]) -> None:
        self.answers.append_rows(
            [BeatenVariants(i.name, i.video.key, r) for i, r in done if isinstance(r, list)]
        )
        self.postponed.append_rows(
            [Postponed(i.video.paths[0], r) for i, r in done if isinstance(r, ItemError)]
        )


@dataclass
class ComparingVersions(Mapper[PairToCompare, list[list[str]]]):
    item_type = PairToCompare

    store: FingerprintStore
    answers: Table
    postponed: Table
    run: str

    def map(self, item: PairToCompare, heartbeat: Heartbeat) -> list[list[str]] | ItemError:

        # No other copy will do, since it is the first that is kept.
        query, video = (each._replace(paths=each.paths[:1]) for each in (item.query, item.video))
        try:
            with (
                open_programme(self.store, query, heartbeat) as ours,
                open_programme(self.store, video, heartbeat) as theirs,
            ):
                ignored = query.ignored, video.ignored
                merits = compare_versions(ours, theirs, item.matches, ignored, heartbeat)
        except (VideoError, NotVideo) as error:
            return ItemError("crash", one_line(error))
        for each in query, video:
            check_unchanged(each.paths[0], each.content_id)
        return list(merits)

    def commit(self, done: list[tuple[PairToCompare, list[list[str]] | ItemError]]) -> None:
        rows, postponed = [], []
        for item, result in done:
            if is_failed := isinstance(result, ItemError):
                postponed += [Postponed(own.paths[0], result) for own in (item.query, item.video)]
                result = [[f"could not be compared ({result.reason})"]] * 2
            ours, theirs = result
            rows.append(Comparison(item.name, item.query.key, ours, theirs, self.run, is_failed))
        self.answers.append_rows(rows)
        self.postponed.append_rows(postponed)
