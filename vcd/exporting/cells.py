"""A table's values as a spreadsheet can hold them: no lists, and no zones within times."""

from collections.abc import Callable, Iterator
from datetime import timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from vcd.wording import clock

DECIMALS = 6
_BATCH_ROWS = 50_000


def sheet_rows(rows: pa.Table, order: pa.Array, zone: ZoneInfo) -> Iterator[pa.Table]:
    """In batches, of which there is at least one, so that an empty table still has its header."""
    for start in range(0, len(rows) or 1, _BATCH_ROWS):
        batch = rows.take(order[start : start + _BATCH_ROWS])
        columns = {}
        for name, values in zip(batch.column_names, batch.columns, strict=True):
            if pa.types.is_timestamp(values.type):
                columns[name], columns[f"{name}_zone"] = _local(values, zone)
            elif pa.types.is_list(values.type):
                columns[name] = pa.array(map(_listed, values.to_pylist()), pa.string())
            elif pa.types.is_floating(values.type):
                columns[name] = pc.round(pc.if_else(pc.is_finite(values), values, None), DECIMALS)
            else:
                columns[name] = values
        yield pa.table(columns)


def as_text(values: pa.ChunkedArray, spell: Callable[[Any], str]) -> pa.ChunkedArray:
    """Calls `spell` once for each distinct value. Nulls stay null."""
    distinct = values.drop_null().unique()
    spelled = pa.array(map(spell, distinct.to_pylist()), pa.string())
    return pc.take(spelled, pc.index_in(values, distinct))


def _local(instants: pa.ChunkedArray, zone: ZoneInfo) -> tuple[pa.Array, pa.ChunkedArray]:
    """What the clock showed, and the zone with its offset, which tells a repeated hour apart."""

    def named(offset: timedelta) -> str:
        return "UTC" if zone.key == "UTC" else f"{zone.key} ({timezone(offset)})"

    # Spreadsheets show no less than a millisecond.
    utc = instants.cast(pa.timestamp("ms"), safe=False)
    # Unlike Arrow, pandas takes its rules from the tzdata package where the system has none.
    zoned = utc.to_pandas().dt.tz_localize("UTC").dt.tz_convert(zone)
    local = pa.array(zoned.dt.tz_localize(None), utc.type)
    return local, as_text(pc.subtract(local, utc), named)


def _listed(items: list[Any] | None) -> str | None:
    """Tracks, which are text already, or dropouts."""
    words = (
        item if isinstance(item, str) else f"{item['seconds']:g} s at {clock(item['at'])}"
        for item in items or ()
    )
    return " | ".join(words) or None
