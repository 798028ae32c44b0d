"""What a map stage does with each of its rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from vcd.errors import ItemError

Heartbeat = Callable[[], None]


class Mapper[Item, Result](ABC):
    """Runs in a child process of the task, which keeps it for as long as the stage lasts."""

    item_type: ClassVar[type]
    #: If so, it is watched for hangs, and an item that goes wrong does not fail the task.
    reads_videos: ClassVar[bool] = True

    @abstractmethod
    def map(self, item: Item, heartbeat: Heartbeat) -> Result | ItemError: ...

    @abstractmethod
    def commit(self, done: list[tuple[Item, Result | ItemError]]) -> None:
        """Append to the stage's table. A long task calls this more than once."""
