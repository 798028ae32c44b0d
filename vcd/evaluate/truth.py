"""The CSV of known copies, with its names resolved to the files that were scanned."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from vcd.errors import UsageError
from vcd.evaluate.metrics import Copy
from vcd.match import TIMES
from vcd.sheets import Row, read_sheet
from vcd.wording import clock

COLUMNS = ("query", "query_start", "query_end", "video", "video_start", "video_end")
_ROUNDING = 2.0  # seconds by which a typed time may pass the end of its file

File = Mapping[str, Any]  # a row of `files`


@dataclass(frozen=True)
class Truth:
    copies: list[Copy]
    labels: dict[tuple[str, str], set[str]]  # by ("query" or "video", path)


def read_truth(path: Path, files: Iterable[File]) -> Truth:
    files = list(files)
    queries = _Side("query", [file for file in files if file["role"] == "query"])
    videos = _Side("video", [file for file in files if file["role"] != "query"])
    copies: dict[tuple, Copy] = {}  # a row that is given twice counts once
    labels = defaultdict(set)
    for row in read_sheet(path, COLUMNS):
        named = {side: side.find(row) for side in (queries, videos) if row[side.name]}
        for side, file in named.items():
            labels[side.name, file["path"]].add(row["label"])
        if len(named) == 2:
            query, video = named.values()
            key = (
                query["path"],
                video["path"],
                *queries.span(row, query),
                *videos.span(row, video),
            )
            copies.setdefault(key, Copy(*key, label=row["label"]))  # type: ignore[misc]
        elif not named or any(row[name] for name in TIMES):
            raise row.error("a copy needs both a query and a video")
    if not copies:
        raise UsageError(f"{path} lists no copies")
    return Truth(list(copies.values()), dict(labels))


class _Side:
    def __init__(self, name: str, files: list[File]) -> None:
        self.name = name
        self._by_name: dict[str, list[File]] = defaultdict(list)
        for file in files:
            self._by_name[_parts(file["path"])[-1].casefold()].append(file)

    def find(self, row: Row) -> File:
        """The file whose path ends most like the written one, which may be another machine's."""
        written = _parts(row[self.name])
        namesakes = self._by_name.get(written[-1].casefold())
        if not namesakes:
            near = get_close_matches(written[-1].casefold(), self._by_name, 1)
            hint = (
                f"; did you mean {_parts(self._by_name[near[0]][0]['path'])[-1]}?" if near else ""
            )
            raise row.error(f"the scan had no {self.name} named {row[self.name]}{hint}")
        agreement = [_shared_ending(written, _parts(file["path"])) for file in namesakes]
        most = max(agreement)
        best = [file for file, n in zip(namesakes, agreement, strict=True) if n == most]
        if len(best) > 1:
            either = " or ".join(file["path"] for file in best[:2])
            raise row.error(f"{row[self.name]} may be {either}; add its folder")
        return best[0]

    def span(self, row: Row, file: File) -> tuple[float, float]:
        length = file["seconds"]
        if not row[f"{self.name}_start"] and not row[f"{self.name}_end"] and length:
            return 0.0, length
        start, end = row.span(self.name)
        if file["status"] == "ok" and end > length + _ROUNDING:
            # A spreadsheet turns 1:30 into an hour and a half.
            written = f"{self.name}_end reads as {clock(end)}"
            raise row.error(f"{written}, but {row[self.name]} ends at {clock(length)}")
        return start, end


def _parts(path: str) -> list[str]:
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/")).split("/")


def _shared_ending(a: list[str], b: list[str]) -> int:
    return sum(takewhile(bool, map(eq, a[::-1], b[::-1], strict=False)))
