"""How well reported matches agree with true copies. A figure with nothing to measure is NaN."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from vcd.spans import Span, length

QUERY, VIDEO = SIDES = 0, 1


@dataclass(frozen=True)
class Copy:
    """A true copy or a reported match. Only matches need a score, and only truths a label."""

    query: str
    video: str
    query_start: float
    query_end: float
    video_start: float
    video_end: float
    score: float = 1.0
    label: str = ""

    @property
    def pair(self) -> tuple[str, str]:
        return self.query, self.video

    def span(self, side: int) -> Span:
        if side == QUERY:
            return self.query_start, self.query_end
        return self.video_start, self.video_end


class CurvePoint(NamedTuple):
    """Precision and recall of the matches that score at least `score`."""

    score: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Accuracy:
    copies: int
    found: int
    matches: int
    false_alarms: int
    recall: float
    precision: float
    top_k: float
    frame_precision: float
    frame_recall: float
    micro_ap: float
    boundary_median: float
    boundary_p90: float


Copies = Sequence[Copy]


def measure(truths: Copies, matches: Copies, k: int = 3) -> Accuracy:
    right, false = judge(truths, matches)
    errors = boundary_errors(truths, right)
    frame_precision, frame_recall = frame_precision_recall(truths, matches)
    return Accuracy(
        copies=len(truths),
        found=len(errors),
        matches=len(matches),
        false_alarms=len(false),
        recall=_ratio(len(errors), len(truths)),
        precision=_ratio(len(right), len(matches)),
        top_k=top_k_hit_rate(truths, matches, k),
        frame_precision=frame_precision,
        frame_recall=frame_recall,
        micro_ap=micro_ap(truths, matches),
        boundary_median=float(np.median(errors or nan)),
        boundary_p90=float(np.quantile(errors or nan, 0.9)),
    )


def overlap(a: Copy, b: Copy) -> bool:
    """Whether two copies of one pair share time in both videos."""
    return all(_clipped(a.span(side), b.span(side)) for side in SIDES)


def is_covered(copy: Copy, others: Copies) -> bool:
    """Whether others of its pair cover at least half of the copy, in both videos."""
    return all(2 * _shared(copy, others, side) >= length([copy.span(side)]) for side in SIDES)


def judge(truths: Copies, matches: Copies) -> tuple[list[Copy], list[Copy]]:
    """The right matches, and the false: mostly outside every copy, or repeating a better match."""
    truths_of, right_of = _by_pair(truths), _by_pair([])
    false = []
    for match in _best_first(matches):
        is_true = any(is_covered(match, [truth]) for truth in truths_of[match.pair])
        if is_true and not any(is_covered(match, [better]) for better in right_of[match.pair]):
            right_of[match.pair].append(match)
        else:
            false.append(match)
    return [match for same in right_of.values() for match in same], false


def found(truths: Copies, right: Copies) -> list[Copy]:
    """The true copies that the right matches cover."""
    right_of = _by_pair(right)
    return [truth for truth in truths if is_covered(truth, right_of[truth.pair])]


def boundary_errors(truths: Copies, right: Copies) -> list[float]:
    """For each copy found, the worst of the four ends of the match that overlaps it most."""
    right_of = _by_pair(right)
    errors = []
    for truth in found(truths, right):
        best = max(right_of[truth.pair], key=lambda match: _shared(truth, [match], QUERY))
        misses = [np.subtract(best.span(side), truth.span(side)) for side in SIDES]
        errors.append(float(np.abs(misses).max()))
    return errors


def top_k_hit_rate(truths: Copies, matches: Copies, k: int) -> float:
    """The share of copied queries with a right video among their `k` best videos."""
    matches_of = grouped(_best_first(matches), lambda match: match.query)
    hits = []
    for query, wanted in grouped(truths, lambda truth: truth.query).items():
        best_videos = list(dict.fromkeys(match.video for match in matches_of[query]))[:k]
        hits.append(any(truth.video in best_videos for truth in wanted))
    return _ratio(sum(hits), len(hits))


def frame_precision_recall(truths: Copies, matches: Copies) -> tuple[float, float]:
    """Over the frames of the archive's videos, whichever part of the query they are given to."""
    wanted, claimed = _total(truths, VIDEO), _total(matches, VIDEO)
    both = wanted + claimed - _total([*truths, *matches], VIDEO)
    return _ratio(max(both, 0), claimed), _ratio(max(both, 0), wanted)


