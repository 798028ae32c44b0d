"""Cutting work into tasks by what it is expected to cost."""

from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")

_SMALLEST_TASK = 0.5  # seconds; below this, starting the task costs more than sharing saves
_TASKS_PER_CORE = 6  # at least, so that progress shows and wrong estimates even out


def pack(
    work: list[tuple[T, float]], cores: int, largest: float
) -> Iterator[list[tuple[T, float]]]:
    """Tasks of (item, seconds), in order. They shrink towards the end, so cores finish together."""
    left = sum(cost for _, cost in work)
    usual = min(largest, left / (_TASKS_PER_CORE * cores))
    smallest = min(_SMALLEST_TASK, largest, left / cores)
    task: list[tuple[T, float]] = []
    load = 0.0
    for item, cost in work:
        if task and load + cost > max(smallest, min(usual, left / (2 * cores))):
            yield task
            task, load, left = [], 0.0, left - load
        task.append((item, cost))
        load += cost
    if task:
        yield task


def as_single_items(tasks: list[list[tuple[T, float]]]) -> list[list[tuple[list[T], float]]]:
    """For a `BulkStep`, which takes all of a task's items at once."""
    return [[([item for item, _ in task], sum(cost for _, cost in task))] for task in tasks]
