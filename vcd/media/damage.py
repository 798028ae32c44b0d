"""Seeing damage without decoding, and keeping track of where it is."""

import re
from collections.abc import Callable

import av

from vcd.media.resync import TRANSPORT_CELLS
from vcd.media.track import Track
from vcd.spans import Span, united

_NEAR = 1.0  # seconds; closer spans are told as one
_ZEROS = bytes(256)
_WITH_START_CODES = ("h264", "hevc", "mpeg1video", "mpeg2video", "mpeg4")
_FIRST_BYTES = {
    "mpeg4": rb"\0+\x01|.{1,8}$",  # DivX marks a repeated picture with a byte or two
    "prores": rb"....icpf",
    **dict.fromkeys(("av1", "dnxhd", "dvvideo", "h263", "mjpeg", "vp8", "vp9"), rb"(?!\0{16})"),
}


def note(spans: list[Span], start: float, end: float) -> None:
    """Add a span to a sorted list that mostly grows at its end."""
    start = max(start, 0.0)
    tail = 0 if spans and start < spans[-1][0] else -1
    spans[tail:] = united([*spans[tail:], (start, max(start, end))], _NEAR)


def unit_length_bytes(stream: av.VideoStream) -> int:
    """The width of the length before each unit of H.264 or HEVC; 0 if there is none."""
    extradata = stream.cctx.extradata or b""
    length_at = {"h264": 4, "hevc": 21}.get(stream.cctx.codec.canonical_name)
    prefixed = length_at and len(extradata) > length_at and extradata[0] == 1
    return (extradata[length_at] & 3) + 1 if length_at and prefixed else 0


def packet_check(stream: av.VideoStream) -> Callable[[av.Packet], bool]:
    """Tells whether a packet is broken, as far as the framing of this codec can show."""
    codec, width = stream.cctx.codec.canonical_name, unit_length_bytes(stream)
    beginning = re.compile(_FIRST_BYTES.get(codec, b""), re.S)

    def is_broken(packet: av.Packet) -> bool:
        if not beginning.match(memoryview(packet)):
            return True
        if codec not in _WITH_START_CODES:
            return False
        data = bytes(packet)
        return _has_hole(data) or bool(width and not _units_add_up(data, width))

    return is_broken


def _has_hole(data: bytes) -> bool:
    """Runs of zeros are padding before a start code or at the end, and forbidden elsewhere."""
    at = data.find(_ZEROS)
    return at >= 0 and data[at:].lstrip(b"\0")[:1] not in (b"", b"\1")


def _units_add_up(data: bytes, width: int) -> bool:
    """In MP4 and its kin, a packet is a chain of units that each begin with their length."""
    at = 0
    while at + width < len(data):
        length = int.from_bytes(data[at : at + width])
        if not length:
            return at > 0  # some cameras pad with zeros
        at += width + length
    return at <= len(data) or data.startswith((b"\0\0\1", b"\0\0\0\1"))


def is_in_step(track: Track, position: int) -> bool:
    """Whether a transport stream, which may hold any amount of filler, is well formed there."""
    is_transport = track.format == "mpegts"
    return is_transport and bool(TRANSPORT_CELLS.search(track.source.range(position, 2048)))


def is_cut_short(track: Track) -> bool:
    """Whether the header promises more bytes than the file has."""
    head, size = track.head, track.source.size
    if track.is_mp4:
        index = track.stream.index_entries
        return len(index) > 0 and index[-1].pos + index[-1].size > size
    if track.format == "avi":
        return size < int.from_bytes(head[4:8], "little") < 0xFFFFFFFF
    if segment := re.search(rb"\x18\x53\x80\x67\x01([^\xff].{6})", head[:128], re.S):  # Matroska
        return size < int.from_bytes(segment[1])
    if properties := re.search(rb"\xa1\xdc\xab\x8c.{36}(.{8})", head, re.S):  # ASF
        return size < int.from_bytes(properties[1], "little")
    return False
