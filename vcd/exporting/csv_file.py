"""CSV that spreadsheets read alike in every language, though it cannot state a cell's type."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from babel.dates import get_month_names

from vcd.exporting.cells import DECIMALS, as_text

# A spreadsheet that splits lines at semicolons or tabs starts a cell there, whatever the quotes.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@])""")
_MONTHS = "|".join(
    spelling
    for language in ("en", "de")
    for name in get_month_names(locale=language).values()
    for spelling in (name, name[:4], name[:3])
)
#: What would be read as a number, date, time or truth value.
_VALUE = re.compile(
    rf"\s*(true|false|wahr|falsch)\s*|(?=.*\d)([\W\d]|{_MONTHS}|mrz|[ap]m|[et])++", re.IGNORECASE
)


def write_csv(path: Path, batches: Iterable[pa.Table]) -> None:
    # Without the byte order mark, Excel does not take the file for UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for number, rows in enumerate(batches):
            if number == 0:
                file.write(",".join(rows.column_names) + "\r\n")
            cells = map(_cells, rows.columns)
            lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
            file.writelines(f"{line}\r\n" for line in lines.to_pylist())


def _cells(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_string(values.type):
        return as_text(values, _quoted)
    if pa.types.is_floating(values.type):
        return _without_decimal_mark(values)
    if pa.types.is_timestamp(values.type):
        # Only with ISO's T does LibreOffice read a time in any language.
        return pc.replace_substring(values.cast(pa.string()), " ", "T")
    return values.cast(pa.string())


def _quoted(text: str) -> str:
    """Quotes alone do not keep it text; an apostrophe does."""
    inert = _FORMULA.sub(r"\1'", text)
    if _VALUE.fullmatch(text) and not inert.startswith("'"):
        inert = f"'{inert}"
    return '"' + inert.replace('"', '""') + '"'


def _without_decimal_mark(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """1.234 as 1234E-3. In German, 1.234 would be over a thousand, and 1.23 would be text."""
    scaled = np.rint(numbers.fill_null(0).to_numpy() * 10**DECIMALS).astype(np.int64)
    places = np.sum([scaled % 10 ** (place + 1) != 0 for place in range(DECIMALS)], axis=0)
    digits = pa.array(scaled // 10 ** (DECIMALS - places), mask=numbers.is_null().to_numpy())
    exponents = pa.array(["", *(f"E-{place + 1}" for place in range(DECIMALS))])
    return pc.binary_join_element_wise(digits.cast(pa.string()), exponents.take(places), "")
