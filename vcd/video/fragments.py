"""Leading FFmpeg across damage in a fragmented MP4, where it would take it for the end."""

import re
from collections.abc import Iterable

from vcd.video.source import Source

_FRAGMENT = re.compile(rb"....moof\0\0\0\x10mfhd", re.S)
_BOX_NAME = re.compile(rb"[a-z]{4}")
_BLOCK = 1 << 20


def find_bridges(source: Source) -> list[tuple[int, int]]:
    """The ranges from each broken box to the next whole fragment, or to the end."""
    bridges, at = [], 0
    while at + 16 <= source.size:
        header = source.range(at, 16)
        size = int.from_bytes(header[:4])
        size = int.from_bytes(header[8:]) if size == 1 else size or source.size - at
        if size < 8 or not _BOX_NAME.fullmatch(header[4:8]):
            size = _next_fragment(source, at + 16) - at
            bridges.append((at, at + size))
        at += size
        source.heartbeat()
    return bridges


def lay_bridges(source: Source, bridges: Iterable[tuple[int, int]]) -> None:
    """Make each range look like a box of padding."""
    source.patches = {start: b"\0\0\0\1free" + (end - start).to_bytes(8) for start, end in bridges}


def _next_fragment(source: Source, start: int) -> int:
    for at in range(start, source.size, _BLOCK):
        if fragment := _FRAGMENT.search(source.range(at, _BLOCK + 16)):
            return at + fragment.start()
        source.heartbeat()
    return source.size
