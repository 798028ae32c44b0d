"""Which rows of a table are exported, and in what order."""

from collections.abc import Iterator
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from vcd.errors import UsageError
from vcd.exporting.names import channel_named, query_named
from vcd.storage.output import user_table
from vcd.storage.records import INSTANT
from vcd.storage.table import Table

#: A row's time is the first of these that it has.
_TIMES = ("aired_at", "booked_at", "first_seen", "recorded_at", "modified", "started")
#: The order of rows that have the same time, or none.
_TIES = ("group", "repeat", "channel", "path", "video", "video_start", "query")


class Selection:
    """All the rows of a table, until the `keep_` calls narrow them down."""

    def __init__(self, table: Table) -> None:
        self._table, self._files = table, user_table(table.folder, "files")
        self._columns = table.schema.names
        self._times = [name for name in _TIMES if name in self._columns]
        self._condition = pc.scalar(True)
        self._tested: set[str] = set()  # the columns that the condition reads

    def keep_queries(self, names: list[str]) -> None:
        if not names:
            return
        if "query" not in self._columns:
            raise self._cannot("query")
        # A query that was never found is no mistake, and neither is one that has been removed.
        known = _values(self._files, "path", "role", ["query"]) | _values(self._table, "query")
        self._keep(_is_in("query", [query_named(name, known) for name in names]), "query")

    def keep_channels(self, names: list[str]) -> None:
        if not names:
            return
        if not {"channel", "video"} & set(self._columns):
            raise self._cannot("channel")
        own = "channel" in self._columns
        known = _values(self._files, "channel")
        known |= _values(self._table, "channel") if own else set()
        channels = [channel_named(name, known) for name in names]
        if own:
            self._keep(_is_in("channel", channels), "channel")
        else:
            videos = _values(self._files, "path", "channel", channels)
            self._keep(_is_in("video", list(videos)), "video")

    def keep_days(self, since: date | str | None, until: date | str | None, zone: ZoneInfo) -> None:
        if since is None and until is None:
            return
        if not self._times:
            raise self._cannot("date")
        start = datetime.combine(_day(since, date.min), time.min, zone)
        # Where clocks go back at midnight, the day's last hour comes twice.
        end = datetime.combine(_day(until, date.max), time.max.replace(fold=1), zone)
        if start > end:
            raise UsageError(f"the first day, {since}, is after the last, {until}")
        when = pc.coalesce(*map(pc.field, self._times))
        within = (when >= pa.scalar(start, INSTANT)) & (when <= pa.scalar(end, INSTANT))
        self._keep(within, *self._times)

    def count(self) -> int:
        if not self._tested:
            return self._table.count()
        return sum(map(len, self._kept(self._table.select(*self._tested))))

    def read(self) -> tuple[pa.Table, pa.Array]:
        """The rows as they are stored, and their positions in time order."""
        rows = pa.concat_tables([self._table.schema.empty_table(), *self._kept(self._table)])
        keys = {"time": pc.coalesce(*rows.select(self._times).columns)} if self._times else {}
        keys |= {name: rows[name] for name in _TIES if name in self._columns}
        return rows, pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys])

    def _kept(self, table: Table) -> Iterator[pa.Table]:
        for rows in table.groups():
            yield rows.filter(self._condition) if self._tested else rows

    def _keep(self, condition: pc.Expression, *columns: str) -> None:
        self._condition &= condition
        self._tested.update(columns)

    def _cannot(self, what: str) -> UsageError:
        return UsageError(f"the {self._table.name} table has no {what} to filter by")


def _is_in(column: str, values: list[str]) -> pc.Expression:
    return pc.field(column).isin(pa.array(values, pa.string()))


def _values(table: Table, column: str, where: str = "", among: list[str] | None = None) -> set[str]:
    """Those of one column: in every row, or only where another column is `among` some values."""
    groups = table.select(*filter(None, (column, where))).groups()
    chosen = (rows.filter(_is_in(where, among)) if among else rows for rows in groups)
    return {value for rows in chosen for value in rows[column].drop_null().unique().to_pylist()}


def _day(given: date | str | None, default: date) -> date:
    try:
        return date.fromisoformat(given) if isinstance(given, str) else given or default
    except ValueError:
        raise UsageError(f"write a day as year-month-day, like 2026-07-01, not {given!r}") from None
