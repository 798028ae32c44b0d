"""What a stage asks of each executor."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Trouble:
    """Stands in for the result of an item that could not be worked on."""

    kind: Literal["storage", "crash", "outage"]  # an outage fails the task
    reason: str


class Step(ABC):
    """Runs in a child process of the task, which keeps it for as long as the stage lasts.

    Items decode video, so they are watched for hangs, and may come to a `Trouble`.
    """

    @abstractmethod
    def work(self, item: Any, heartbeat: Callable[[], None]) -> Any: ...

    def finish(self, done: list[tuple[Any, Any]]) -> list[Any]:
        """What to hand on for these items and results. A long task calls this more than once."""
        return [result for _, result in done]


class BulkStep(Step):
    """Decodes nothing, so an item that goes wrong fails its task. Items and results are lists."""

    def finish(self, done: list[tuple[Any, Any]]) -> list[Any]:
        return [each for _, results in done for each in results]
