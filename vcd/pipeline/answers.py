"""Answers that took decoding to get, which an output keeps for as long as they are asked for."""

import json
from collections.abc import Mapping
from typing import Any

from vcd.chunks import chunked
from vcd.pipeline.run import Run
from vcd.progress import Meter
from vcd.spark.step import Step, Trouble


class Answers:
    """Each has a name that stands for all that it depends on. A failure is not kept."""

    def __init__(self, run: Run, name: str, stage: str) -> None:
        self._run, self._file = run, f"state/{name}.json"
        self._meter = Meter(run.progress, stage)
        with run.folders["output"].parsing(self._file):
            self._known = json.loads(run.folders["output"].read(self._file) or "{}")
        self._asked: set[str] = set()
        self.troubles: dict[str, Trouble] = {}

    def get(self, name: str) -> Any:
        self._asked.add(name)
        return self._known.get(name)

    def work_out(self, step: Step, work: Mapping[str, tuple[Any, float]]) -> None:
        """`work` gives the step's item for each name, and the seconds that it may take."""
        run = self._run
        if not (names := [name for name in work if self.get(name) is None]):
            return
        self._meter.total += sum(work[name][1] for name in names)
        # A long item counts as a short one, so that a wave has work for every core.
        seconds = run.settings.run.commit_seconds
        costs = {name: min(work[name][1], seconds / 4) for name in names}
        for wave in chunked(names, costs.__getitem__, seconds * run.cluster.cores):
            with run.timing("verify"):
                tasks = run.cluster.tasks([work[name] for name in wave])
                results = run.cluster.map(step, tasks, self._meter)
            for name, result in zip(wave, results, strict=True):
                (self.troubles if isinstance(result, Trouble) else self._known)[name] = result
            self._save()
        if self.troubles:
            run.check_sources()

    def forget_unasked(self) -> None:
        if not self._known.keys() <= self._asked:
            self._known = {name: self._known[name] for name in self._known.keys() & self._asked}
            self._save()

    def _save(self) -> None:
        self._run.check_locks()
        self._run.folders["output"].write(self._file, json.dumps(self._known).encode())
