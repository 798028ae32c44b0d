"""Opening the picture track of a file with FFmpeg, which is allowed to open nothing else."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any, NoReturn, cast

import av
from av.container import Flags, InputContainer
from av.format import Flags as FormatFlags
from av.stream import Discard, Disposition

from vcd.media import kinds
from vcd.media.errors import NotVideo, VideoError
from vcd.media.limits import MAX_PIXELS
from vcd.media.probe import NO_PICTURE
from vcd.media.programmes import announced_programmes, films_of, packets_of
from vcd.media.resync import next_flv_picture, transport_stream_start
from vcd.media.source import ByteSource

_NO_OTHER_FILES = {"protocol_whitelist": "none"}
_NO_DECODING = {"codec_whitelist": "none"}  # FFmpeg would decode some frames just to describe them
_TIMED_BY_DECODING = ("aac", "loas")  # their packets have no times until the rate is known
_TEXT_ART = ("tty", "bin", "xbin", "adf", "idf")
_ERRORS_IN_A_ROW = 1000
_PACKETS_TO_COMPARE = 2000
_PACKETS_TO_START = 100


class Track:
    """The video track with the given index, or else the one that holds the film or programme.

    For the index `NO_PICTURE`, it is the first sound track.
    """

    def __init__(
        self, source: ByteSource, index: int | None = None, programme: int | None = None
    ) -> None:
        self.source, self._wants_sound = source, index == NO_PICTURE
        self.container = self._open(_NO_DECODING)
        self.format = self.container.format.name
        if self._wants_sound and self.format in _TIMED_BY_DECODING:
            self.container.close()
            self.container = self._open({})
        self.is_mp4 = self.format.startswith("mov,")
        flags = FormatFlags(self.container.format.flags)
        self.is_bare = FormatFlags.no_timestamps in flags  # a codec's output, in no container
        #: Made for broadcast: it may be cut and joined at any byte, and its clock may jump.
        self.is_stream = FormatFlags.ts_discont in flags and self.format != "ogg"
        self.programmes = announced_programmes(self.container)
        self.index = self._choose(programme) if index is None else index
        self.stream = self._stream()
        holding = (n for n, each in self.programmes.items() if self.stream.index in each.streams)
        self.programme = next(holding, None)
        self.is_multiplex = self.programme is not None and len(self.programmes) > 1
        self.tick = float(self.stream.time_base or 1)
        self.ends_in_errors = False  # as far as its packets have been read
        self.other_bytes = 0  # of the other tracks' packets that have gone by
        # PyAV has FFmpeg guess missing stamps, which goes wrong for H.264 and where clocks jump.
        cast(Any, self.container).flags &= ~Flags.gen_pts.value

    @property
    def start_time(self) -> float | None:
        """Of the file or, as each has a clock of its own, of the programme's picture and sound."""
        if self.programme is None or len(self.container.programs) < 2:
            start = self.container.start_time
            return None if start is None else start / av.time_base
        # FFmpeg gives a track whose beginning it has not seen that of the file, so look.
        with self.reopened() as container:
            own = self.programmes[self.programme].streams
            timed = own & {s.index for s in (*container.streams.video, *container.streams.audio)}
            first = islice(packets_of(container, timed), _PACKETS_TO_START)
            return min(
                (float(p.pts * p.time_base) for p in first if p.pts is not None), default=None
            )

    @contextmanager
    def reopened(self, options: dict[str, str] = _NO_DECODING) -> Iterator[InputContainer]:
        """The file from its start, without disturbing this reading of it."""
        resume = self.source.tell()
        with closing(self._open(options)) as container:
            yield container
        self.source.check()
        self.source.seek(resume)

    def ignore_other_tracks(self) -> None:
        for other in self.container.streams:
            if other is not self.stream:
                other.discard = Discard.all

    def open_decoder(self, options: dict[str, str]) -> av.VideoCodecContext:
        context = self.stream.cctx
        context.thread_count = 1
        context.options = {"max_pixels": str(MAX_PIXELS), **options}
        try:
            context.open()  # now, since some decoders keep the `skip_frame` they are opened with
        except av.FFmpegError:
            self.refuse(f"the header of the {context.name} track is damaged or of an unknown kind")
        return context

    def packets(self) -> Iterator[av.Packet]:
        """From wherever the last seek left off to the end, past whatever cannot be read."""
        failures, index, reached = 0, self.stream.index, None
        # In a broadcast of one programme, another picture track may be this one's successor.
        may_succeed = self.is_stream and not self.is_multiplex
        while failures < _ERRORS_IN_A_ROW:
            try:
                for packet in self.container.demux():
                    self.source.check()
                    if packet.stream_index != index:
                        rival = may_succeed and isinstance(packet.stream, av.VideoStream)
                        self.other_bytes += 0 if rival else packet.size
                    elif packet.size:
                        failures, reached = 0, packet.pos
                        yield packet
                # One garbled length sends the FLV demuxer past the end.
                if self.format != "flv" or not reached:
                    break
                if not (reached := next_flv_picture(self.source, reached + 1)):
                    break
                self.container.seek(reached, unsupported_byte_offset=True)
            except av.FFmpegError:
                failures += 1
            except IndexError:  # PyAV's way to end a file in which a new track has appeared
                break
        self.ends_in_errors = failures > 0
        self.source.check()

    def close(self) -> None:
        self.container.close()

    def refuse(self, reason: str) -> NoReturn:
        self.source.check()
        if kinds.is_reference_movie(self.source.range(0, 1 << 20)):
            raise NotVideo(kinds.POINTER)
        meant = kinds.meant_as_video(self.source.location, self.head)
        meant |= self._wants_sound and kinds.named_as_sound(self.source.location)
        raise (VideoError if meant else NotVideo)(reason)

    def _stream(self) -> av.VideoStream:
        if self.index != NO_PICTURE:
            return self.container.streams.video[self.index]
        if not self.container.streams.audio:
            raise NotVideo("no sound")
        return cast(av.VideoStream, self.container.streams.audio[0])

    def _open(self, options: dict[str, str]) -> InputContainer:
        self.source.seek(0)
        self.head = self.source.read(kinds.HEAD_BYTES)
        self.source.check()
        if kind := kinds.kind_by_content(self.source.location, self.head):
            raise NotVideo(kind)
        container = self._try(None, options)
        # Any part of a transport stream can be read, but FFmpeg must be told where to begin.
        lost_start = container is None and kinds.named_as_video(self.source.location)
        if lost_start and (start := transport_stream_start(self.source)):
            container = self._try("mpegts", options | {"skip_initial_bytes": str(start)})
        self.source.check()
        return container or self.refuse(kinds.why_unreadable(self.head))

    def _try(self, format_name: str | None, options: dict[str, str]) -> InputContainer | None:
        self.source.seek(0)
        try:
            return av.open(
                cast(Any, self.source),
                "r",
                format_name,
                container_options=_NO_OTHER_FILES | options,
                options={"max_pixels": str(MAX_PIXELS)},
                buffer_size=1 << 16,
            )
        except av.FFmpegError:
            return None

    def _choose(self, programme: int | None) -> int:
        streams = self.container.streams
        if self.format.endswith("_pipe") and self.format != "jpeg_pipe":
            raise NotVideo(kinds.STILL)
        if programme is not None and programme not in self.programmes:
            raise VideoError(f"there is no programme {programme} with a picture")
        films = films_of(self.container) if programme is None else self.programmes[programme].films
        if streams.subtitles and len(streams.subtitles) == len(streams):
            raise NotVideo(kinds.SUBTITLES)
        if not films and streams.audio:
            named = kinds.named_as_video(self.source.location)
            raise (VideoError if named else NotVideo)(kinds.SOUND_ONLY)
        if not films or self.format in _TEXT_ART:
            self.refuse("no picture")
        films = [n for n in films if streams.video[n].cctx is not None]
        if not films:
            self.refuse("the picture is in a codec that FFmpeg cannot decode")
        return films[0] if len(films) == 1 else self._compare(films)

    def _compare(self, films: list[int]) -> int:
        """The largest track among those that carry much of the data: no preview, no title card."""
        with self.reopened({}) as container:
            streams = {n: s for n, s in enumerate(container.streams.video) if n in films}
            counts, sizes = Counter[int](), Counter[int]()
            with suppress(av.FFmpegError, IndexError):
                for packet in islice(container.demux(*streams.values()), _PACKETS_TO_COMPARE):
                    counts[packet.stream_index] += packet.size > 0
                    sizes[packet.stream_index] += packet.size

            def merit(number: int) -> tuple[bool, bool, int, bool]:
                stream = streams[number]
                moves = counts[stream.index] > 1
                weighty = 8 * sizes[stream.index] >= max(sizes.values(), default=0)
                default = bool(stream.disposition & Disposition.default)
                return moves, weighty, stream.cctx.width * stream.cctx.height, default

            return max(streams, key=merit, default=films[0])
