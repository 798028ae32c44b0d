"""What subtitles, closed captions and data tracks say, on the picture's clock."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import av
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from vcd.media.side_track import timed_packets
from vcd.media.source import nothing
from vcd.media.video import Video

_CAPTION_DATA = re.compile(rb"GA94\x03(.).", re.S)  # ATSC A/53, in MPEG-2, H.264 and HEVC alike
_COUNT_BITS, _VALID_BIT = 0x1F, 0x04
_PADDING = (b"\x80\x80", b"\0\0")


class Cue(NamedTuple):
    start: float
    end: float
    content: str | bytes  # the words without their styling, or bytes that stand for the packet


def cues(video: Video, number: int, heartbeat: Callable[[], None] = nothing) -> Iterator[Cue]:
    """Of the subtitle or data track with that `Stream.number`."""
    for packet, time in timed_packets(video, number, heartbeat):
        heartbeat()
        end = time + float((packet.duration or 0) * packet.time_base)
        texts = _texts(packet)
        for content in [hashlib.sha256(packet).digest()] if texts is None else texts:
            if content:
                yield Cue(time, end, content)


def closed_captions(video: Video, heartbeat: Callable[[], None] = nothing) -> Iterator[Cue]:
    """The pairs of bytes that captions are sent in, in the order of the picture's packets.

    Captions that are carried in another way give one cue, a digest of the whole picture track.
    """
    digest, is_found = hashlib.sha256(), False
    for packet, time in timed_packets(video, None, heartbeat):
        data = bytes(packet)
        for header in _CAPTION_DATA.finditer(data):
            is_found = True
            triples = data[header.end() : header.end() + 3 * (header[1][0] & _COUNT_BITS)]
            for at in range(0, len(triples), 3):
                if triples[at] & _VALID_BIT and (pair := triples[at + 1 : at + 3]) not in _PADDING:
                    yield Cue(time, time, pair)
        if not is_found:
            digest.update(data)
    if not is_found:
        yield Cue(0.0, video.probe.seconds, digest.digest())


def _texts(packet: av.Packet) -> list[str] | None:
    """None if the packet holds no text that can be read."""
    stream = packet.stream
    if isinstance(stream, SubtitleStream) and stream.cctx and stream.cctx.codec.text_sub:
        with suppress(av.FFmpegError, UnicodeError):
            parts = [part for part in stream.decode(packet) if isinstance(part, AssSubtitle)]
            return [" ".join((part.dialogue or part.text).decode().split()) for part in parts]
    return None
