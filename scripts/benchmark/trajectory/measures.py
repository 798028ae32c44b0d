"""The paper's measures: the rank of the copy, and frame precision and recall (eq. 8)."""

from collections.abc import Iterable, Sequence
from math import inf
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from scripts.benchmark.runner import Found
from scripts.benchmark.trajectory.queries import Query
from vcd.match import Match


class Outcome(NamedTuple):
    """What one query got. Its answer is its best segment in the video that it copies."""

    edit: str
    rank: float  # among each video's best segment; infinite if the answer misses the copy
    precision: float
    recall: float
    false_rows: int


def outcomes(queries: Sequence[Query], found: Iterable[Found]) -> list[Outcome]:
    rows: dict[Path, list[Found]] = {query.path: [] for query in queries}
    for one in sorted(found, key=lambda one: -one.match.score):
        rows[one.query].append(one)
    return [_outcome(query, rows[query.path]) for query in queries]


def _outcome(query: Query, best_first: Sequence[Found]) -> Outcome:
    path, start, end = query.source

    def shared(match: Match) -> float:
        return min(match.video_end, end) - max(match.video_start, start)

    false_rows = sum(one.video != path or shared(one.match) <= 0 for one in best_first)
    answer = next((one.match for one in best_first if one.video == path), None)
    if answer is None or shared(answer) <= 0:
        return Outcome(query.edit, inf, 0.0, 0.0, false_rows)
    rank = len({one.video for one in best_first if one.match.score >= answer.score})
    precision = shared(answer) / (answer.video_end - answer.video_start)
    return Outcome(query.edit, rank, precision, shared(answer) / (end - start), false_rows)


def in_top(results: Iterable[Outcome], k: int) -> float:
    return fmean(result.rank <= k for result in results)


def precision_recall(results: Sequence[Outcome]) -> tuple[float, float]:
    return fmean(r.precision for r in results), fmean(r.recall for r in results)
