"""Leading FFmpeg across damage where it would take that for the end of the file."""

import re
from collections.abc import Iterable, Iterator

from vcd.media.source import ByteSource

_FRAGMENT = re.compile(rb"....moof\0\0\0\x10mfhd", re.S)
_FLV_PICTURE = re.compile(rb"\x09(?=.{7}\0\0\0)", re.S)
TRANSPORT_CELLS = re.compile(rb"G(?:(?:.{187}G){4}|(?:.{191}G){4}|(?:.{203}G){4})", re.S)
_BOX_NAME = re.compile(rb"[a-z]{4}")
_BLOCK, _OVERLAP = 1 << 20, 1 << 10
_LONGEST_LOST_START = 1 << 25


def find_bridges(source: ByteSource) -> list[tuple[int, int]]:
    """In a fragmented MP4, the ranges from each broken box to the next whole fragment."""
    bridges, at = [], 0
    while at + 16 <= source.size:
        header = source.range(at, 16)
        size = int.from_bytes(header[:4])
        size = int.from_bytes(header[8:]) if size == 1 else size or source.size - at
        if size < 8 or not _BOX_NAME.fullmatch(header[4:8]):
            size = next(_search(source, _FRAGMENT, at + 16), source.size) - at
            bridges.append((at, at + size))
        at += size
    return bridges


def lay_bridges(source: ByteSource, bridges: Iterable[tuple[int, int]]) -> None:
    """Make each range look like a box of padding."""
    source.patches = {start: b"\0\0\0\1free" + (end - start).to_bytes(8) for start, end in bridges}


def next_flv_picture(source: ByteSource, start: int) -> int | None:
    """Where the next video tag begins that states the same length at both its ends."""
    for at in _search(source, _FLV_PICTURE, start):
        length = 11 + int.from_bytes(source.range(at + 1, 3))
        if int.from_bytes(source.range(at + length, 4)) == length:
            return at
    return None


def transport_stream_start(source: ByteSource) -> int | None:
    """Where the first whole cells of a transport stream are, if there are any near the start."""
    starts = _search(source, TRANSPORT_CELLS, 0, _LONGEST_LOST_START)
    return next(
        (at for at in starts if TRANSPORT_CELLS.search(source.range(at + 4096, 2048))), None
    )


def _search(
    source: ByteSource, pattern: re.Pattern[bytes], start: int, stop: int | None = None
) -> Iterator[int]:
    for at in range(start, min(stop or source.size, source.size), _BLOCK):
        yield from (
            at + hit.start() for hit in pattern.finditer(source.range(at, _BLOCK + _OVERLAP))
        )
