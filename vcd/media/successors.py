"""Picture tracks at the end of a transport stream, where FFmpeg's first look does not reach."""

import re

from vcd.media.track import Track

_TAIL_BYTES = 1 << 20
_CELL_SIZES = (188, 192, 204)
_FIRST_CELL = re.compile(rb"G(?=[\x40-\x5f].[\x10-\x1f\x30-\x3f].)", re.S)  # of a packet
_PICTURE_PACKET = re.compile(rb"\0\0\x01[\xe0-\xef]")


def unlisted_pictures(track: Track) -> int:
    """How many picture tracks the file ends with that it did not begin with."""
    return len(set(_last_pictures(track)) - {stream.id for stream in track.container.streams})


def has_successor(track: Track) -> bool:
    """Whether a picture track that is no other programme begins after this one has ended."""
    pids = _last_pictures(track)
    end = max((n for n, pid in enumerate(pids, 1) if pid == track.stream.id), default=0)
    others = [each for n, each in track.programmes.items() if n != track.programme]
    videos = track.container.streams.video
    searched = {videos[n].id for each in others for n in each.films if track.is_multiplex}
    return bool(set(pids[end:]) - set(pids[:end]) - searched)


def _last_pictures(track: Track) -> list[int]:
    """The PID of each picture packet near the end, in order."""
    if track.format != "mpegts":
        return []
    tail = track.source.range(max(track.source.size - _TAIL_BYTES, 0), _TAIL_BYTES)
    pids = []
    for at in (cell.start() for cell in _FIRST_CELL.finditer(tail)):
        if not _is_in_step(tail, at):
            continue
        adaptation = 1 + tail[at + 4] if tail[at + 3] & 0x20 else 0
        if _PICTURE_PACKET.match(tail, at + 4 + adaptation):
            pids.append(int.from_bytes(tail[at + 1 : at + 3]) & 0x1FFF)
    return pids


def _is_in_step(tail: bytes, at: int) -> bool:
    """Whether the cells around begin alike, since any byte of a cell may look like a beginning."""
    around = (tail[max(at - 3 * size, at % size) : at + 4 * size : size] for size in _CELL_SIZES)
    return any(not firsts.strip(b"G") for firsts in around)
