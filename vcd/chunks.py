"""Cutting a sequence into chunks of a bounded size."""

from collections.abc import Callable, Iterable, Iterator


def chunked[T](items: Iterable[T], size: Callable[[T], float], limit: float) -> Iterator[list[T]]:
    """Consecutive items whose sizes add up to at most the limit, or else one item alone."""
    chunk: list[T] = []
    total = 0.0
    for item in items:
        weight = size(item)
        if chunk and total + weight > limit:
            yield chunk
            chunk, total = [], 0.0
        chunk.append(item)
        total += weight
    if chunk:
        yield chunk
