"""Giving files their content ids."""

from dataclasses import dataclass
from typing import NamedTuple

from vcd.errors import ItemError, one_line
from vcd.media.errors import NotVideo
from vcd.media.identity import full_ids
from vcd.pipeline.mappers.opening import Postponed, watching_for_outage
from vcd.pipeline.sources import Purpose
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.store import KnownPath
from vcd.storage.table import Table


class FileToHash(NamedTuple):
    path: str
    size: int
    modified: float
    last: KnownPath | None
    cost: float


@dataclass
class Hashing(Mapper[FileToHash, KnownPath]):
    item_type = FileToHash

    known: Table
    postponed: Table
    run: str
    locations: dict[Purpose, str]

    def map(self, item: FileToHash, heartbeat: Heartbeat) -> KnownPath | ItemError:
        last = item.last if item.last and 0 < item.last.size <= item.size else None
        try:
            with watching_for_outage(self.locations):
                sizes = [last.size if last else 0, item.size]
                beginning, whole = full_ids(item.path, sizes, heartbeat)
        except NotVideo as error:  # it has been replaced since it was listed
            return ItemError("storage", one_line(error))
        grown_from = None
        if last and beginning == last.content_id:
            grown_from = [*(last.grown_from or ()), *{beginning} - {whole}] or None
        return KnownPath(item.path, item.size, item.modified, whole, self.run, grown_from)

    def commit(self, done: list[tuple[FileToHash, KnownPath | ItemError]]) -> None:
        self.known.append_rows([known for _, known in done if isinstance(known, KnownPath)])
        self.postponed.append_rows(
            [Postponed(item.path, error) for item, error in done if isinstance(error, ItemError)]
        )
