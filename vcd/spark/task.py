"""A task's side of the child process: feeding it, watching it, and replacing it."""

import os
import pickle
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from multiprocessing import Pipe
from typing import Any

from vcd.errors import ItemError, UnavailableError, VcdError
from vcd.spark.child import HEARTBEAT
from vcd.spark.daemon import archives_last

Reply = bytes | ItemError | UnavailableError

_ONE_THREAD = dict.fromkeys(
    [
        *(f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")),
        "OPENCV_FOR_THREADS_NUM",
    ],
    "1",
)
# Otherwise glibc hands the memory of each picture back, and has it cleared anew for the next.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(16 << 20)}


@dataclass(frozen=True)
class Stage:
    """What every task of one map stage is told."""

    token: str  # names the mapper, so that a child loads it once
    mapper: bytes = field(repr=False)  # pickled
    timeout: float | None  # None for a mapper that reads no videos
    commit_seconds: float


class _Child:
    def __init__(self) -> None:
        self.environment, self.token = _child_environment(), ""
        their_requests, self._requests = Pipe(duplex=False)
        self._replies, their_replies = Pipe(duplex=False)
        pipes = [their_requests.fileno(), their_replies.fileno()]
        # A fresh interpreter, because the threads of Arrow and its S3 client survive no fork.
        with their_requests, their_replies:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "vcd.spark.child", *map(str, pipes)],
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr,
                pass_fds=pipes,
                env=self.environment,
            )

    def ask(self, action: str, payload: Any, timeout: float | None = None) -> Reply:
        """Raises TimeoutError if the child falls silent, and EOFError if it dies."""
        try:
            self._requests.send((action, payload, timeout))
            while self._replies.poll(timeout):
                if (reply := self._replies.recv_bytes()) != HEARTBEAT:
                    return pickle.loads(reply)
        except OSError:
            raise EOFError from None
        raise TimeoutError

    def end(self) -> str:
        """Stop the child, and say how it ended."""
        self._requests.close()
        self._replies.close()
        self.process.kill()
        code = self.process.wait()
        return (signal.strsignal(-code) if code < 0 else None) or f"exit code {code}"


_child: _Child | None = None  # outlives the task, as Spark's Python worker does


def run_task(stage: Stage, items: list[dict[str, Any]]) -> None:
    done, began = [], time.monotonic()
    for number, item in enumerate(items, 1):
        result = _ask(stage, "map", item, stage.timeout)
        if isinstance(result, ItemError) and stage.timeout:
            result = pickle.dumps(result)
        done.append((item, _checked(result)))
        # A task that is dearer than was reckoned still commits in time.
        if number == len(items) or time.monotonic() - began > stage.commit_seconds:
            _checked(_ask(stage, "commit", done, None))
            done, began = [], time.monotonic()


def _checked(reply: Reply) -> bytes:
    if isinstance(reply, ItemError):
        raise (UnavailableError if reply.kind == "storage" else VcdError)(reply.reason)
    if isinstance(reply, UnavailableError):
        raise reply
    return reply


def _ask(stage: Stage, action: str, payload: Any, timeout: float | None) -> Reply:
    # A child may die of something other than its item, such as a kill, so death gets a second try.
    for _ in range(2):
        child = _ready_child(stage)
        try:
            return child.ask(action, payload, timeout)
        except TimeoutError:
            _end_child()
            return ItemError("crash", f"the decoder hung for {timeout:g} s")
        except EOFError:
            cause = _end_child()
        except BaseException:
            _end_child()
            raise
    return ItemError("crash", f"the {'decoder' if timeout else 'worker'} crashed ({cause})")


def _ready_child(stage: Stage) -> _Child:
    global _child
    if _child and (_child.environment != _child_environment() or _child.process.poll() is not None):
        _end_child()
    _child = _child or _Child()
    if _child.token != stage.token:
        try:
            _child.ask("load", stage.mapper)
        except EOFError:
            raise VcdError(f"a worker could not start ({_end_child()}); see its log") from None
        _child.token = stage.token
    return _child


def _end_child() -> str:
    global _child
    child, _child = _child, None
    return child.end() if child else ""


def _child_environment() -> dict[str, str]:
    paths = os.pathsep.join(dict.fromkeys(filter(None, archives_last(sys.path))))
    return _KEEP_MEMORY | os.environ | _ONE_THREAD | {"PYTHONPATH": paths}
