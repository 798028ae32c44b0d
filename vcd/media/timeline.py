"""Gathering a track's keyframes, extent and damage as its packets go by."""

import math
import struct
from array import array
from collections import deque
from collections.abc import Iterable, Iterator

import av
import numpy as np

from vcd.media.clock import Clock, Entry, duration_of, stamp_of
from vcd.media.damage import is_cut_short, is_in_step, note, packet_check
from vcd.media.limits import check_length
from vcd.media.probe import NO_STAMP, Span, Stamps
from vcd.media.successors import has_successor
from vcd.media.track import Track

_KEYFRAME_SPACING = 0.45  # seconds; closer ones would only swell the table
_FRAMING = 1.25  # the most that a container adds to its packets, beside a few fixed bytes
_FIXED_FRAMING = 1024
_ZERO_TAIL = 1 << 14  # bytes
_PAUSE = 2.5  # median gaps between pictures
_JOIN = 4  # packets from a flag to a keyframe, where two whole recordings were joined


class Timeline:
    def __init__(self, track: Track, stamps: Stamps, step: float, first: av.Packet) -> None:
        self._track, self._stamps, self._step = track, stamps, step
        self.clock = Clock(track, stamps, first)
        self.damage: list[Span] = []
        self.keyframes = bytearray()  # rows of `KEYFRAME`
        self.first = math.inf  # the time of the first packet that is shown
        self.start = 0.0  # and of the first that can be decoded
        self.count = self.unstamped = 0
        self.reordered, self.all_keys = False, True
        self._times = array("d")
        self._last_key = -math.inf
        self._lost_at_start = self._lost_at_end = self._others_at_end = 0

    def follow(self, packets: Iterable[av.Packet], first_picture: int) -> None:
        """`first_picture` is the number of the packet that decodes to the first picture."""
        clock, latest = self.clock, -math.inf
        flagged: tuple[int, float] | None = None
        hidden_key: tuple[int, Entry] | None = None
        for number, (entry, time, pause) in enumerate(clock.times(self._entries(packets))):
            if number == first_picture:
                self.start = max(time, 0.0)
            self.all_keys &= entry.key
            if not number or (entry.key and entry.shown and time >= latest):
                self._add_keyframe(time, number, entry)
            elif entry.key and not entry.shown:
                hidden_key = number, entry
            if not entry.shown:
                continue
            if hidden_key and not entry.key:  # it leads up to a cut in the edit list
                self._add_keyframe(max(latest + self._step, 0.0), *hidden_key)
            hidden_key = None
            self.count += 1
            self._times.append(time)
            self.first = min(self.first, time)
            self.unstamped += entry.stamp == NO_STAMP
            self.reordered |= time < latest
            latest = clock.latest
            if entry.broken:
                note(self.damage, time, time + entry.duration)
            if pause > entry.duration / 2 and (flagged or self._fills(entry, pause)):
                note(self.damage, time - pause, time)
            if flagged and number > flagged[0] + _JOIN:
                note(self.damage, flagged[1], time)
                flagged = None
            flagged = None if entry.key else flagged
            if entry.flagged and not flagged:
                flagged = number, time
        check_length(clock.end)
        self._note_missing_end(flagged is not None)

    def usual_rate(self) -> float:
        """Pictures a second, pauses aside. The median gap alone would keep a stamp's rounding."""
        gaps = np.diff(np.unique(self._times))
        usual = gaps[gaps <= _PAUSE * np.median(gaps)].mean() if len(gaps) else self._step
        return round(1 / max(float(usual), 1e-6), 9)

    def lost_beginning(self) -> float:
        """The seconds by which the file seems to start late because its beginning is damaged."""
        origin = self.clock.origin
        if self._track.is_stream or origin < 0.5:
            return 0.0
        return origin if self.clock.is_worth(self._lost_at_start - 8192, 3 * origin) else 0.0

    def _add_keyframe(self, time: float, number: int, entry: Entry) -> None:
        if time >= self._last_key + _KEYFRAME_SPACING:
            check_length(time)
            self.keyframes += struct.pack(
                "<d4q", time, number, entry.position, entry.size, entry.stamp
            )
            self._last_key = time

    def _fills(self, entry: Entry, pause: float) -> bool:
        """Whether the bytes lost before a packet once held the pictures of the pause before it."""
        middle = entry.position - entry.passed // 2
        return self.clock.is_worth(entry.lost, pause) and not is_in_step(self._track, middle)

    def _note_missing_end(self, flagged: bool) -> None:
        track, end = self._track, self.clock.end
        promised = 0 if track.is_stream else (track.container.duration or 0) / av.time_base
        is_unfinished = flagged or is_cut_short(track) or has_successor(track)
        if is_unfinished or self._ends_in_lost_bytes(promised - end):
            note(self.damage, end, promised)

    def _ends_in_lost_bytes(self, missing: float) -> bool:
        track, lost = self._track, self._lost_at_end
        if track.is_mp4:
            return lost > 0
        # A header that merely states a wrong length is no damage: bytes must be missing too.
        if missing > 1 and self.clock.is_worth(lost, 3 * missing):
            return True
        if lost < _ZERO_TAIL:
            return False
        # A broadcast may go on in a track of its own, which cannot be followed.
        is_alone = track.is_stream and not track.is_multiplex
        if is_alone and self.clock.is_worth(lost - 3 * self._others_at_end, 30):
            return True
        return not any(track.source.range(track.source.size - _ZERO_TAIL, _ZERO_TAIL))

    def _entries(self, packets: Iterable[av.Packet]) -> Iterator[Entry]:
        track, is_broken = self._track, packet_check(self._track.stream)
        position = pictures = others = 0  # the last known position, and the bytes met since
        earlier = deque([0], _JOIN)  # a demuxer holds the last pictures back until the very end

        def unexplained(up_to: int) -> int:
            explained = _FRAMING * (pictures + track.other_bytes - others) + _FIXED_FRAMING
            if track.is_mp4:  # read by its index, so only bytes that were bridged are lost
                return (
                    sum(position <= at < up_to for at in track.source.patches) * track.source.size
                )
            return max(int(up_to - position - explained), 0)

        for packet in packets:
            lost = passed = 0
            if packet.pos is not None and packet.pos != position:
                lost, passed = unexplained(packet.pos), packet.pos - position - pictures
                if not pictures:
                    self._lost_at_start, lost = lost, 0
                position, pictures, others = packet.pos, 0, track.other_bytes
            pictures += packet.size
            earlier.append(track.other_bytes)
            yield Entry(
                stamp_of(packet, self._stamps),
                packet.dts,
                duration_of(packet, track.tick, self._step),
                position,
                packet.size,
                packet.is_keyframe,
                not packet.is_discard,
                is_broken(packet),
                packet.is_corrupt,
                lost,
                passed,
            )
        self._lost_at_end = unexplained(track.source.size)
        self._others_at_end = track.other_bytes - earlier[0]