def copy_curve(truths: Copies, matches: Copies) -> list[CurvePoint]:
    """Precision and recall in whole copies, at each score from the highest down."""
    right, false = judge(truths, matches)
    right_of = _by_pair(right)
    found_at = []
    for truth in found(truths, right):
        parts = [match for match in right_of[truth.pair] if overlap(match, truth)]
        enough = next(n for n in range(len(parts)) if is_covered(truth, parts[: n + 1]))
        found_at.append(parts[enough].score)
    scores = np.unique([match.score for match in matches])[::-1]
    rights, falses, founds = (
        len(values) - np.searchsorted(np.sort(values), scores)
        for values in ([m.score for m in right], [m.score for m in false], found_at)
    )
    return [
        CurvePoint(float(score), float(r / (r + f)), _ratio(int(n), len(truths)))
        for score, r, f, n in zip(scores, rights, falses, founds, strict=True)
    ]


def segment_curve(truths: Copies, matches: Copies) -> Iterator[CurvePoint]:
    """Precision and recall in seconds, each the geometric mean over the two videos."""
    truths_of = _by_pair(truths)
    wanted = [_total(truths, side) for side in SIDES]
    right, claimed = [0.0, 0.0], [0.0, 0.0]
    right_spans: dict[Hashable, list[Span]] = defaultdict(list)
    claimed_spans: dict[Hashable, list[Span]] = defaultdict(list)
    for score, tied in groupby(_best_first(matches), lambda match: match.score):
        for match, side in product(tied, SIDES):
            claimed[side] += _add(claimed_spans[match.pair, side], [match.span(side)])
            true_parts = _shared_spans(match, truths_of[match.pair], side)
            right[side] += _add(right_spans[match.pair, side], true_parts)
        hit, said, true = (sqrt(query * video) for query, video in (right, claimed, wanted))
        yield CurvePoint(score, _ratio(hit, said), _ratio(hit, true))


def micro_ap(truths: Copies, matches: Copies) -> float:
    """The area under the segment curve, as in the 2022 Video Similarity Challenge."""
    area = reached = 0.0
    for _, precision, recall in segment_curve(truths, matches):
        if recall > reached:
            area, reached = area + (recall - reached) * precision, recall
    return area if truths else nan


def grouped(copies: Copies, key: Callable[[Copy], Hashable]) -> dict[Hashable, list[Copy]]:
    """A missing key gives an empty list."""
    groups = defaultdict(list)
    for copy in copies:
        groups[key(copy)].append(copy)
    return groups


def _by_pair(copies: Copies) -> dict[Hashable, list[Copy]]:
    return grouped(copies, lambda copy: copy.pair)


def _best_first(matches: Copies) -> list[Copy]:
    return sorted(matches, key=lambda match: -match.score)


def _clipped(span: Span, bounds: Span) -> Span | None:
    start, end = max(span[0], bounds[0]), min(span[1], bounds[1])
    return (start, end) if start < end else None


def _add(spans: list[Span], more: list[Span]) -> float:
    """Extend the spans, and return the seconds gained."""
    before = length(spans)
    spans += more
    return length(spans) - before


def _shared_spans(copy: Copy, others: Copies, side: int) -> list[Span]:
    touching = (other.span(side) for other in others if overlap(other, copy))
    return [part for span in touching if (part := _clipped(span, copy.span(side)))]


def _shared(copy: Copy, others: Copies, side: int) -> float:
    return length(_shared_spans(copy, others, side))


def _total(copies: Copies, side: int) -> float:
    return sum(length(copy.span(side) for copy in same) for same in _by_pair(copies).values())


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else nan
