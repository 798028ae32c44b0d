"""Cutting work into tasks by what it is expected to cost."""

from collections.abc import Iterator, Sequence

_SMALLEST_TASK = 0.5  # seconds; below this, starting the task costs more than sharing saves
_TASKS_PER_CORE = 6  # at least, so that progress shows and wrong estimates even out


def pack(costs: Sequence[float], cores: int, largest: float) -> Iterator[slice]:
    """Consecutive items by their seconds. The last tasks are small, so cores finish together."""
    left = sum(costs)
    usual = min(largest, left / (_TASKS_PER_CORE * cores))
    smallest = min(_SMALLEST_TASK, largest, left / cores)
    first, load = 0, 0.0
    for number, cost in enumerate(costs):
        if number > first and load + cost > max(smallest, min(usual, left / (2 * cores))):
            yield slice(first, number)
            first, load, left = number, 0.0, left - load
        load += cost
    if costs:
        yield slice(first, len(costs))
