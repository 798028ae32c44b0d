"""Which tracks belong together, in a transport stream that carries several programmes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Discard, Disposition


class Programme(NamedTuple):
    films: list[int]  # positions among the file's video tracks
    streams: set[int]  # FFmpeg's indexes


def films_of(container: InputContainer) -> list[int]:
    """The positions of the video tracks that are neither cover art nor thumbnails."""
    not_a_film = Disposition.attached_pic | Disposition.timed_thumbnails
    return [n for n, s in enumerate(container.streams.video) if not s.disposition & not_a_film]


def announced_programmes(container: InputContainer) -> dict[int, Programme]:
    """Those with a picture track, by number. The file may hold no packet of some.

    Programmes that share their picture, and differ only in sound, count as the first of them.
    """
    films = {container.streams.video[n].index: n for n in films_of(container)}
    programmes: dict[int, Programme] = {}
    for program in sorted(container.programs, key=lambda program: program.id):
        streams = {stream.index for stream in program.streams}
        if pictures := streams & films.keys():
            sharing = (known for known in programmes.values() if known.streams & pictures)
            if first := next(sharing, None):
                first.streams.update(streams)
            else:
                programmes[program.id] = Programme(sorted(films[i] for i in pictures), streams)
    return programmes


def packets_of(container: InputContainer, indexes: Collection[int]) -> Iterator[av.Packet]:
    """Those of some streams, up to the first that cannot be read."""
    for stream in container.streams:
        if stream.index not in indexes:
            stream.discard = Discard.all
    with suppress(av.FFmpegError, IndexError):
        yield from (p for p in container.demux() if p.size and p.stream_index in indexes)
