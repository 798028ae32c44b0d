"""Sets of stretches of one video."""

from collections.abc import Iterable, Iterator

Span = tuple[float, float]  # start and end, in seconds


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
