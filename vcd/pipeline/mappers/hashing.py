"""Giving files their content ids."""

from dataclasses import dataclass
from typing import NamedTuple

from vcd.errors import ItemError, one_line
from vcd.media.errors import NotVideo
from vcd.media.identity import full_id
from vcd.pipeline.mappers.opening import Postponed, watching_for_outage
from vcd.pipeline.sources import Purpose
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.store import KnownPath
from vcd.storage.table import Table


class FileToHash(NamedTuple):
    path: str
    size: int
    modified: float
    cost: float


@dataclass
class Hashing(Mapper[FileToHash, str]):
    item_type = FileToHash

    known: Table
    postponed: Table
    run: str
    locations: dict[Purpose, str]

    def map(self, item: FileToHash, heartbeat: Heartbeat) -> str | ItemError:
        try:
            with watching_for_outage(self.locations):
                return full_id(item.path, heartbeat)
        except NotVideo as error:  # it has been replaced since it was listed
            return ItemError("storage", one_line(error))

    def commit(self, done: list[tuple[FileToHash, str | ItemError]]) -> None:
        self.known.append_rows(
            [KnownPath(*item[:3], id_, self.run) for item, id_ in done if isinstance(id_, str)]
        )
        self.postponed.append_rows(
            [Postponed(item.path, error) for item, error in done if isinstance(error, ItemError)]
        )
