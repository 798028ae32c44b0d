"""Decoding stretches of files, and committing their fingerprints to the store."""

from dataclasses import dataclass

from vcd.errors import ItemError, one_line
from vcd.media.errors import NotVideo, VideoError
from vcd.media.probe import Probe
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint, Role
from vcd.methods.stretches import cuts
from vcd.pipeline.catalog.rows import Reading
from vcd.pipeline.mappers.opening import Postponed, check_unchanged, watching_for_outage
from vcd.pipeline.sources import Purpose
from vcd.spans import Span, united
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.batches import HEADER, BatchRow, Description, Status
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Table


@dataclass
class Fingerprinting(Mapper[Reading, BatchRow]):
    item_type = Reading

    store: FingerprintStore
    side: Role
    postponed: Table
    run: str
    decoder: str
    locations: dict[Purpose, str]

    def map(self, item: Reading, heartbeat: Heartbeat) -> BatchRow:
        with watching_for_outage(self.locations):
            try:
                row = self._read(item, heartbeat)
            except (VideoError, NotVideo) as error:
                status: Status = "skipped" if isinstance(error, NotVideo) else "failed"
                row = self._fault(item, status, one_line(error))
            check_unchanged(item.path, item.content_id)
        return row

    def commit(self, done: list[tuple[Reading, BatchRow | ItemError]]) -> None:
        rows, postponed = [], []
        for item, result in done:
            if not isinstance(result, ItemError):
                rows.append(result)
            elif result.kind == "crash":
                rows.append(self._fault(item, "crashed", result.reason))
            else:
                postponed.append(Postponed(item.path, result))
        if rows:
            self.store.write(self.side, rows)
        self.postponed.append_rows(postponed)

    def _read(self, item: Reading, heartbeat: Heartbeat) -> BatchRow:
        known = item.probe and Probe.from_bytes(self.store.read_probe(self.side, item.probe))
        row, probe = Description(item.key, item.modified, self.run, self.decoder), None
        with Video(item.path, known, heartbeat, programme=item.programme) as video:
            if item.part == HEADER:
                return BatchRow(self._with_header(row, item, video))
            if not item.span:
                row, probe = self._with_facts(row, video), video.probe.to_bytes()
                if row.cuts:  # its stretches are shared out in the next round
                    return BatchRow(row, probe)
            start, end = item.span or (0.0, video.probe.seconds)
            fingerprint = self.store.method.fingerprint(video, start, end, self.side)
            row = row._replace(
                status="ok",
                part=item.part or 0,
                damage=_edges(video.damage, start, end, is_last=end >= video.probe.seconds),
                unsearchable=self._unsearchable(fingerprint),
            )
            return BatchRow(row, probe, fingerprint)

    def _with_facts(self, row: Description, video: Video) -> Description:
        names = "seconds", "width", "height", "codec", "recorded_at"
        return row._replace(
            **{name: getattr(video.probe, name) for name in names},
            cuts=cuts(video.probe, self.store.settings.run.stretch_seconds),
            streams=video.streams.to_json(),
        )

    def _with_header(self, row: Description, item: Reading, video: Video) -> Description:
        why = None
        for place in item.stretches:
            if not (why := self._unsearchable(*self.store.read(self.side, [place]))):
                break
        return row._replace(
            status="ok", part=HEADER, streams=video.streams.to_json(), unsearchable=why
        )

    def _unsearchable(self, stretch: Fingerprint) -> str | None:
        return self.store.method.unsearchable([stretch]) if self.side == "query" else None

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
