"""One occurrence of a copy."""

from dataclasses import dataclass
from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle, in fractions of the picture as a player shows it."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0


@dataclass(frozen=True)
class Match:
    """A stretch of a query that a stretch of a video shows. Times are on a player's clock.

    The edit is told from the query to the video: mirrored left to right first, then turned
    clockwise by `rotation` degrees. A method that does not measure it leaves it as None.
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
    still: bool = False

    @property
    def speed(self) -> float:
        """How many times faster the video plays the stretch than the query does."""
        return (self.query_end - self.query_start) / (self.video_end - self.video_start)
