"""Searching a tile: a shard of the archive for a block of queries."""

import io
import pickle
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vcd.errors import ItemError
from vcd.methods.protocol import Fingerprint, Role
from vcd.pipeline.matching import QueryIndex
from vcd.spark.mapper import Heartbeat, Mapper
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Place, Table

_NUMPY_NAMES = {"_frombuffer", "_reconstruct", "dtype", "ndarray", "scalar"}


class PlacedStretch(NamedTuple):
    key: str
    start: float
    place: Place


class Tile(NamedTuple):
    blocks: list[str]  # several, if they are small
    shard: str
    queries: list[PlacedStretch]
    videos: list[PlacedStretch]
    pairs: int
    cost: float


class CandidateRow(NamedTuple):
    """Without a pair, it says that the tile is done. It shares a file with its candidates."""

    block: str | None = None
    shard: str | None = None
    query_key: str | None = None
    video_key: str | None = None
    query_start: float | None = None
    video_start: float | None = None
    seconds: float | None = None
    evidence: bytes | None = None  # pickled, as only the method need read it


@dataclass
class Searching(Mapper[Tile, list[CandidateRow]]):
    item_type = Tile
    reads_videos = False

    store: FingerprintStore
    candidates: Table
    _indexed: dict[tuple[str, ...], QueryIndex[str]] = field(default_factory=dict)

    def map(self, item: Tile, heartbeat: Heartbeat) -> list[CandidateRow]:
        if (blocks := tuple(item.blocks)) not in self._indexed:
            self._indexed.clear()
            self._indexed[blocks] = QueryIndex(self.store.method, self._read("query", item.queries))
        found = self._indexed[blocks].search(self._read("archive", item.videos))
        return [
            *(CandidateRow(block, item.shard) for block in blocks),
            *(
                CandidateRow(None, None, *c[:4], c.seconds, pickle.dumps(c.evidence, 5))
                for c in found
            ),
        ]

    def commit(self, done: list[tuple[Tile, list[CandidateRow] | ItemError]]) -> None:
        self.candidates.append_rows(
            [row for _, own in done if isinstance(own, list) for row in own]
        )

    def _read(self, side: Role, stretches: list[PlacedStretch]) -> list[tuple[str, Fingerprint]]:
        keys, _, places = zip(*sorted({each[:2]: each for each in stretches}.values()), strict=True)
        return list(zip(keys, self.store.read(side, places), strict=True))


class _EvidenceUnpickler(pickle.Unpickler):
    """Builds only data, so that whoever can write to an output cannot run code through it."""

    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if (package == "numpy" and name in _NUMPY_NAMES) or (module, name) == (
            "vcd.match",
            "Match",
        ):
            return super().find_class(module, name)
        if package == "vcd" and not module.endswith("__main__"):
            found = super().find_class(module, name)
            if isinstance(found, type) and issubclass(found, tuple):
                return found
        raise pickle.UnpicklingError(f"evidence may not hold {module}.{name}")


def load_evidence(data: bytes) -> Any:
    return _EvidenceUnpickler(io.BytesIO(data)).load()
