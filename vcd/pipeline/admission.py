"""Entering new queries in the ledger, with few of their fingerprints in memory at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from vcd.chunks import chunked
from vcd.methods.protocol import Fingerprint
from vcd.pipeline.fingerprinting import Content
from vcd.storage.batches import Place
from vcd.storage.ledger import Ledger
from vcd.storage.shelf import Shelf

_CHUNK_BYTES = 32e6


@dataclass
class _ReadOnDemand(Sequence[Fingerprint]):
    places: list[Place]
    read: Callable[[Place], Fingerprint]

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, at: Any) -> Any:
        chosen = self.places[at]
        return _ReadOnDemand(chosen, self.read) if isinstance(at, slice) else self.read(chosen)


def admit(queries: dict[str, Content], ledger: Ledger, shelf: Shelf) -> None:
    """Number each new query, or note why it cannot be searched for."""
    new = queries.keys() - ledger.queries.keys() - ledger.unsearchable.keys()
    as_stored = sorted(new, key=lambda key: queries[key].stretches[0].place)
    stretches = (stretch for key in as_stored for stretch in queries[key].stretches)
    together = chunked(stretches, lambda stretch: stretch.size, _CHUNK_BYTES)
    chunks = [[stretch.place for stretch in chunk] for chunk in together]
    chunk_of = {place: number for number, chunk in enumerate(chunks) for place in chunk}

    @lru_cache(1)
    def loaded(number: int) -> dict[Place, Fingerprint]:
        return dict(zip(chunks[number], shelf.read("query", chunks[number]), strict=True))

    for key in as_stored:
        places = [stretch.place for stretch in queries[key].stretches]
        query = _ReadOnDemand(places, lambda place: loaded(chunk_of[place])[place])
        if why := shelf.method.unsearchable(query):
            ledger.unsearchable[key] = why
        else:
            ledger.add_query(key)
