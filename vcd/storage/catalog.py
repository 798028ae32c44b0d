"""What the store knows of each file, without any of the fingerprints."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from vcd.media.streams import Streams
from vcd.storage.batches import Place, describe_batch
from vcd.storage.folder import Folder
from vcd.storage.schemas import Row

#: A crash or a hang may be the machine's fault, so this many runs try before it is final.
ATTEMPTS = 3
#: The part under which reading the streams alone is recorded.
HEADER = -1

_streams = lru_cache(4096)(Streams.from_json)  # most files are described alike


class Facts(NamedTuple):
    seconds: float
    width: int
    height: int
    codec: str
    recorded_at: datetime | None
    cuts: tuple[float, ...]  # between its stretches
    probe: Place
    streams: Streams | None = None  # None if they could not be read


class Outcome(NamedTuple):
    """How reading a stretch, or opening the file, ended."""

    status: str  # ok, failed, skipped or crashed
    reason: str | None
    attempt: int
    damage: list[float] | None  # starts and ends by turns
    size: int
    place: Place

    @property
    def is_final(self) -> bool:
        return self.status != "crashed" or self.attempt >= ATTEMPTS


@dataclass(slots=True)
class Entry:
    """One reading of one programme. Files that read badly are read again when they are touched."""

    modified: float
    part_count: int = 0
    facts: Facts | None = None
    streams: Streams | None = None
    outcomes: dict[int | None, Outcome] = field(default_factory=dict)  # by part; None is opening

    def outstanding(self) -> list[int | None]:
        parts: list[int | None] = list(range(self.part_count)) or [None]
        parts += [HEADER] if self.facts and not self.streams else []
        return [n for n in parts if n not in self.outcomes or not self.outcomes[n].is_final]

    def read(self) -> list[Outcome]:
        """The stretches that have fingerprints, in time order."""
        outcomes = (self.outcomes.get(part) for part in range(self.part_count))
        return [outcome for outcome in outcomes if outcome and outcome.status == "ok"]

    @property
    def is_complete(self) -> bool:
        return all(part in self.outcomes for part in range(self.part_count))

    @property
    def is_flawless(self) -> bool:
        return 0 < self.part_count == sum(not outcome.damage for outcome in self.read())

    def verdict(self) -> tuple[str, str | None]:
        """The status and reason that `files` shows."""
        if self.is_flawless:
            return "ok", None
        parts = range(self.part_count) or [None]
        faults = [o for part in parts if (o := self.outcomes.get(part)) and o.status != "ok"]
        if not self.read():
            return "skipped" if faults[0].status == "skipped" else "failed", faults[0].reason
        edges = [edge for n in parts for edge in self.outcomes[n].damage or []]
        lost = f"{sum(edges[1::2]) - sum(edges[::2]):.1f} s could not be read"
        reason = f"{lost}, the first at {min(edges):.1f} s"
        return "partial", f"{reason}: {faults[0].reason}" if faults else reason


def programme_key(key: str, programme: int | None) -> str:
    """The largest programme, or the only one, goes by the key of the file."""
    return key if programme is None else f"{key}#{programme}"


def unopened_key(content_id: str, path: str) -> str:
    """Whether a file that does not open is a failure or no video depends on its name too."""
    return f"{content_id}.{PurePosixPath(path).suffix[1:].lower()}"


class Catalog:
    def __init__(self, folder: Folder, within: str) -> None:
        self._folder, self.within = folder, within
        self._entries: dict[str, Entry] = {}
        self.batches: dict[str, int] = {}  # their sizes in bytes
        self.refresh()

    def find(self, content_id: str, path: str) -> Entry | None:
        opened = self._entries.get(content_id)
        if opened and opened.is_flawless:
            return opened
        entries = filter(None, [opened, self._entries.get(unopened_key(content_id, path))])
        return max(entries, key=lambda entry: entry.modified, default=None)

    def times(self) -> dict[str, float]:
        """By key, when the file that was read had been modified."""
        return {key: entry.modified for key, entry in self._entries.items()}

    def refresh(self) -> None:
        """Take in the batches that have been written since."""
        sizes = {
            f"{self.within}/{info.base_name}": info.size
            for info in self._folder.children(self.within)
            if info.extension == "parquet" and not info.base_name.startswith(".")
        }
        new = [batch for batch in sizes if batch not in self.batches]
        self.batches = sizes
        for rows in self._described(new):
            for place, row in rows:
                self._add(place, row)

    def _described(self, batches: list[str]) -> Iterator[list[tuple[Place, Row]]]:
        with ThreadPoolExecutor(1 if self._folder.is_local else 16) as pool:
            for first in range(0, len(batches), 16):
                yield from pool.map(self._describe, batches[first : first + 16])

    def _describe(self, batch: str) -> list[tuple[Place, Row]]:
        with self._folder.parsing(batch):
            return list(describe_batch(self._folder, batch))

    def _add(self, place: Place, row: Row) -> None:
        entry = self._entries.get(row["key"])
        if entry is None or entry.modified < row["modified"]:
            entry = self._entries[row["key"]] = Entry(row["modified"])
        elif entry.modified > row["modified"]:
            return
        if row["seconds"] is not None:
            shape = row["width"], row["height"], sys.intern(row["codec"])
            entry.facts = Facts(
                row["seconds"], *shape, row["recorded_at"], tuple(row["cuts"]), place
            )
            entry.part_count = len(row["cuts"]) + 1
        if streams := row.get("streams"):
            entry.streams = _streams(streams)
        if entry.facts and entry.facts.streams is not entry.streams:
            entry.facts = entry.facts._replace(streams=entry.streams)
        if row["status"] is not None:
            status, damage, size = sys.intern(row["status"]), row["damage"], row["bytes"] or 0
            new = Outcome(status, row["reason"], row["attempt"], damage or None, size, place)
            old = entry.outcomes.get(row["part"])
            if old is None or _precedence(old) < _precedence(new):
                entry.outcomes[row["part"]] = new


def _precedence(outcome: Outcome) -> tuple[bool, int]:
    return outcome.status != "crashed", outcome.attempt
