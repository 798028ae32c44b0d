import heapq
import random

import pytest

from vcd.spark.packing import pack


@pytest.mark.parametrize("seed", range(10))
def test_cores_finish_together_on_few_tasks(seed):
    rng = random.Random(seed)
    cores = rng.choice([2, 8, 32])
    work = [(number, rng.choice([0.02, 0.5, 4])) for number in range(200 * cores)]
    tasks = [work[task] for task in pack([cost for _, cost in work], cores, 30)]
    assert [entry for task in tasks for entry in task] == work
    loads, clocks = [sum(cost for _, cost in task) for task in tasks], [0.0] * cores
    for load in loads:
        heapq.heapreplace(clocks, clocks[0] + load)
    assert max(loads) <= 30
    assert max(clocks) <= 1.03 * sum(loads) / cores
    assert len(tasks) <= 20 * cores


def test_a_little_work_is_still_shared():
    assert list(pack([0.125] * 4, 2, 30)) == [slice(0, 2), slice(2, 4)]
