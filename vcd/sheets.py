"""CSV and xlsx files as people type them and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from zipfile import BadZipFile

lazy from openpyxl import load_workbook

from vcd.errors import UsageError

_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)(?: ?([ap])m)?")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL_MARK = re.compile(r"[\d.,:]*\d([.,])\d+")


@dataclass(frozen=True)
class Row:
    where: str
    cells: dict[str, str]
    decimal_marks: set[str]  # those that the file as a whole is seen to use

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, complaint: str) -> UsageError:
        return UsageError(f"{self.where}: {complaint}")

    def span(self, side: str) -> tuple[float, float]:
        start, end = self._seconds(f"{side}_start"), self._seconds(f"{side}_end")
        if end <= start:
            raise self.error(f"{side}_end is not after {side}_start")
        return start, end

    def _seconds(self, column: str) -> float:
        text = re.sub(r" ?(s|secs?|seconds?)$", "", " ".join(self[column].lower().split()))
        if clock := _CLOCK.fullmatch(text):
            hours, minutes, seconds, half = clock.groups()
            if not half or hours:
                hour = int(hours or 0) if not half else int(hours) % 12 + 12 * (half == "p")
                return 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", "."))
        if re.fullmatch(r"\d([.,]\d+)?e[-+]?\d\d?", text):
            return float(text.replace(",", "."))
        if (unclear := _EITHER_WAY.fullmatch(text)) and len(self.decimal_marks) != 1:
            raise self.error(
                f"{column} {text} may be a fraction or thousands; "
                f"write {text}0 or {text.replace(unclear[1], '')}"
            )
        for mark in self.decimal_marks if unclear else ".,":
            separator = f"[{',' if mark == '.' else '.'} '\u2019]"
            if re.fullmatch(
                rf"(\d+|[1-9]\d?\d?({separator}\d{{3}})+)([{mark}]\d+)?|[{mark}]\d+", text
            ):
                return float(re.sub(separator, "", text).replace(",", "."))
        raise self.error(f"{column} should be seconds or h:mm:ss, not {self[column]!r}")


def read_sheet(path: str | PathLike[str], columns: Sequence[str]) -> list[Row]:
    """The rows below the header, which is the first line that names all of `columns`."""
    try:
        if Path(path).suffix.lower() == ".xlsx":
            readings = {",": _first_sheet(path)}
        else:
            text = Path(path).read_text(encoding="utf-8-sig")
            readings = {delimiter: _records(text, delimiter) for delimiter in ",;\t|"}
    except BadZipFile, KeyError, SyntaxError:
        raise UsageError(f"{path} is damaged, locked or no xlsx workbook") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError, csv.Error:
        raise UsageError(f'{path} is not CSV in UTF-8; save it as "CSV UTF-8"') from None
    fewest_missing = list(columns)
    for delimiter, records in readings.items():
        for position, (line, cells) in enumerate(records):
            header = _as_header(cells)
            missing = [column for column in columns if column not in header]
            if not missing:
                if twice := [name for name, n in Counter(header).items() if name and n > 1]:
                    raise UsageError(f"{path}, line {line}: two columns are named {twice[0]}")
                return _rows(path, header, records[position + 1 :], delimiter)
            fewest_missing = min(fewest_missing, missing, key=len)
    raise UsageError(f"{path}: the header has no column named {', '.join(fewest_missing)}")


def _records(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]


def _first_sheet(path: str | PathLike[str]) -> list[tuple[int, list[str]]]:
    with closing(load_workbook(path, read_only=True, data_only=True)) as book:
        rows = enumerate(book.worksheets[0].iter_rows(values_only=True), 1)
        return [(n, ["" if cell is None else str(cell).strip() for cell in row]) for n, row in rows]


def _as_header(cells: list[str]) -> list[str]:
    return ["_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells]


def _rows(
    path: str | PathLike[str],
    header: list[str],
    records: list[tuple[int, list[str]]],
    delimiter: str,
) -> list[Row]:
    rows: list[Row] = []
    marks: set[str] = set()
    for line, cells in records:
        if not any(cells) or _as_header(cells) == header:
            continue
        row = Row(f"{path}, line {line}", dict(zip(header, cells, strict=False)), marks)
        if any(cells[len(header) :]):
            raise row.error(f"more cells than the header; quote any that holds {delimiter!r}")
        rows.append(row)
    times = [row[name] for row in rows for name in header if name.endswith(("_start", "_end"))]
    numbers = (_DECIMAL_MARK.fullmatch(time) for time in times if not _EITHER_WAY.fullmatch(time))
    marks.update(number[1] for number in numbers if number)
    # Where commas part the cells, a point is decimal, unless a quoted comma puts that in doubt.
    if not marks and delimiter == "," and not any("," in cell for cell in times):
        marks.add(".")
    return rows
