"""Progress as bars on a terminal, and as plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

import rich.progress

from vcd.cli.text import console, say
from vcd.progress import Progress
from vcd.wording import clock

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def shown_progress() -> Iterator[Progress]:
    screen = console(sys.stderr)
    if not screen.is_interactive:
        yield LogLines()
        return
    bars = rich.progress.Progress(
        rich.progress.SpinnerColumn(finished_text="✓"),
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=screen,
        speed_estimate_period=600,  # work arrives in lumps, a task at a time
        refresh_per_second=4,
    )
    tasks: dict[str, rich.progress.TaskID] = {}
    lock = Lock()

    def show(stage: str, done: float, total: float) -> None:
        with lock:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage.capitalize(), total=total)
            bars.update(tasks[stage], completed=done, total=total)

    with bars:
        yield show


class LogLines:
    """A line when a stage starts, when it ends, and now and then in between."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now, self._lock = now, Lock()
        self._started: dict[str, tuple[float, float]] = {}
        self._last_line: dict[str, tuple[float, bool]] = {}

    def __call__(self, stage: str, done: float, total: float) -> None:
        with self._lock:
            now, finished = self._now(), done >= total
            if stage in self._last_line:
                when, was_finished = self._last_line[stage]
                is_due = not finished and now - when >= _SECONDS_BETWEEN_LINES
                if finished == was_finished and not is_due:
                    return
            self._last_line[stage] = now, finished
            began, done_then = self._started.setdefault(stage, (now, done))
            if finished:
                state = f"done in {clock(now - began)}"
            elif done > done_then:
                left = (now - began) * (total - done) / (done - done_then)
                state = f"{done / total:.0%}, {clock(left)} left"
            else:
                state = f"{done / total:.0%}"
            say(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {stage}: {state}", file=sys.stderr)
