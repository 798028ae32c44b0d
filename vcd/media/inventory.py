"""Reading a file's `Streams` from its header and its first packets."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import Any, cast

import av
from av.sidedata.sidedata import Type as SideDataType
from av.stream import Disposition

from vcd.media.damage import unit_length_bytes
from vcd.media.picture import HDR_TRANSFERS
from vcd.media.probe import Probe
from vcd.media.programmes import films_of, packets_of
from vcd.media.source import ByteSource
from vcd.media.streams import Stream, Streams
from vcd.media.successors import unlisted_pictures
from vcd.media.track import Track

_FIRST_FRAMES = 3
_FIRST_PACKETS = 5000
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own pass over WebM's alpha
_MVC_SLICE = 20  # a type of H.264 unit


def sound_tracks(source: ByteSource, probe: Probe) -> list[int]:
    """Each one's `Stream.number`."""
    with closing(Track(source, probe.track)) as track:
        return [
            s.index for s in _own_streams(track, _programmes_present(track)) if s.type == "audio"
        ]


def read_streams(source: ByteSource, probe: Probe) -> Streams:
    if not probe.has_picture:
        with closing(Track(source, probe.track)) as track:
            tracks = list(track.container.streams.audio)
            sounds, _ = _first_packets(track, tracks, [])
            return Streams(0.0, 0, sound=tuple(_sound(s, sounds.get(s.index)) for s in tracks))
    with closing(Track(source, probe.track)) as track:
        frames, is_layered = _first_frames(track)
    with closing(Track(source, probe.track)) as track:
        programmes = _programmes_present(track)
        own = _own_streams(track, programmes)
        films = {track.container.streams.video[n].index for n in films_of(track.container)}
        others = [s for s in own if s.index in films and s.index != track.stream.index]
        sounds, counts = _first_packets(track, [s for s in own if s.type == "audio"], others)
        first, moving = frames[0], sum(counts[stream.index] != 1 for stream in others)
        return Streams(
            frame_rate=probe.frame_rate,
            bit_depth=max(component.bits for component in first.format.components),
            is_hdr=first.color_trc in HDR_TRANSFERS,
            has_palette=first.format.has_palette or probe.codec == "gif",
            has_transparency=_is_transparent(first),
            has_captions=any(f.side_data.get(SideDataType.A53_CC) is not None for f in frames),
            sound=tuple(_sound(s, sounds.get(s.index)) for s in own if s.type == "audio"),
            subtitles=tuple(_listed(s) for s in own if s.type == "subtitle"),
            data=tuple(_listed(s) for s in own if _is_data(s)),
            unread_pictures=is_layered + moving + unlisted_pictures(track),
            programme=track.programme if programmes else None,
            other_programmes=tuple(n for n in programmes if n != track.programme),
        )


def _first_frames(track: Track) -> tuple[list[av.VideoFrame], bool]:
    """Also whether the track holds a second layer, such as the other eye."""
    track.ignore_other_tracks()
    context = track.open_decoder({"skip_loop_filter": "all"})
    has_alpha = {k.lower(): v for k, v in track.stream.metadata.items()}.get("alpha_mode") == "1"
    if has_alpha and (name := _ALPHA_DECODERS.get(context.name)) in av.codecs_available:
        context = cast(av.VideoCodecContext, av.CodecContext.create(name, "r"))
    is_layered = bool(track.stream.disposition & Disposition.multilayer)
    frames: list[av.VideoFrame] = []
    for packet in track.packets():
        is_layered = is_layered or _has_second_layer(track.stream, bytes(packet))
        with suppress(av.FFmpegError):
            frames += context.decode(packet)
        if len(frames) >= _FIRST_FRAMES:
            break
    with suppress(av.FFmpegError):
        frames += context.decode(None)
    return frames or track.refuse("no picture could be decoded"), is_layered


def _has_second_layer(stream: av.VideoStream, packet: bytes) -> bool:
    codec = stream.cctx.codec.canonical_name
    if codec not in ("h264", "hevc"):
        return False
    headers = (int.from_bytes(unit[:2]) for unit in _units(packet, unit_length_bytes(stream)))
    if codec == "h264":
        return any(header >> 8 & 0x1F == _MVC_SLICE for header in headers)
    return any(header >> 9 < 32 and header >> 3 & 0x3F for header in headers)  # a slice's layer


def _units(packet: bytes, width: int) -> Iterator[bytes]:
    """They follow start codes, or else lengths of `width` bytes."""
    if not width:
        yield from packet.split(b"\0\0\1")[1:]
    at = 0
    while width and (length := int.from_bytes(packet[at : at + width])):
        at += width + length
        if at <= len(packet):
            yield packet[at - length : at]


def _is_transparent(frame: av.VideoFrame) -> bool:
    may_be = frame.format.has_palette or any(c.is_alpha for c in frame.format.components)
    # Converting deeper samples may round opaque down by one.
    return may_be and bool(frame.to_ndarray(format="rgba")[..., 3].min() < 254)


def _programmes_present(track: Track) -> list[int]:
    """Their numbers, if there are several. A recorder may announce some that it left out."""
    if not track.is_multiplex:
        return []
    videos = track.container.streams.video
    absent = {videos[n].index: number for number, p in track.programmes.items() for n in p.films}
    with track.reopened() as container:
        for packet in packets_of(container, set(absent)):
            seen = absent.get(packet.stream_index)
            if not (absent := {index: n for index, n in absent.items() if n != seen}):
                break
    present = [number for number in track.programmes if number not in absent.values()]
    return present if len(present) > 1 else []


def _own_streams(track: Track, present: list[int]) -> list[av.stream.Stream]:
    """What belongs to no programme with a picture, as radio does, is listed with the first."""
    if track.programme is None:
        return list(track.container.streams)
    own = track.programmes[track.programme].streams
    announced = {index for programme in track.programmes.values() for index in programme.streams}
    is_first = track.programme == min(present, default=track.programme)
    return [
        stream
        for stream in track.container.streams
        if stream.index in own or (is_first and stream.index not in announced)
    ]


def _first_packets(
    track: Track, sounds: list[Any], pictures: list[Any]
) -> tuple[dict[int, av.AudioFrame], Counter[int]]:
    """The first frame of each sound, as headers may not describe it; and packets by track."""
    frames: dict[int, av.AudioFrame] = {}
    counts = Counter[int]()
    unheard = {stream.index: stream.cctx for stream in sounds if stream.cctx is not None}
    with suppress(av.FFmpegError, IndexError):
        for packet in islice(track.container.demux(), _FIRST_PACKETS):
            if not unheard and all(counts[stream.index] > 1 for stream in pictures):
                break
            index = packet.stream_index
            counts[index] += packet.size > 0
            with suppress(av.FFmpegError):
                if index in unheard and (decoded := unheard[index].decode(packet)):
                    frames[index] = decoded[0]
                    del unheard[index]
    track.source.check()
    return frames, counts


def _listed(stream: av.stream.Stream) -> Stream:
    codec = stream.cctx.codec.canonical_name if stream.cctx else stream.name
    language = None if stream.language == "und" else stream.language
    return Stream(stream.index, codec or "unknown", language or None)


def _sound(stream: Any, frame: av.AudioFrame | None) -> Stream:
    if (described := frame or stream.cctx) is None:
        return _listed(stream)
    channels = described.layout.nb_channels
    return _listed(stream)._replace(channels=channels, sample_rate=described.sample_rate or 0)


def _is_data(stream: av.stream.Stream) -> bool:
    is_timecode = "timecode" in stream.metadata and stream.frames <= 1
    return stream.type in ("data", "unknown") and not is_timecode
