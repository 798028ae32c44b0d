"""Running a mapper over a DataFrame, in tasks of about equal cost."""

import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from uuid import uuid4

import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from vcd.chunks import chunked
from vcd.progress import Meter
from vcd.spark.cluster import NOTHING, Batches, Cluster
from vcd.spark.mapper import Mapper
from vcd.spark.packing import pack
from vcd.spark.session import context_of
from vcd.spark.task import Stage, run_task
from vcd.storage.records import schema_of
from vcd.storage.table import Table

_TASKS_A_JOB = 50_000  # since Spark's driver holds every task of a job


def run_mapper(
    cluster: Cluster, mapper: Mapper, items: DataFrame, meter: Meter, spread: str, order: list[str]
) -> Table:
    """Returns the items, whose type has a field `cost` of rough seconds on one core.

    They are partitioned by `spread`, and cut into tasks in `order`. Both are SQL.
    """
    settings, schema = cluster.settings, schema_of(mapper.item_type)
    ordered = items.repartition(F.expr(spread)).sortWithinPartitions(*map(F.expr, order))
    route = partial(_as_tasks, cluster.cores, settings.commit_seconds / 2)
    (plan,) = cluster.write(ordered.select(*schema.names), route, schema)

    timeout = settings.decoder_timeout if mapper.reads_videos else None
    stage = Stage(uuid4().hex, pickle.dumps(mapper), timeout, settings.commit_seconds)
    counts = {file: plan.open(file).metadata().num_row_groups for file in plan.files()}
    meter.total += (cost := plan.total("cost"))
    tasks = ((file, group) for file, count in counts.items() for group in range(count))
    for job in chunked(tasks, lambda _: 1, _TASKS_A_JOB):
        task = partial(_run, stage, plan, job)
        with _reporting(cluster, len(job), cost * len(job) / sum(counts.values()), meter):
            cluster.tasks(len(job), task, NOTHING).collect()
    return plan


def _as_tasks(cores: int, largest: float, batches: Batches) -> Iterator[tuple[int, pa.Table]]:
    """A row group for each task."""
    if received := list(batches):
        items = pa.Table.from_batches(received)
        yield from ((0, items[task]) for task in pack(items["cost"].to_pylist(), cores, largest))


def _run(stage: Stage, plan: Table, tasks: list[tuple[str, int]], number: int) -> list[pa.Table]:
    file, group = tasks[number]
    run_task(stage, plan.open(file).read(group).to_pylist())
    return []


@contextmanager
def _reporting(cluster: Cluster, tasks: int, cost: float, meter: Meter) -> Iterator[None]:
    before, over, context = meter.done, threading.Event(), context_of(cluster.session)

    def watch() -> None:
        with suppress(Py4JError, OSError):  # the job will say so too
            while context and not over.wait(0.5):
                tracker = context.statusTracker()
                for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()):
                    if stage and stage.numTasks == tasks:
                        meter.reach(before + cost * min(stage.numCompletedTasks / tasks, 0.99))

    meter.reach(before)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
    meter.reach(before + cost)
