"""The one pass over a file's packets: its clock, its keyframes and its visible damage."""

import struct
from datetime import UTC, datetime
from itertools import chain, islice

import av
import numpy as np

from vcd.video import kinds
from vcd.video.clock import NO_STAMP, stamp_of
from vcd.video.damage import damage_test, note
from vcd.video.errors import NotVideo, VideoError
from vcd.video.limits import check_length
from vcd.video.picture import shown_size
from vcd.video.probe import KEYFRAME, Probe, Span
from vcd.video.track import Track

_KEYFRAME_SPACING = 0.45


def survey(track: Track) -> Probe:
    stream = track.stream
    context = stream.codec_context
    context.thread_count = 1
    packets = track.packets()
    head = list(islice(packets, 8))
    if not head:
        raise VideoError("the picture track is empty")
    stamped = all(packet.pts is not None for packet in head) and track.format != "avi"
    step = 1 / float(stream.guessed_rate or 25)
    offset = -(track.container.start_time or 0) / av.time_base
    offsets = [(0, offset)]
    is_damaged = damage_test(stream)
    damage: list[Span] = []
    table = bytearray()
    time = latest = -step
    first, last_key, reordered, intra, frame, number = np.inf, -np.inf, False, True, None, 0
    for number, packet in enumerate(chain(head, packets)):
        stamp = stamp_of(packet, stamped)
        time = time + step if stamp == NO_STAMP else stamp * track.tick + offset
        reordered |= time < latest and number > 0
        first, latest = min(first, time), max(latest, time)
        check_length(time)
        intra &= packet.is_keyframe
        if is_damaged(packet):
            note(damage, time, time + step)
        if number == 0 or (packet.is_keyframe and time >= last_key + _KEYFRAME_SPACING):
            table += struct.pack("<d4q", time, number, packet.pos or -1, packet.size, stamp)
            last_key = time
        if frame is None:
            try:
                packet.pts = number
                frame = next(iter(context.decode(packet)), None)
            except av.FFmpegError:
                pass
    frame = frame or next(iter(context.decode(None)), None)
    if frame is None:
        raise VideoError("no picture could be decoded")
    if number == 0:
        raise NotVideo(kinds.STILL)
    width, height = shown_size(stream, frame)
    return Probe(
        seconds=latest + step,
        start=max(first, 0.0),
        width=width,
        height=height,
        codec=context.codec.canonical_name,
        frame_rate=1 / step,
        recorded_at=_recorded_at(track),
        damage=tuple(damage),
        track=track.index,
        stamped=stamped,
        ordered=reordered or not context.has_b_frames,
        reordered=reordered,
        intra=intra,
        offsets=tuple(offsets),
        keyframes=np.frombuffer(table, KEYFRAME),
    )


def _recorded_at(track: Track) -> datetime | None:
    tags = {name.lower(): value for name, value in track.container.metadata.items()}
    for name in ("com.apple.quicktime.creationdate", "creation_time"):
        try:
            instant = datetime.fromisoformat(tags.get(name, ""))
        except ValueError:
            continue
        if 1970 < instant.year < 9999:  # a clock that was never set says 1904 or 1970
            return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)
    return None
