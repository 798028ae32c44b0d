"""Decoding stretches of files, and committing their fingerprints to the store."""

from collections.abc import Iterator
from dataclasses import dataclass

from vcd.errors import ItemError, one_line
from vcd.match import EvidenceKind
from vcd.media.errors import NotVideo, VideoError
from vcd.media.probe import Probe
from vcd.media.sound_survey import survey_sound
from vcd.media.source import read_once
from vcd.media.timing import timing_of
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint, Role
from vcd.methods.stretches import cuts
from vcd.pipeline.catalog.rows import FileVisit, Reading
from vcd.pipeline.mappers.opening import Postponed, check_unchanged, watching_for_outage
from vcd.pipeline.sources import Purpose
from vcd.spans import Span, united
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.batches import HEADER, BatchRow, Description, Status
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Table

Read = list[tuple[EvidenceKind, BatchRow]]


@dataclass
class Fingerprinting(Mapper[FileVisit, Read]):
    item_type = FileVisit

    stores: dict[EvidenceKind, FingerprintStore]
    side: Role
    postponed: Table
    run: str
    decoder: str
    locations: dict[Purpose, str]

    def map(self, item: FileVisit, heartbeat: Heartbeat) -> Read:
        with watching_for_outage(self.locations):
            with read_once(item.path):
                rows = list(self._visit(item, heartbeat))
            # What cannot be read as far as it goes may be readable once it is finished.
            first, is_read = item.readings[0], any(row.probe or row.fingerprint for _, row in rows)
            check_unchanged(item.path, first.content_id, first.size if is_read else None)
        return rows

    def commit(self, done: list[tuple[FileVisit, Read | ItemError]]) -> None:
        rows, postponed = [], []
        for item, result in done:
            if not isinstance(result, ItemError):
                rows += result
            elif result.kind == "crash":
                # The sound is blamed first, and the next round reads the picture alone.
                last = item.readings[-1]
                rows.append((last.evidence, self._fault(last, "crashed", result.reason)))
            else:
                postponed.append(Postponed(item.path, result))
        for kind, store in self.stores.items():
            if own := [row for evidence, row in rows if evidence == kind]:
                store.write(self.side, own)
        self.postponed.append_rows(postponed)

    def _visit(self, item: FileVisit, beat: Heartbeat) -> Iterator[tuple[EvidenceKind, BatchRow]]:
        picture: Video | None = None
        for reading in item.readings:
            if picture and not picture.sound_tracks:
                return
            try:
                with self._opened(reading, picture, beat) as video:
                    row = self._read(reading, video)
                picture = video
            except (VideoError, NotVideo) as error:
                status: Status = "skipped" if isinstance(error, NotVideo) else "failed"
                row = self._fault(reading, status, one_line(error))
            yield reading.evidence, row

    def _opened(self, item: Reading, picture: Video | None, heartbeat: Heartbeat) -> Video:
        store = self.stores[item.evidence]
        probe = item.probe and Probe.from_bytes(store.read_probe(self.side, item.probe))
        if item.evidence == "sound" and not probe:
            known = picture.probe if picture else None
            probe = survey_sound(item.path, heartbeat, item.programme, known, item.size)
        video = Video(item.path, probe, heartbeat, programme=item.programme, size=item.size)
        if picture and not item.span:
            video.streams = picture.streams
        return video

    def _read(self, item: Reading, video: Video) -> BatchRow:
        store = self.stores[item.evidence]
        row, probe = Description(item.key, item.modified, self.run, self.decoder), None
        if item.part == HEADER:
            return BatchRow(self._with_header(store, row, item, video))
        if not item.span:
            row, probe = self._with_facts(store, row, video), video.probe.to_bytes()
            if row.cuts:  # its stretches are shared out in the next round
                return BatchRow(row, probe)
        start, end = item.span or (0.0, video.probe.seconds)
        if item.known:
            (fingerprint,) = store.read(self.side, [item.known])
        else:
            fingerprint = store.method.fingerprint(video, start, end, self.side)
        row = row._replace(
            status="ok",
            part=item.part or 0,
            damage=_edges(video.damage, start, end, is_last=end >= video.probe.seconds),
            unsearchable=self._unsearchable(store, fingerprint),
        )
        return BatchRow(row, probe, fingerprint)

    def _with_facts(self, store: FingerprintStore, row: Description, video: Video) -> Description:
        names = "seconds", "width", "height", "codec", "recorded_at"
        return row._replace(
            **{name: getattr(video.probe, name) for name in names},
            cuts=cuts(video.probe, store.settings.run.stretch_seconds, store.method.evidence),
            streams=video.streams.to_json(),
            timing=timing_of(video.probe),
        )

    def _with_header(
        self, store: FingerprintStore, row: Description, item: Reading, video: Video
    ) -> Description:
        why = None
        for place in item.stretches:
            if not (why := self._unsearchable(store, *store.read(self.side, [place]))):
                break
        row = row._replace(streams=video.streams.to_json(), timing=timing_of(video.probe))
        return row._replace(status="ok", part=HEADER, unsearchable=why)

    def _unsearchable(self, store: FingerprintStore, stretch: Fingerprint) -> str | None:
        return store.method.unsearchable([stretch]) if self.side == "query" else None

    def _fault(self, item: Reading, status: Status, why: str) -> BatchRow:
        row = Description(item.key, item.modified, self.run, self.decoder, status, why, item.part)
        if item.part is None:
            return BatchRow(row._replace(key=f"{item.key}.{item.extension}"))
        return BatchRow(row._replace(damage=list(item.span or ())))


def _edges(damage: list[Span], start: float, end: float, is_last: bool) -> list[float]:
    """The stretch's share of the damage. What a cut-off file lacks counts to its last stretch."""
    own = (
        (max(first, start), max(start, last if is_last else min(last, end)))
        for first, last in damage
        if (last > start or first >= start or start == 0) and (first < end or is_last)
    )
    return [edge for span in united(own) for edge in span]
