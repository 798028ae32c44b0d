"""Airings: by channel, join matches across files, examine each showing and set it beside the
bookings.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.digests import digest, source_digest
from vcd.pipeline.fingerprint import Catalogs, decoder_version
from vcd.pipeline.mappers.examining import Examining, Finding, ShowingToExamine, placed
from vcd.pipeline.publish import Staged
from vcd.pipeline.run import Run
from vcd.pipeline.verify import PROGRAMME_ID, programmes
from vcd.results.airings.bookings import Advert, Booking, reconciled
from vcd.results.airings.log import LONGEST_ADVERT, Aired, Airing, Examined, aired
from vcd.results.airings.schedule import ScheduleRow
from vcd.results.airings.showings import AiredMatch, Part, Showing, rival_sets, showings
from vcd.results.airings.timeline import ChannelFile, Segment, Timeline, segments_of
from vcd.results.recordings import NAME_ERROR
from vcd.spans import duration
from vcd.spark.cluster import to_each
from vcd.spark.mapping import run_mapper
from vcd.spark.reducing import Keyed, reduce_groups
from vcd.storage import schemas
from vcd.storage.output import file_count, user_table
from vcd.storage.records import schema_of
from vcd.storage.table import Table

_PER_SHOWING, _PER_SECOND = 0.3, 0.06  # rough seconds on one core


def stage_airings(
    run: Run, catalogs: Catalogs, files: Table, occurrences: Table, schedule: Sequence[ScheduleRow]
) -> Staged:
    """Each file holds whole channels."""
    cluster, existing = run.cluster, user_table(run.home, "airings")
    if not (files.total("has_start") or schedule):
        return Staged("airings", cluster.scratch(schemas.AIRINGS), file_count(existing, 0))
    code = source_digest(
        "pipeline/examine.py", "results/airings/*.py", "differences/*.py", "methods/sound/*.py"
    )
    findings = run.stage_table("both", "showings", Finding, [code, decoder_version()])
    bookings = cluster.scratch(schema_of(Booking))
    bookings.append_rows(_bookings(files, schedule))

    def by_channel() -> list[Table]:
        inputs = [
            (_channel_files(run, catalogs, files), ChannelFile),
            (_aired_matches(run, catalogs, files, occurrences), AiredMatch),
            (cluster.read(findings), Finding),
            (cluster.read(bookings), Booking),
        ]
        keyed = [Keyed(rows, kind, "lower(channel)") for rows, kind in inputs]
        logging = _Logging(run.settings.clock.booking_tolerance)
        return reduce_groups(cluster, keyed, logging, Airing, ShowingToExamine)

    airings, unexamined = by_channel()
    if unexamined.files():
        stores = {kind: catalog.store for kind, catalog in catalogs.items()}
        with run.timing("verify"):
            items, meter = cluster.read(unexamined), run.meter("examine airings")
            mapper = Examining(stores, findings, run.postponed)
            run_mapper(cluster, mapper, items, meter, "name", ["-cost"])
        airings = by_channel()[0]
    count = file_count(existing, airings.count())
    order = "channel", F.coalesce("aired_at", "booked_at"), "query"
    rows = cluster.read(airings).repartition(count, "channel").sortWithinPartitions(*order)
    (staged,) = cluster.write(rows, partial(to_each, tables=1), schemas.AIRINGS)
    return Staged("airings", staged, count)


def _sides(run: Run, catalogs: Catalogs, role: str, name: str) -> DataFrame:
    """The `Sides` of each programme in the column `name`, and its id."""
    kinds = (
        programmes(run, catalog, role).withColumn("kind", F.lit(kind))
        for kind, catalog in catalogs.items()
    )
    own = (
        f"first(programme) filter (where kind = '{kind}') as {kind}"
        for kind in ("picture", "sound")
    )
    return (
        reduce(lambda a, b: a.union(b), kinds)
        .groupBy(F.expr(f"{PROGRAMME_ID.format('key')} as {name}_id"))
        .agg(F.expr(f"struct({', '.join(own)}) as {name}"))
    )


def _recordings(run: Run, files: Table) -> DataFrame:
    """A row for each programme of each file that has a start time."""
    names = "channel", "path", "recorded_at", "time_source", "dropouts", "timing", "searched"
    rows = run.cluster.read(files.select(*names, "status", "is_waiting")).where(
        "channel is not null"
    )
    ids = f"array_distinct(transform(searched, each -> {PROGRAMME_ID.format('each.key')}))"
    return rows.withColumn("video_id", F.explode(F.expr(ids)))


def _channel_files(run: Run, catalogs: Catalogs, files: Table) -> DataFrame:
    rows = _recordings(run, files).join(_sides(run, catalogs, "archive", "video"), "video_id")
    return rows.selectExpr(
        "*",
        "coalesce(timing.start, 0) as start",
        "not is_waiting and status != 'failed' as is_searched",
    )


def _aired_matches(run: Run, catalogs: Catalogs, files: Table, occurrences: Table) -> DataFrame:
    rows = run.cluster.read(occurrences).selectExpr(
        *(f"{PROGRAMME_ID.format(f'{side}_key')} as {side}_id" for side in ("query", "video")),
        *("match", "verdict", "best"),
    )
    channels = _recordings(run, files).select("video_id", "channel").distinct()
    return rows.join(channels, "video_id").join(_sides(run, catalogs, "query", "query"), "query_id")


def _bookings(files: Table, schedule: Sequence[ScheduleRow]) -> list[Booking]:
    """An advert is named by the end of its path, with or without the extension."""
    named: dict[str, list[Advert]] = {_plain(row.advert): [] for row in schedule}
    columns = files.select("role", "path", "content_id", "seconds", "searched")
    for rows in columns.groups() if schedule else ():
        for file in rows.filter(pc.equal(rows["role"], "query")).to_pylist():
            advert = Advert(
                file["path"], (file["searched"] and file["content_id"]) or None, file["seconds"]
            )
            path = _plain(file["path"])
            for whole in {path, path.rpartition(".")[0]}:
                folders = whole.split("/")
                for name in {"/".join(folders[n:]) for n in range(len(folders))} & named.keys():
                    named[name].append(advert)
    return [
        Booking(row.channel, row.advert, row.times, named[_plain(row.advert)]) for row in schedule
    ]


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


@dataclass
class _Logging:
    tolerance: float

    def __call__(
        self,
        files: list[ChannelFile],
        matches: list[AiredMatch],
        findings: list[Finding],
        bookings: list[Booking],
    ) -> Iterator[Airing | ShowingToExamine]:
        if not (files or bookings):
            return
        channel = min(each.channel for each in files or bookings)
        timeline = Timeline(segments_of(files))
        known = {each.name: each for each in findings}
        airings: list[Aired] = []
        for rivals in rival_sets(showings(timeline, matches)):
            examined = []
            for showing in rivals:
                item = _to_examine(channel, timeline, showing)
                if item.name not in known:
                    yield item
                examined.append(_as_examined(showing, item.segments, known.get(item.name)))
            airings += aired(channel, timeline, examined)
        yield from reconciled(channel, timeline, airings, bookings, self.tolerance)


def _to_examine(channel: str, timeline: Timeline, showing: Showing) -> ShowingToExamine:
    """Its name stays when a recording grows, or a file is added, out of its reach."""
    own = [part.segment for part in showing.parts]
    start, end = showing.on_air
    start, end = start - showing.lacking(-1) - 1, end + showing.lacking(1) + 1
    reached = [side for side, edge in ((-1, start), (1, end)) if _is_beyond(showing, side, edge)]
    beside = (timeline.neighbour(showing.outermost(side).segment, side) for side in reached)
    segments = list(dict.fromkeys([*own, *filter(None, beside)]))
    matches = placed(showing, segments)
    extents = [
        (
            each.video.either.ids[0],
            round(each.zero - own[0].zero, 3),
            each.start,
            round(min(each.end, end + NAME_ERROR - each.zero), 3),
            [bool(side) for side in each.video],
        )
        for each in segments
    ]
    name = digest([[side and side.key for side in showing.query], extents, repr(matches)], 32)
    cost = _PER_SHOWING + _PER_SECOND * min(duration(showing.on_air), LONGEST_ADVERT)
    return ShowingToExamine(name, channel, showing.query, segments, matches, cost)


def _is_beyond(showing: Showing, direction: int, time: float) -> bool:
    return direction * (time - showing.outermost(direction).segment.on_air[direction > 0]) > 0


def _as_examined(showing: Showing, segments: list[Segment], finding: Finding | None) -> Examined:
    if not finding:
        return Examined(showing, why_not="a file could not be read just now")
    parts = []
    for number, match in finding.matches:
        part = Part(segments[number], match)
        within = [own for own in showing.parts if own.segment == part.segment]
        verdict = max((own.verdict for own in within if own.verdict), default=None)
        parts.append(part._replace(verdict=verdict, best=all(own.best for own in within)))
    return Examined(showing._replace(parts=parts), finding.alteration, finding.why_not)
