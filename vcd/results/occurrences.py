"""From all that was verified of a query and a video to one row for each occurrence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from vcd.match import Box, Match
from vcd.results.airings.schedule import ScheduleRow
from vcd.results.ignoring import without
from vcd.results.merge import merge_matches
from vcd.results.programme import Programme
from vcd.results.verdicts import Verdicts


class Occurrence(NamedTuple):
    """It stands for a row of `matches` for each pair of files that hold the two programmes."""

    query_key: str
    video_key: str
    match: Match
    speed: float
    query_covered: float
    verdict: str | None
    rows: int  # at most
    best: bool | None = None
    tied_with: str | None = None
    is_repeat: bool = False  # within one file, so it has a row for each file and none for a pair


@dataclass(frozen=True)
class Reporting:
    """What the user has said about which matches count, and how the method's pieces are joined."""

    min_score: float
    verdicts: Verdicts
    exact_ends: bool
    schedule: Sequence[ScheduleRow] = ()

    def occurrences(
        self, query: Programme, video: Programme, pieces: Iterable[Match]
    ) -> list[Occurrence]:
        merged = merge_matches(pieces, self.exact_ends)
        return [each for match in merged for each in self.less_ignored(query, video, match)]

    def less_ignored(self, query: Programme, video: Programme, match: Match) -> list[Occurrence]:
        rests = without(match, query.ignored, video.ignored)
        found = (self.occurrence(query, video, rest) for rest in rests)
        return [each for each in found if each.match.score >= self.min_score]

    def occurrence(self, query: Programme, video: Programme, exact: Match) -> Occurrence:
        match = replace(exact, **{name: rounded(value) for name, value in vars(exact).items()})
        covered = min(1.0, (match.query_end - match.query_start) / query.seconds)
        verdicts = (self.verdicts.on(query.id, each, match) for each in reversed(video.ids))
        verdict = next(filter(None, verdicts), None)
        shares = rounded(exact.speed), rounded(covered)
        return Occurrence(
            query.key, video.key, match, *shares, verdict, query.copies * video.copies
        )


def rounded(value: Any) -> Any:
    """Without the last digits, which differ between processors and would decide tied ranks."""
    if isinstance(value, Box):
        return Box(*map(rounded, value))
    return round(value, 4) if isinstance(value, float) else value
