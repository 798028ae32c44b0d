"""Opening the picture track of a file with FFmpeg, which is allowed to open nothing else."""

from collections.abc import Iterator
from typing import Any, NoReturn, cast

import av
from av.container import Flags, InputContainer
from av.stream import Discard, Disposition

from vcd.video import kinds
from vcd.video.errors import NotVideo, VideoError
from vcd.video.limits import MAX_PIXELS, check_size
from vcd.video.source import Source

_NO_OTHER_FILES = {"protocol_whitelist": "none"}
_NO_DECODING = {"codec_whitelist": "none"}  # FFmpeg would decode some frames just to describe them
_NOT_THE_FILM = Disposition.attached_pic | Disposition.timed_thumbnails
_TEXT_ART = ("tty", "bin", "xbin", "adf", "idf")
_ERRORS_IN_A_ROW = 1000


class Track:
    def __init__(self, source: Source, index: int | None = None) -> None:
        self.source = source
        self.container = self._open()
        self.format = self.container.format.name
        try:
            self.stream = self._choose() if index is None else self.container.streams.video[index]
        except BaseException:
            self.close()
            raise
        self.index = self.container.streams.video.index(self.stream)
        self.tick = float(self.stream.time_base or 1)
        self.errors = 0  # how often the demuxer has refused to go on
        for other in self.container.streams:
            if other is not self.stream:
                other.discard = Discard.all

    def packets(self) -> Iterator[av.Packet]:
        """From wherever the last seek left off to the end, past whatever cannot be read."""
        failures = 0
        while failures < _ERRORS_IN_A_ROW:
            try:
                for packet in self.container.demux(self.stream):
                    self.source.check()
                    if packet.size:
                        failures = 0
                        yield packet
                break
            except av.FFmpegError:
                failures += 1
                self.errors += 1
        self.source.check()

    def close(self) -> None:
        self.container.close()

    def refuse(self, reason: str) -> NoReturn:
        self.source.check()
        raise (VideoError if kinds.named_as_video(self.source.location) else NotVideo)(reason)

    def _open(self) -> InputContainer:
        self.source.seek(0)
        head = self.source.read(2048)
        self.source.check()
        if kind := kinds.kind_by_content(head):
            raise NotVideo(kind)
        self.source.seek(0)
        try:
            container = av.open(
                cast(Any, self.source),
                "r",
                container_options=_NO_OTHER_FILES | _NO_DECODING,
                options={"max_pixels": str(MAX_PIXELS)},
                metadata_errors="replace",
                buffer_size=1 << 16,
            )
        except av.FFmpegError:
            self.refuse(kinds.why_unreadable(head))
        container.flags &= ~Flags.gen_pts.value  # its guesses are wrong for H.264 and HEVC
        return container

    def _choose(self) -> av.VideoStream:
        self.source.check()
        if self.format.endswith("_pipe") or self.format == "image2":
            raise NotVideo(kinds.STILL)
        tracks = [s for s in self.container.streams.video if not s.disposition & _NOT_THE_FILM]
        if not tracks or self.format in _TEXT_ART:
            self.refuse("sound only, no picture" if self.container.streams.audio else "no picture")
        tracks = [track for track in tracks if track.codec_context is not None]
        if not tracks:
            raise VideoError("the picture is in a codec that FFmpeg cannot decode")
        track = max(tracks, key=lambda s: (s.frames != 1, s.width * s.height))
        check_size(track.width, track.height)
        return track
