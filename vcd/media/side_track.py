"""The packets of a track that goes with the picture, each with its time on the picture's clock."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress

import av

from vcd.media.clock import Clock
from vcd.media.packets import seek
from vcd.media.probe import Probe
from vcd.media.resync import lay_bridges
from vcd.media.source import ByteSource
from vcd.media.track import Track
from vcd.media.video import Video

_INTERLEAVING = 5.0  # seconds by which a packet may be stored before or after its picture
_LONGEST_PAUSE = 600.0  # seconds past the last picture; a stamp beyond that is garbled


def timed_packets(
    video: Video, number: int | None, heartbeat: Callable[[], None], start: float = 0.0
) -> Iterator[tuple[av.Packet, float]]:
    """Of the stream with that number, or of the picture, from somewhat before `start` on."""
    probe = video.probe
    with ExitStack() as stack:
        source = stack.enter_context(closing(ByteSource(video.path, heartbeat)))
        lay_bridges(source, probe.bridges)

        def opened() -> Track:
            return stack.enter_context(closing(Track(source, probe.track)))

        track, shift = opened(), 0.0
        keyframe = bisect_right(probe.keyframes["time"], start - _INTERLEAVING) - 1
        if probe.has_picture:
            clock = Clock(track, probe.stamps, next(track.packets()))
            # The picture's offsets may be meant for decoding stamps, which run early by this much.
            shift = clock.offsets[0][1] + clock.origin
            if keyframe <= 0 or seek(track, probe, keyframe) is None:
                track, keyframe = opened(), 0
        elif keyframe <= 0 or not _seek_sound(track, probe, keyframe):
            keyframe = 0
        if number is not None:
            track.stream = track.container.streams[number]  # type: ignore[assignment]
        track.ignore_other_tracks()
        yield from _on_the_clock(track, video, shift, keyframe)


def _seek_sound(track: Track, probe: Probe, keyframe: int) -> bool:
    """Any packet of sound can begin a reading, so near is near enough."""
    _, _, position, _, stamp = probe.keyframes[keyframe].tolist()
    if len(probe.offsets) > 1 and not track.is_stream:  # a stamp then names several places
        return False
    with suppress(av.FFmpegError):
        aim = position if track.is_stream else stamp
        track.container.seek(aim, stream=track.stream, unsupported_byte_offset=track.is_stream)
        return True
    return False


def _on_the_clock(
    track: Track, video: Video, shift: float, keyframe: int
) -> Iterator[tuple[av.Packet, float]]:
    probe, tick = video.probe, float(track.stream.time_base or 1)
    may_jump = track.is_stream or len(probe.offsets) > 1
    following = float(probe.keyframes["time"][keyframe]) if keyframe else 0.0
    offsets, earliest, latest = [probe.offsets[0][1]], -math.inf, probe.seconds + _LONGEST_PAUSE
    valid = range(0)
    for packet in track.packets():
        if may_jump and packet.pos is not None and packet.pos not in valid:
            offsets, earliest, latest, valid = _surroundings(video, packet.pos)
        time, stamp, miss = following, packet.pts, math.inf
        # Tracks cross a jump at different bytes, so take the offset that fits this one best.
        for offset in offsets if stamp is not None else ():
            own = (stamp or 0) * tick + offset - shift
            is_likely = earliest <= own and (own <= latest or own <= following + _INTERLEAVING)
            if is_likely and abs(own - following) < miss:
                time, miss = own, abs(own - following)
        following = time + (packet.duration or 0) * tick
        yield packet, time


def _surroundings(video: Video, position: int) -> tuple[list[float], float, float, range]:
    """The offsets near a byte, the times possible there, and the bytes they hold for."""
    probe = video.probe
    times, numbers, positions = (probe.keyframes[name] for name in ("time", "number", "position"))
    after = bisect_right(positions, position)
    is_last = after == len(times)
    earliest = (times[after - 1] if after else 0.0) - _INTERLEAVING
    latest = (probe.seconds if is_last else times[after]) + _INTERLEAVING
    first, beyond = max(bisect_right(times, earliest) - 1, 0), bisect_right(times, latest)
    low = bisect_right(probe.offsets, (numbers[first], math.inf)) - 1
    high = bisect_right(probe.offsets, (numbers[beyond],)) if beyond < len(times) else None
    valid = range(positions[after - 1] if after else 0, 1 << 62 if is_last else positions[after])
    return [offset for _, offset in probe.offsets[low:high]], earliest, latest, valid
