"""What Spark's Python workers run. They import little, so that they start fast."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from vcd.spark.task import Orders, run_task

#: Gets a number and all the values that were handed on under it.
Reduce = Callable[[int, list[Any]], Iterable[Any]]


def map_partition(
    orders: Orders, done: Any, tasks: Iterable[tuple[list[bytes], float]]
) -> Iterator[bytes]:
    for items, cost in tasks:
        yield from run_task(orders, items)
        done.add(cost)


def reduce_partition(reduce: Reduce, pairs: Iterable[tuple[int, Any]]) -> Iterator[Any]:
    groups = defaultdict(list)
    for number, value in pairs:
        groups[number].append(value)
    for number, values in groups.items():
        yield from reduce(number, values)
