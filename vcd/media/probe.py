"""What one pass over a file's packets finds out, in a form that the store can keep."""

import json
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple, Self

import numpy as np

from vcd.spans import Span

#: Which of a packet's timestamps tell its time. With neither, durations are added up.
Stamps = Literal["pts", "dts", "none"]
NO_STAMP = -(1 << 62)
#: As `Probe.track`: the first sound track keeps the time.
NO_PICTURE = -1

#: `number` counts the track's packets; `position`, `size` and `stamp` recognise one after a seek.
KEYFRAME = np.dtype(
    [("time", "<f8"), ("number", "<i8"), ("position", "<i8"), ("size", "<i8"), ("stamp", "<i8")]
)


class Orientation(NamedTuple):
    """What turns a decoded picture upright, in this order."""

    transposed: bool
    mirrored: bool
    upside_down: bool


@dataclass(frozen=True)
class Probe:
    seconds: float  # the end of the last picture
    start: float  # the first picture
    width: int  # as shown
    height: int
    codec: str
    frame_rate: float  # the usual one, which pauses do not lower
    recorded_at: datetime | None
    damage: tuple[Span, ...]
    track: int
    orientation: Orientation
    pixel_shape: float | None  # where the container overrules the codec
    fields: bool  # whether the two fields of a picture may come in a packet each
    stamps: Stamps
    step: float  # seconds for a packet that has neither stamp nor duration
    ordered: bool  # whether a packet's time is that of its own picture
    reordered: bool  # whether packets are stored out of time order
    intra: bool  # whether every picture decodes on its own
    offsets: tuple[tuple[int, float], ...]  # from this packet on, add this to a stamp's seconds
    bridges: tuple[tuple[int, int], ...]  # ranges of bytes that the demuxer must be led across
    keyframes: np.ndarray = field(repr=False, compare=False)
    timecode: float | None = None  # of the first picture, in seconds since midnight

    @property
    def has_picture(self) -> bool:
        return self.track != NO_PICTURE

    def to_bytes(self) -> bytes:
        facts = {name: value for name, value in vars(self).items() if name != "keyframes"}
        # Differences of like bytes compress well.
        steps = np.diff(
            self.keyframes.view("<i8").reshape(-1, KEYFRAME.itemsize // 8), axis=0, prepend=0
        )
        header = json.dumps(facts, default=datetime.isoformat).encode()
        return zlib.compress(header + b"\n" + steps.view(np.uint8).T.tobytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, table = zlib.decompress(data).split(b"\n", 1)
        facts = json.loads(header)
        for name in ("damage", "offsets", "bridges"):
            facts[name] = tuple(map(tuple, facts[name]))
        facts["orientation"] = Orientation(*facts["orientation"])
        facts["recorded_at"] = facts["recorded_at"] and datetime.fromisoformat(facts["recorded_at"])
        steps = np.frombuffer(table, np.uint8).reshape(KEYFRAME.itemsize, -1).T.copy().view("<i8")
        return cls(**facts, keyframes=steps.cumsum(axis=0).view(KEYFRAME).ravel())
