"""The one pass over a file's packets, which makes its `Probe`."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import chain, islice
from typing import NamedTuple

import av
import numpy as np

from vcd.media import kinds
from vcd.media.clock import choose_stamps
from vcd.media.damage import is_in_step, note
from vcd.media.errors import NotVideo, VideoError
from vcd.media.limits import check_length, check_size
from vcd.media.picture import orientation_of, shown_size
from vcd.media.probe import KEYFRAME, Probe
from vcd.media.resync import find_bridges, lay_bridges
from vcd.media.source import ByteSource
from vcd.media.timeline import Timeline
from vcd.media.track import Track

_HEAD = 12  # packets that decide which stamps to trust
_FEWEST_JPEGS = 10  # a photo may hold a few more: previews, depth, a second eye
_PROOF_OF_INTRA = 4  # pictures


class _Glimpse(NamedTuple):
    """What only decoding tells."""

    track: int
    frame: av.VideoFrame
    number: int
    codec_shape: float
    reorders: bool
    intra: bool


def survey(source: ByteSource, programme: int | None = None) -> Probe:
    bridges = find_bridges(source) if b"mvex" in source.range(0, 1 << 13) else []
    lay_bridges(source, bridges)
    with closing(Track(source, programme=programme)) as track:
        glimpse = _glimpse(track)
    with closing(Track(source, glimpse.track)) as track:
        return _measure(track, glimpse, bridges)


def _glimpse(track: Track) -> _Glimpse:
    stream = track.stream
    check_size(stream.cctx.width, stream.cctx.height)
    if track.is_mp4:  # this length is summed from the index, so it cannot be far wrong
        index = stream.index_entries
        check_length((index[-1].timestamp - index[0].timestamp) * track.tick if len(index) else 0)
    context = track.open_decoder({"skip_loop_filter": "all"})
    all_keys = True

    def decoded() -> Iterator[av.VideoFrame]:
        nonlocal all_keys
        for number, packet in enumerate(track.packets()):
            all_keys &= packet.is_keyframe
            packet.pts = number
            with suppress(av.FFmpegError):
                yield from context.decode(packet)
            check_size(context.width, context.height)
        with suppress(av.FFmpegError):
            yield from context.decode(None)

    frames = decoded()
    frame = next(frames, None)
    if frame is None:
        track.refuse("no picture could be decoded: the data is missing, damaged or encrypted")
    shape = float(context.sample_aspect_ratio or 1)
    # Some files flag every packet as a keyframe, whatever it is.
    intra = context.codec.intra_only or (
        all_keys and all(later.key_frame for later in islice(frames, _PROOF_OF_INTRA))
    )
    return _Glimpse(track.index, frame, frame.pts or 0, shape, context.has_b_frames, intra)


def _measure(track: Track, glimpse: _Glimpse, bridges: list[tuple[int, int]]) -> Probe:
    stream, frame = track.stream, glimpse.frame
    if track.is_mp4:  # elsewhere the other tracks' bytes are needed to see which are lost
        track.ignore_other_tracks()
    packets = track.packets()
    head = list(islice(packets, _HEAD))
    stamps, step = choose_stamps(track, head), 1 / float(stream.guessed_rate or 25)
    timeline = Timeline(track, stamps, step, head[0])
    timeline.follow(chain(head, packets), glimpse.number)

    damage, start, end = timeline.damage, timeline.start, timeline.clock.end
    if timeline.count < (_FEWEST_JPEGS if track.format in ("mjpeg", "jpeg_pipe") else 2):
        if damage and kinds.named_as_video(track.source.location):
            raise VideoError("the file is cut short after its first picture")
        raise NotVideo(kinds.STILL)
    garbled = not any(track.head) or (track.format == "mpegts" and not is_in_step(track, 0))
    # A broadcast recording may well begin between two keyframes.
    if garbled or (start > max(timeline.first, 0) + 0.5 and not track.is_stream):
        note(damage, 0.0, start)
    keyframes = np.frombuffer(timeline.keyframes, KEYFRAME)
    if late := timeline.lost_beginning():
        keyframes["time"] += late
        damage = [(begins + late, ends + late) for begins, ends in damage]
        note(damage, 0.0, start + late)

    stated_shape = float(stream.sample_aspect_ratio or glimpse.codec_shape)
    orientation = orientation_of(frame)
    width, height = shown_size(frame, stated_shape, orientation)
    intra = glimpse.intra and timeline.all_keys
    codec = stream.cctx.codec.canonical_name
    fields = frame.interlaced_frame and codec == "h264" and not intra
    stamped = stamps == "pts" and (timeline.unstamped < 3 or fields)
    return Probe(
        seconds=end + late,
        start=start + late,
        width=width,
        height=height,
        codec=codec,
        frame_rate=timeline.usual_rate(),
        recorded_at=recorded_at(track),
        damage=tuple(damage),
        track=track.index,
        orientation=orientation,
        pixel_shape=None if stated_shape == glimpse.codec_shape else stated_shape,
        fields=fields,
        stamps=stamps,
        step=step,
        ordered=intra or (stamped and (timeline.reordered or not glimpse.reorders)),
        reordered=timeline.reordered,
        intra=intra,
        offsets=tuple((number, offset + late) for number, offset in timeline.clock.offsets),
        bridges=tuple(bridges),
        keyframes=keyframes,
        timecode=_timecode(track, step),
    )


def recorded_at(track: Track) -> datetime | None:
    tags = {name.lower(): value for name, value in track.container.metadata.items()}
    # The last is what FFmpeg calls the date in an MXF header.
    for name in ("com.apple.quicktime.creationdate", "creation_time", "modification_date"):
        with suppress(ValueError):
            instant = datetime.fromisoformat(tags.get(name, ""))
            if 1970 < instant.year < 9999:  # a clock that was never set says 1904 or 1970
                return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)
    return None


def _timecode(track: Track, step: float) -> float | None:
    written = (track.stream.metadata | track.container.metadata).get("timecode", "")
    if not (fields := re.fullmatch(r"([01]\d|2[0-3]):(\d\d):(\d\d)[:;.](\d+)", written)):
        return None
    hours, minutes, seconds, frames = map(int, fields.groups())
    return 3600 * hours + 60 * minutes + seconds + frames * step
