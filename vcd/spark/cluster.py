"""Map and reduce over Spark's executors. Spark is started when the first task needs it."""

from __future__ import annotations

import os
import pickle
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from vcd.chunks import chunked
from vcd.errors import UnavailableError, VcdError, one_line
from vcd.progress import Meter
from vcd.settings.run import RunSettings
from vcd.spark.packing import pack
from vcd.spark.partitions import Reduce, map_partition, reduce_partition
from vcd.spark.step import BulkStep, Step
from vcd.spark.task import Orders

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext

Work = list[tuple[Any, float]]  # items, each with the seconds that it is expected to take

_JOB_BYTES = 64 << 20  # of pickled items, which the JVM holds until their job ends
_S3_VARIABLES = re.compile(
    "AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|(DEFAULT_)?REGION|ENDPOINT_URL(_S3)?"
    "|EC2_METADATA_DISABLED)"
)


class Cluster:
    def __init__(self, settings: RunSettings, uses_s3: bool) -> None:
        self._settings = settings
        self._stack = ExitStack()
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if uses_s3 and _S3_VARIABLES.fullmatch(name)
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @cached_property
    def _context(self) -> SparkContext:
        from vcd.spark.session import spark_context

        return self._stack.enter_context(spark_context(self._settings))

    @property
    def cores(self) -> int:
        with _plain_errors():
            return self._context.defaultParallelism

    def tasks(self, work: Work) -> list[Work]:
        return list(pack(work, self.cores, self._settings.commit_seconds / 2))

    def map(self, step: Step, tasks: list[Work], meter: Meter) -> list[Any]:
        """All that the step hands on, in the order of the tasks."""
        results: list[Any] = []
        with self._orders(step) as orders:
            for job in chunked(map(_pickled, tasks), lambda t: sum(map(len, t[0])), _JOB_BYTES):
                with self._mapped(orders, job, meter) as outputs:
                    for output in outputs.collect():
                        results += pickle.loads(output)
        return results

    def map_reduce(
        self, step: Step, tasks: list[Work], reduces: list[Reduce], parts: int, meter: Meter
    ) -> list[Any]:
        """The step hands on (number, value) pairs, and so does each reduce but the last."""
        job = list(map(_pickled, tasks))
        with self._orders(step) as orders, self._mapped(orders, job, meter) as outputs:
            rdd = outputs.flatMap(pickle.loads)
            for reduce in reduces:
                rdd = rdd.partitionBy(parts, int).mapPartitions(partial(reduce_partition, reduce))
            return rdd.collect()

    @contextmanager
    def _orders(self, step: Step) -> Iterator[Orders]:
        timeout = None if isinstance(step, BulkStep) else self._settings.decoder_timeout
        with _plain_errors():
            broadcast = self._context.broadcast(pickle.dumps(step))
            yield Orders(
                uuid4().hex, broadcast, timeout, self._settings.commit_seconds, self._environment
            )
            broadcast.destroy()

    @contextmanager
    def _mapped(
        self, orders: Orders, job: list[tuple[list[bytes], float]], meter: Meter
    ) -> Iterator[RDD[bytes]]:
        done = self._context.accumulator(0.0)
        with _reporting(lambda: done.value, sum(cost for _, cost in job), meter):
            rdd = self._context.parallelize(job, len(job))
            yield rdd.mapPartitions(partial(map_partition, orders, done))


def _pickled(task: Iterable[tuple[Any, float]]) -> tuple[list[bytes], float]:
    items, costs = zip(*task, strict=True)
    return [pickle.dumps(item) for item in items], sum(costs)


@contextmanager
def _reporting(done: Callable[[], float], total: float, meter: Meter) -> Iterator[None]:
    before, over = meter.done, threading.Event()

    def watch() -> None:
        while not over.wait(0.25):
            meter.reach(before + min(done(), total))  # a task that runs twice counts twice

    meter.reach(before)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
    meter.reach(before + total)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """One line in place of a Java stack trace."""
    from py4j.protocol import Py4JError, Py4JJavaError

    try:
        yield
    except Py4JJavaError as error:
        trace = str(error)
        if ours := re.search(r"^vcd\.errors\.(\w+): (.*)", trace, re.MULTILINE):
            kind = UnavailableError if ours[1] == "UnavailableError" else VcdError
            raise kind(ours[2]) from None
        if "No space left on device" in trace:
            raise UnavailableError("Spark's scratch disk is full") from None
        if "No module named 'vcd'" in trace:
            advice = "install it there, or ship it with --archives"
            raise VcdError(f"the executors' Python has no vcd: {advice}") from None
        pythonic = re.findall(r"^[\w.]*(?:Error|Exception): .*", trace, re.MULTILINE)
        cause = pythonic[0] if pythonic else error.java_exception.getMessage()
        raise VcdError(f"Spark failed: {one_line(cause)}") from None
    except (Py4JError, ConnectionError):
        raise VcdError("Spark's JVM ended unexpectedly; the next run goes on from here") from None
