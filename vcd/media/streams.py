"""What a file holds beside the bare pictures: their depth, and the other tracks."""

import json
from typing import NamedTuple, Self


class Stream(NamedTuple):
    """A track of sound, subtitles or data."""

    number: int  # FFmpeg's index among all the file's streams
    codec: str
    language: str | None = None  # as tagged
    channels: int = 0
    sample_rate: int = 0


class Streams(NamedTuple):
    """Of one programme, where a broadcast has several; otherwise of the whole file."""

    frame_rate: float
    bit_depth: int  # of one colour component
    is_hdr: bool = False
    has_palette: bool = False  # at most 256 colours, as in a GIF
    has_transparency: bool = False
    has_captions: bool = False  # closed ones, inside the picture track
    sound: tuple[Stream, ...] = ()
    subtitles: tuple[Stream, ...] = ()
    data: tuple[Stream, ...] = ()  # such as a camera's GPS; not a timecode
    unread_pictures: int = 0  # further moving picture tracks that are not searched
    programme: int | None = None  # its number, if the file has several
    other_programmes: tuple[int, ...] = ()

    def to_json(self) -> str:
        return json.dumps(self._asdict())

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        for name in ("sound", "subtitles", "data"):
            fields[name] = tuple(Stream(*stream) for stream in fields[name])
        return cls(**fields | {"other_programmes": tuple(fields["other_programmes"])})
