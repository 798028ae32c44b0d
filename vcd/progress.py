"""How a run says how far it has come."""

from collections.abc import Callable

#: Called with a stage's name, the work done and the work in all, from any thread.
Progress = Callable[[str, float, float], None]


def silent(stage: str, done: float, total: float) -> None:
    """Report nothing."""


class Meter:
    """One stage's count of work, which may learn of more work as it goes."""

    def __init__(self, progress: Progress, stage: str, total: float = 0.0) -> None:
        self._progress, self._stage = progress, stage
        self.done, self.total = 0.0, total

    def reach(self, done: float) -> None:
        # Sums of the same costs in another order differ in their last digits.
        self.done = self.total if done > self.total * (1 - 1e-9) else done
        self._progress(self._stage, self.done, self.total)
