"""Stretches of one video, and sets of them."""

from collections.abc import Iterable, Iterator

Span = tuple[float, float]  # start and end, in seconds


def within(time: float, span: Span) -> bool:
    return span[0] <= time <= span[1]


def duration(span: Span) -> float:
    return span[1] - span[0]


def gap_between(span: Span, other: Span) -> float:
    """Negative if they overlap."""
    return max(span[0], other[0]) - min(span[1], other[1])


def share_of(span: Span, other: Span) -> float:
    """How much of `span` lies in `other`; negative if they are apart."""
    return (1e-6 - gap_between(span, other)) / (duration(span) + 1e-6)


def united(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """In order, with those joined that overlap or lie within `gap` of each other."""
    union: list[Span] = []
    for start, end in sorted(spans):
        if union and start <= union[-1][1] + gap:
            union[-1] = union[-1][0], max(union[-1][1], end)
        else:
            union.append((start, end))
    return union


def length(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in united(spans))


def outside(span: Span, holes: Iterable[Span]) -> Iterator[Span]:
    start, end = span
    for first, last in united(holes):
        if last > start and first < end:
            if first > start:
                yield start, first
            start = last
    if start < end:
        yield start, end
