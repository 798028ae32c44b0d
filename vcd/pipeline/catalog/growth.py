"""A recording that has grown keeps the fingerprints of what it held before."""

from collections.abc import Iterable, Iterator

from vcd.pipeline.catalog.rows import Copies, Reading
from vcd.storage.batches import StoredRow
from vcd.storage.readings import LatestReading

_COPYING = 0.02  # rough seconds on one core


def with_known_stretches(
    readings: Iterable[Reading], copies: Copies, rows: dict[str, list[StoredRow]]
) -> Iterator[Reading]:
    """What was the last stretch has another end now, and so is read again."""
    known = None
    for reading in readings:
        if known is None and copies.grown_from:
            before = rows.get(reading.key.replace(copies.content_id, copies.grown_from[-1]))
            stretches = LatestReading(before).stretches if before else []
            known = {(d.start, d.end): place for d, _, place in stretches if not d.damage}
        place = known.get(reading.span) if known and reading.span else None
        yield reading._replace(known=place, cost=_COPYING) if place else reading
