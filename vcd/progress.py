"""How a run says how far it has come."""

from collections.abc import Callable

#: Called with a stage's name, the work done and the work in all, from any thread.
Progress = Callable[[str, float, float], None]


def silent(stage: str, done: float, total: float) -> None:
    """Report nothing."""
