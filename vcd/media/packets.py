"""A track's packets from any keyframe on, each with the stretch of time that it fills."""

import math
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import av

from vcd.media.clock import LONGEST_REORDERING, duration_of, stamp_of
from vcd.media.probe import NO_STAMP, Probe
from vcd.media.track import Track

_BYTES_BACK = (0, 1 << 16, 1 << 21)
_KEYFRAMES_BACK = (0, 1, 4, 32)


class Timed(NamedTuple):
    packet: av.Packet
    number: int
    time: float
    until: float  # the same as `time` for a packet that is never shown


def seek(track: Track, probe: Probe, keyframe: int) -> Iterator[av.Packet] | None:
    """The packets from a keyframe on, or None if the demuxer cannot be brought there.

    Demuxers land only near where they are sent, so aim ever earlier and read up to the packet.
    """
    _, _, position, size, stamp = probe.keyframes[keyframe].tolist()
    by_byte = track.is_stream or track.is_bare or track.format == "flv"
    if by_byte:
        # In a program stream, a packet's stamp is worked out from those before it.
        aims = [max(position - back, 0) for back in _BYTES_BACK[track.format == "mpeg" :]]
    else:
        aims = [int(probe.keyframes["stamp"][max(keyframe - back, 0)]) for back in _KEYFRAMES_BACK]
    for aim in dict.fromkeys(aims):
        with suppress(av.FFmpegError):
            track.container.seek(aim, stream=track.stream, unsupported_byte_offset=by_byte)
            packets, reached = track.packets(), 0
            for packet in packets:
                reached = reached if packet.pos is None else packet.pos
                if reached > position:
                    break
                same_stamp = probe.stamps != "pts" or packet.pts == stamp
                if (reached, packet.size) == (position, size) and same_stamp:
                    return chain([packet], packets)
    return None


def from_start(track: Track, probe: Probe, keyframe: int) -> Iterator[av.Packet]:
    """The packets from a keyframe on, in a track that has just been opened."""
    return islice(track.packets(), int(probe.keyframes["number"][keyframe]), None)


def timed(
    packets: Iterator[av.Packet], tick: float, probe: Probe, keyframe: int
) -> Iterator[Timed]:
    """Put packets that start at a keyframe on the clock, looking ahead to see when each ends."""
    lookahead = LONGEST_REORDERING if probe.reordered else 1
    waiting: deque[tuple[av.Packet, int, float]] = deque()
    times: list[float] = []

    def oldest() -> Timed:
        packet, number, time = waiting.popleft()
        following = bisect_right(times, time)
        until = times[following] if following < len(times) else max(probe.seconds, time)
        return Timed(packet, number, time, time if packet.is_discard else until)

    for packet, number, time in _on_the_clock(packets, tick, probe, keyframe):
        waiting.append((packet, number, time))
        if not packet.is_discard:
            insort(times, time)
            del times[: -3 * lookahead]
        while len(waiting) > lookahead and not packet.is_discard:
            yield oldest()
    while waiting:
        yield oldest()


def _on_the_clock(
    packets: Iterator[av.Packet], tick: float, probe: Probe, keyframe: int
) -> Iterator[tuple[av.Packet, int, float]]:
    following, first, _, _, surveyed_stamp = probe.keyframes[keyframe].tolist()
    change = bisect_right(probe.offsets, (first, math.inf))
    offset = probe.offsets[change - 1][1]
    drift = 0  # where the demuxer counts packets, a seek may set it to another count
    for number, packet in enumerate(packets, first):
        if change < len(probe.offsets) and probe.offsets[change][0] == number:
            offset = probe.offsets[change][1]
            change += 1
        time, stamp = following, stamp_of(packet, probe.stamps)
        if stamp != NO_STAMP:
            if number == first and surveyed_stamp != NO_STAMP:
                drift = surveyed_stamp - stamp
            time = (stamp + drift) * tick + offset
        following = time + duration_of(packet, tick, probe.step)
        yield packet, number, time
