"""One occurrence of a copy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from vcd.spans import Span

SIDES = ("query", "video")
TIMES = ("query_start", "query_end", "video_start", "video_end")
#: The most that a match scores if it only looks alike, and no motion bears it out.
UNPROVEN_SCORE = 0.5

#: What a method compares.
EvidenceKind = Literal["picture", "sound"]


class Box(NamedTuple):
    """A rectangle, in fractions of the picture as a player shows it."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)


@dataclass(frozen=True)
class Match:
    """A stretch of a query that a stretch of a video shows. Times are on a player's clock.

    The edit is told from the query to the video: mirrored left to right first, then turned
    clockwise by `rotation` degrees. A method that does not measure it leaves it as None.
    Both spans ascend. If it is played `backwards`, the query's start is shown at the video's end.
    """

    query_start: float
    query_end: float
    video_start: float
    video_end: float
    score: float
    mirrored: bool | None = None
    rotation: float | None = None
    query_box: Box | None = None
    video_box: Box | None = None
    still: bool = False  # only looks were compared, so it scores UNPROVEN_SCORE at most
    query_programme: int | None = None  # its number, in a broadcast that has several
    video_programme: int | None = None
    backwards: bool = False
    evidence: Literal["picture", "sound", "both"] = "picture"
    #: The video's sound beside the query's. None if the query has none, or nothing listened.
    sound: Literal["same", "different", "silent"] | None = None
    sound_differences: tuple[Span, ...] = ()  # on the query's clock
    pitch: float | None = None  # semitones by which the video's sound is higher, if it agrees

    @property
    def speed(self) -> float:
        """How many times faster the video plays the stretch than the query does."""
        return (self.query_end - self.query_start) / (self.video_end - self.video_start)

    @property
    def spans(self) -> tuple[Span, Span]:
        return (self.query_start, self.query_end), (self.video_start, self.video_end)

    def query_time(self, video_time: float) -> float:
        played = self.video_end - video_time if self.backwards else video_time - self.video_start
        return self.query_start + played * self.speed

    def video_time(self, query_time: float) -> float:
        played = (query_time - self.query_start) / self.speed
        return self.video_end - played if self.backwards else self.video_start + played

    def query_span(self, start: float, end: float) -> Span:
        """What this stretch of the video shows."""
        first, last = self.query_time(start), self.query_time(end)
        return (last, first) if self.backwards else (first, last)

    def video_span(self, start: float, end: float) -> Span:
        """Where this stretch of the query is shown."""
        first, last = self.video_time(start), self.video_time(end)
        return (last, first) if self.backwards else (first, last)

    def part(self, query_start: float, query_end: float) -> Match:
        """Another stretch of the same line."""
        times = query_start, query_end, *self.video_span(query_start, query_end)
        return replace(self, **dict[str, Any](zip(TIMES, times, strict=True)))


def programme_id(row: Mapping[str, Any], side: str) -> str:
    """Names one side of a row of `matches`: its content id, and `#` and the programme if any."""
    number = row.get(f"{side}_programme")
    return row[f"{side}_id"] + ("" if number is None else f"#{number}")


def box_of(row: Mapping[str, Any], side: str) -> Box | None:
    """The copied rectangle on one side of a row of `matches`, if the method measured it."""
    edges = [row[f"{side}_{edge}"] for edge in Box._fields]
    return None if None in edges else Box(*edges)
