"""From a track's timestamps to seconds on a player's clock, which starts at 0 and never jumps."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import av

from vcd.media.probe import NO_STAMP, Stamps
from vcd.media.track import Track

_LONGEST_PAUSE = 10.0  # seconds, in a broadcast stream; as in FFmpeg's own player
LONGEST_REORDERING = 34  # packets: two runs of 16 B-frames
_STRAY_RUN = 8  # packets
_FORESIGHT = 512  # packets: more than share one damaged Matroska cluster


class Entry(NamedTuple):
    """What the pass over a file keeps of a packet."""

    stamp: int
    dts: int | None
    duration: float
    position: int
    size: int
    key: bool
    shown: bool  # not cut out by an edit list
    broken: bool
    flagged: bool  # by the demuxer, as following a break in the data
    lost: int  # bytes just before it that belong to no packet
    passed: int  # bytes just before it that hold no picture


def choose_stamps(track: Track, head: Sequence[av.Packet]) -> Stamps:
    def tell_time(stamps: list[int | None]) -> bool:
        return 2 * len(set(stamps)) > len(stamps)

    if track.is_bare:
        return "none"
    presentation = [packet.pts for packet in head]
    # AVI's demuxer counts packets, and a program stream may leave any picture without a stamp.
    if track.format not in ("avi", "mpeg") and None not in presentation and tell_time(presentation):
        return "pts"
    decoding = [packet.dts for packet in head]
    return "dts" if None in decoding or tell_time(decoding) else "none"


def stamp_of(packet: av.Packet, stamps: Stamps) -> int:
    stamp = packet.pts if stamps == "pts" else packet.dts if stamps == "dts" else None
    return NO_STAMP if stamp is None else stamp


def duration_of(packet: av.Packet, tick: float, step: float) -> float:
    return packet.duration * tick if packet.duration and packet.duration > 0 else step


class Clock:
    """Gives each packet its time, and keeps the offsets that let a reader do so after a seek."""

    def __init__(self, track: Track, stamps: Stamps, first: av.Packet) -> None:
        self._track = track
        stamp = first.dts if first.pts is None or track.format == "avi" else first.pts
        begins = (stamp or 0) * track.tick
        start_time = track.start_time
        self.origin = begins if start_time is None else start_time
        if not (track.is_stream or first.is_discard):
            self.origin = min(self.origin, begins)  # the stated start may be that of a late sound
        if track.is_stream and not -1 < begins - self.origin < 600:
            self.origin = begins  # another track runs on a clock of its own
        self.end = max(begins - self.origin, 0.0) if stamp is not None else 0.0
        own = stamp_of(first, stamps)
        shift = 0.0 if own == NO_STAMP else begins - own * track.tick
        self.offsets = [(0, shift - self.origin)]
        self.latest = -math.inf
        self.bytes = 0

    def times(self, entries: Iterator[Entry]) -> Iterator[tuple[Entry, float, float]]:
        """Each entry, its time, and for how long before it there were no packets."""
        tick, is_stream = self._track.tick, self._track.is_stream
        ahead = deque(islice(entries, _FORESIGHT))
        floors = deque([-math.inf], LONGEST_REORDERING)
        following, last_dts, number = self.end, None, 0
        while ahead:
            entry = ahead.popleft()
            ahead.extend(islice(entries, 1))
            time, pause = following, 0.0
            if entry.stamp != NO_STAMP:
                time = entry.stamp * tick + self.offsets[-1][1]
                if number and entry.shown and self.latest > -math.inf:
                    pause, backwards = time - self.end, time < floors[0]
                    if is_stream and entry.dts is not None and last_dts is not None:
                        pause = (entry.dts - last_dts) * tick - entry.duration
                        backwards = pause < -entry.duration - 0.1
                    if backwards or self._is_jump(number, entry, pause, ahead):
                        time, pause = self._splice(number, entry.stamp * tick), 0.0
                    elif entry.lost and self._track.format == "avi":
                        pause = self._uncounted(number, entry)
                        time += pause
                    elif entry.lost and not is_stream:  # B-frames may yet fill the pause
                        soonest = min(_stamps(ahead, 0, LONGEST_REORDERING), default=entry.stamp)
                        pause -= max(entry.stamp - soonest, 0) * tick
            last_dts, following = entry.dts, time + entry.duration
            if entry.shown and time > self.latest:
                self.latest, self.end = time, following
            floors.append(self.latest)
            self.bytes += entry.size
            number += 1
            yield entry, time, pause

    def is_worth(self, size: int, seconds: float) -> bool:
        """Whether so many bytes could have held that much of this video."""
        return size > 0.1 * seconds * self.bytes / max(self.end, 1.0)

    def _is_jump(self, number: int, entry: Entry, pause: float, ahead: deque[Entry]) -> bool:
        """A player waits through a pause, but not for a stamp that is wrong or from elsewhere."""
        is_stream = self._track.is_stream
        if pause < (0.1 if is_stream else 1.0):
            return False
        if is_stream and pause > _LONGEST_PAUSE and not self.is_worth(entry.passed, pause):
            return True
        if self._old_offset(number, entry.stamp * self._track.tick) is not None:
            return True
        if is_stream and entry.dts is not None:
            return any(e.dts is not None and e.dts < entry.dts for e in islice(ahead, _STRAY_RUN))
        stated = (self._track.container.duration or math.inf) / av.time_base
        if len(ahead) <= LONGEST_REORDERING:  # too near the end for later stamps to tell
            return pause > _LONGEST_PAUSE and self.end < stated + 1 < self.end + pause
        return min(_stamps(ahead, LONGEST_REORDERING, None), default=entry.stamp) < entry.stamp

    def _old_offset(self, number: int, seconds: float) -> float | None:
        """The offset before the last, if only some stray stamps have come between."""
        if len(self.offsets) < 2 or number > self.offsets[-1][0] + _FORESIGHT:
            return None
        offset = self.offsets[-2][1]
        return offset if abs(seconds + offset - self.end) < 0.25 else None

    def _splice(self, number: int, seconds: float) -> float:
        offset = self._old_offset(number, seconds)
        self.offsets.append((number, self.end - seconds if offset is None else offset))
        return seconds + self.offsets[-1][1]

    def _uncounted(self, number: int, entry: Entry) -> float:
        """The seconds that the AVI demuxer, which counts packets, has lost count of in damage."""
        index = self._track.stream.index_entries
        at = bisect_left(index, entry.position - 8, key=lambda indexed: indexed.pos)
        if at == len(index) or index[at].pos > entry.position:
            return 0.0
        offset = self.offsets[0][1] + (index[at].timestamp - entry.stamp) * self._track.tick
        missed = offset - self.offsets[-1][1]
        if missed <= 0:
            return 0.0
        self.offsets.append((number, offset))
        return missed


def _stamps(entries: deque[Entry], start: int, stop: int | None) -> Iterator[int]:
    return (e.stamp for e in islice(entries, start, stop) if e.shown and e.stamp != NO_STAMP)
