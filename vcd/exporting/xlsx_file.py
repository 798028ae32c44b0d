"""A workbook of one sheet, in which each cell has its type."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

MOST_ROWS = 2**20 - 1  # below the header
_TIME_FORMAT = "yyyy-mm-dd hh:mm:ss.000"
_WIDEST = 60  # characters
_ROWS_AT_ONCE = 2_000  # as Python objects


def write_xlsx(path: Path, batches: Iterable[pa.Table]) -> None:
    """The sheet is named after the file. Working files go beside it."""
    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = book.add_worksheet(path.stem)
    first = next(batches := iter(batches))
    _write_header(book, sheet, first)
    writers = [_writer(sheet, kind) for kind in first.schema.types]
    line = 0
    for rows in chain([first], batches):
        for part in rows.to_batches(_ROWS_AT_ONCE):
            for row in zip(*(values.to_pylist() for values in part.columns), strict=True):
                line += 1
                for column, value in enumerate(row):
                    if value is not None:
                        writers[column](line, column, value)
    sheet.autofilter(0, 0, line, len(writers) - 1)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps


def _write_header(book: Workbook, sheet: Worksheet, sample: pa.Table) -> None:
    time_format = book.add_format({"num_format": _TIME_FORMAT})
    for column, (name, values) in enumerate(zip(sample.column_names, sample.columns, strict=True)):
        # A time that does not fit its column is shown as ###.
        longest = pc.max(pc.utf8_length(values.cast(pa.string()))).as_py() or 0
        width = min(max(longest, len(name)) + 3, _WIDEST)
        is_time = pa.types.is_timestamp(values.type)
        sheet.set_column(column, column, width, time_format if is_time else None)
    sheet.write_row(0, 0, sample.column_names, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)


def _writer(sheet: Worksheet, kind: pa.DataType) -> Callable[..., int]:
    """Not `write`, which would turn text into formulas and links."""
    if pa.types.is_string(kind):
        return sheet.write_string
    if pa.types.is_timestamp(kind):
        return sheet.write_datetime
    return sheet.write_boolean if pa.types.is_boolean(kind) else sheet.write_number
