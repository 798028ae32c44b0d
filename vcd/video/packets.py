"""A track's packets from any keyframe on, each with the stretch of time that it fills."""

import math
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import av

from vcd.video.clock import NO_STAMP, stamp_of
from vcd.video.probe import Probe
from vcd.video.track import Track

_LONGEST_REORDERING = 18  # packets: H.264 and HEVC allow 16 B-frames in a row
_BYTE_MARGINS = (0, 1 << 16, 1 << 21)


class Timed(NamedTuple):
    packet: av.Packet
    number: int
    time: float
    until: float


def seek(track: Track, probe: Probe, keyframe: int) -> Iterator[av.Packet] | None:
    """The packets from a keyframe on, or None if the demuxer cannot be brought there.

    Demuxers land only near where they are sent, so aim ever earlier and read up to the packet.
    """
    _, _, position, size, stamp = probe.keyframes[keyframe].tolist()
    flags = av.format.Flags
    by_byte = track.container.format.flags & (flags.ts_discont.value | flags.no_timestamps.value)
    by_byte = (by_byte and track.format != "ogg") or stamp == NO_STAMP
    if position < 0:
        return None
    if by_byte:
        aims = [max(position - margin, 0) for margin in _BYTE_MARGINS]
    else:
        aims = [probe.keyframes["stamp"][max(keyframe - back, 0)].item() for back in (0, 1, 4)]
    for aim in dict.fromkeys(aims):
        with suppress(av.FFmpegError):
            track.container.seek(aim, stream=track.stream, unsupported_byte_offset=bool(by_byte))
            packets = track.packets()
            for packet in packets:
                if packet.pos is not None and packet.pos > position:
                    break
                if (packet.pos, packet.size) == (position, size) and (
                    by_byte or not probe.stamped or packet.pts == stamp
                ):
                    return chain([packet], packets)
    return None


def from_start(track: Track, probe: Probe, keyframe: int) -> Iterator[av.Packet]:
    """The packets from a keyframe on, in a track that has just been opened."""
    return islice(track.packets(), int(probe.keyframes["number"][keyframe]), None)


def timed(
    packets: Iterator[av.Packet], tick: float, probe: Probe, keyframe: int
) -> Iterator[Timed]:
    """Put packets that start at a keyframe on the clock, looking ahead to see when each ends."""
    time, first = probe.keyframes[keyframe].tolist()[:2]
    step = 1 / probe.frame_rate
    change = bisect_right(probe.offsets, (first, math.inf))
    offset = probe.offsets[change - 1][1]
    lookahead = _LONGEST_REORDERING if probe.reordered else 1
    waiting: deque[tuple[av.Packet, int, float]] = deque()
    times: list[float] = []

    def oldest() -> Timed:
        packet, number, time = waiting.popleft()
        following = bisect_right(times, time)
        until = times[following] if following < len(times) else max(probe.seconds, time)
        return Timed(packet, number, time, until)

    for number, packet in enumerate(packets, first):
        if change < len(probe.offsets) and probe.offsets[change][0] == number:
            offset = probe.offsets[change][1]
            change += 1
        if number > first:
            stamp = stamp_of(packet, probe.stamped)
            time = time + step if stamp == NO_STAMP else stamp * tick + offset
        waiting.append((packet, number, time))
        insort(times, time)
        del times[: -3 * lookahead]
        if len(waiting) > lookahead:
            yield oldest()
    while waiting:
        yield oldest()
