"""Seeing damage in a packet without decoding it, and keeping track of where it is."""

from collections.abc import Callable, Iterable

import av

from vcd.video.probe import Span

_NEAR = 1.0


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + _NEAR:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def note(spans: list[Span], start: float, end: float) -> None:
    """Add a span to a list that mostly grows at its end."""
    if spans and start < spans[-1][0]:
        spans[:] = merged([*spans, (start, end)])
    else:
        spans[-1:] = merged([*spans[-1:], (start, end)])


def damage_test(stream: av.VideoStream) -> Callable[[av.Packet], bool]:
    """The best check that this codec's packets allow."""
    codec, extradata = stream.codec_context.name, stream.codec_context.extradata or b""
    length_at = {"h264": 4, "hevc": 21}.get(codec)
    if length_at and len(extradata) > length_at and extradata[0] == 1:
        width = (extradata[length_at] & 3) + 1
        return lambda packet: packet.is_corrupt or not _units_add_up(memoryview(packet), width)
    return lambda packet: packet.is_corrupt


def _units_add_up(data: memoryview, width: int) -> bool:
    """In MP4 and its kin, a packet is a chain of units that each begin with their length."""
    at, size = 0, len(data)
    while at + width < size:
        length = int.from_bytes(data[at : at + width])
        if not length:
            return at > 0  # some cameras pad with zeros
        at += width + length
    return at <= size
