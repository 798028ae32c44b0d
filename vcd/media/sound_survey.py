"""The `Probe` of a file's sound, which may outlast its picture or have none."""

import math
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from vcd.media.errors import NotVideo, VideoError
from vcd.media.limits import check_length
from vcd.media.probe import KEYFRAME, NO_PICTURE, Orientation, Probe
from vcd.media.side_track import timed_packets
from vcd.media.source import ByteSource, nothing
from vcd.media.survey import recorded_at, survey
from vcd.media.track import Track
from vcd.media.video import Video

_KEYFRAME_SPACING = 2.0  # seconds
_BACKWARD_JUMP, _FORWARD_JUMP = 1.0, 10.0  # seconds, in a format whose clock may jump
_OVERHANG = 0.5  # seconds of sound after the last picture that are only the codec's padding


def survey_sound(
    path: str,
    heartbeat: Callable[[], None] = nothing,
    programme: int | None = None,
    picture: Probe | None = None,
    size: int | None = None,
) -> Probe:
    """On the picture's clock if there is one. Knowing the `picture` saves a pass over the file."""
    with closing(ByteSource(path, heartbeat, size)) as source:
        with closing(Track(source, NO_PICTURE)) as track:
            streams = track.container.streams
            may_have_picture, has_one_track = bool(streams.video), len(streams) == 1
        if may_have_picture:
            with suppress(VideoError, NotVideo):
                picture = picture or survey(source, programme)
        if not (probe := picture):
            with closing(Track(source, NO_PICTURE)) as track:
                probe = _without_picture(track)
    if has_one_track:
        return probe
    with Video(path, probe, heartbeat, size=size) as video:
        if not video.sound_tracks:
            raise NotVideo("no sound")
        tails = (timed_packets(video, n, heartbeat, probe.seconds) for n in video.sound_tracks)
        check_length(end := max((time for _, time in chain(*tails)), default=0.0))
    return replace(probe, seconds=end) if end > probe.seconds + _OVERHANG else probe


def _without_picture(track: Track) -> Probe:
    if (context := track.stream.cctx) is None:
        raise VideoError("the sound is in a codec that FFmpeg cannot decode")
    track.ignore_other_tracks()
    tick, may_jump = track.tick, track.is_stream or track.format == "ogg"
    offsets: list[tuple[int, float]] = []
    keyframes: list[tuple[float, int, int, int, int]] = []
    offset, end, due = -(track.start_time or 0.0), 0.0, -math.inf
    for number, packet in enumerate(track.packets()):
        stamp = packet.pts
        time = end if stamp is None else stamp * tick + offset
        if may_jump and not -_BACKWARD_JUMP < time - end < _FORWARD_JUMP:
            offset, time = offset + end - time, end
        if not number or offset != offsets[-1][1]:
            offsets.append((number, offset))
        if time >= due and (not number or None not in (stamp, packet.pos)):
            check_length(time)
            keyframes.append((time, number, packet.pos or 0, packet.size, stamp or 0))
            due = time + _KEYFRAME_SPACING
        end = time + (packet.duration or 0) * tick
    if end <= 0:
        track.refuse("no sound could be read: the data is missing or damaged")
    # Reckoned from the bytes, as when the links of a chained Ogg differ in their rate.
    whole = end * track.source.size / (packet.pos or track.source.size)
    return Probe(
        seconds=end,
        start=0.0,
        width=0,
        height=0,
        codec=context.codec.canonical_name,
        frame_rate=0.0,
        recorded_at=recorded_at(track),
        damage=((end, whole),) if track.ends_in_errors else (),
        track=NO_PICTURE,
        orientation=Orientation(False, False, False),
        pixel_shape=None,
        fields=False,
        stamps="pts",
        step=0.0,
        ordered=True,
        reordered=False,
        intra=True,
        offsets=tuple(offsets),
        bridges=(),
        keyframes=np.array(keyframes, KEYFRAME),
    )
