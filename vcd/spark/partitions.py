"""What Spark's Python workers run. They import little, so that they start fast."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from vcd.spark.task import Orders, run_task


def map_partition(
    orders: Orders, done: Any, tasks: Iterable[tuple[list[bytes], float]]
) -> Iterator[bytes]:
    for items, cost in tasks:
        yield from run_task(orders, items)
        done.add(cost)


def reduce_partition(
    reduce: Callable[[list[Any]], Any], pairs: Iterable[tuple[int, Any]]
) -> list[tuple[int, Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return [(key, reduce(values)) for key, values in groups.items()]


def reduce_part(
    reduce: Callable[[list[Any]], Iterable[Any]], pairs: Iterable[tuple[int, Any]]
) -> Iterable[Any]:
    values = [value for _, value in pairs]
    return reduce(values) if values else []
