"""The map step that decodes stretches of files and commits their fingerprints to the store."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from vcd.errors import one_line
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video
from vcd.methods.protocol import Role
from vcd.methods.stretches import cuts
from vcd.pipeline.opening import Target, check_unchanged, open_target
from vcd.pipeline.sources import check_exists
from vcd.spans import Span, united
from vcd.spark.step import Step, Trouble
from vcd.storage.batches import fingerprint_columns, write_batch
from vcd.storage.catalog import HEADER, unopened_key
from vcd.storage.schemas import Row
from vcd.storage.shelf import Shelf


class Reading(NamedTuple):
    """A stretch to fingerprint; or, with no `part`, a file to probe and fingerprint if short.

    The part `HEADER` stands for the streams alone.
    """

    target: Target
    key: str  # in the store
    modified: float
    attempt: int = 1
    part: int | None = None
    span: Span | None = None


@dataclass
class Fingerprinting(Step):
    shelf: Shelf
    role: Role
    location: str

    def work(self, item: Reading, heartbeat: Callable[[], None]) -> Row:
        try:
            try:
                row = self._read(item, heartbeat)
            except (VideoError, NotVideo) as error:
                row = _fault(item, "skipped" if isinstance(error, NotVideo) else "failed", error)
            check_unchanged(item.target)
        except OSError:
            check_exists(self.role, self.location)
            raise
        return row

    def finish(self, done: list[tuple[Reading, Row | Trouble]]) -> list[tuple[str, str]]:
        """Commit, and hand on the path and reason of each file that has to wait."""
        rows, postponed = [], []
        for item, result in done:
            if isinstance(result, Trouble) and result.kind == "storage":
                postponed.append((item.target.path, result.reason))
                continue
            row = _fault(item, "crashed", result.reason) if isinstance(result, Trouble) else result
            own = {"key": item.key, "modified": item.modified}
            rows.append(own | {"attempt": item.attempt} | row)
        if rows:
            try:
                write_batch(self.shelf.folder, self.shelf.batches_of(self.role), rows)
            except OSError as error:
                where = f"the store at {self.shelf.folder.location}"
                raise OSError(f"cannot write to {where}: {one_line(error)}") from None
        return postponed

    def _read(self, item: Reading, heartbeat: Callable[[], None]) -> Row:
        method = self.shelf.method
        with open_target(self.shelf.folder, item.target, heartbeat) as video:
            if item.part == HEADER:
                return {"status": "ok", "part": HEADER, "streams": video.streams.to_json()}
            length = self.shelf.settings.run.stretch_seconds
            facts = {} if item.span else _facts(video, length)
            if facts.get("cuts"):
                return facts
            start, end = item.span or (0.0, video.probe.seconds)
            fingerprint = method.fingerprint(video, start, end, self.role)
            return {
                **facts,
                **fingerprint_columns(fingerprint, method.layout(self.role)),
                "status": "ok",
                "part": item.part or 0,
                "damage": _edges(video.damage, start, end, is_last=end >= video.probe.seconds),
            }


def _facts(video: Video, stretch_seconds: float) -> Row:
    probe = video.probe
    names = "seconds", "width", "height", "codec", "recorded_at"
    derived = {"cuts": cuts(probe, stretch_seconds), "probe": probe.to_bytes()}
    return (
        {name: getattr(probe, name) for name in names}
        | derived
        | {"streams": video.streams.to_json()}
    )


def _fault(item: Reading, status: str, why: object) -> Row:
    row: Row = {"status": status, "reason": one_line(why)}
    if item.part is not None:
        return row | {"part": item.part, "damage": list(item.span or ())}
    return row | {"key": unopened_key(item.key, item.target.path)}


def _edges(damage: list[Span], start: float, end: float, is_last: bool) -> list[float]:
    """The stretch's share of the damage. What a cut-off file lacks counts to its last stretch."""
    own = (
        (max(first, start), max(start, last if is_last else min(last, end)))
        for first, last in damage
        if (last > start or first >= start or start == 0) and (first < end or is_last)
    )
    return [edge for span in united(own) for edge in span]
