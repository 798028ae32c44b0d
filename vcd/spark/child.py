"""The process in which steps run, so that a decoder's crash or hang spares the task.

Run as a module, with the numbers of the pipes for requests and for replies.
"""

import gc
import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from vcd.errors import UnavailableError, one_line
from vcd.spark.step import Trouble

HEARTBEAT = b""


def serve(requests: Connection, replies: Connection) -> None:
    step: Any = None
    result: Any
    patience = 0
    last_beat = 0.0

    def heartbeat() -> None:
        nonlocal last_beat
        if time.monotonic() - last_beat > 0.25:
            last_beat = time.monotonic()
            signal.alarm(patience)
            replies.send_bytes(HEARTBEAT)

    while True:
        action, payload, timeout = requests.recv()
        # The task's watchdog acts first. The alarm ends a hung child whose task was killed.
        patience = round(2 * timeout + 5) if timeout else 0
        signal.alarm(patience)
        if action == "load":
            step = result = None  # the last block of queries goes before the next arrives
            gc.collect()
            step = pickle.loads(payload)
        elif action == "work":
            result = _attempt(step.work, pickle.loads(payload), heartbeat)
        else:
            result = _attempt(step.finish, [tuple(map(pickle.loads, pair)) for pair in payload])
        signal.alarm(0)
        # Results stay pickled on their way through the task, which then imports next to nothing.
        replies.send(result if isinstance(result, Trouble) else pickle.dumps(result))


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except OSError as error:
        return Trouble("storage", one_line(error))
    except UnavailableError as error:
        return Trouble("outage", str(error))
    except Exception as error:
        traceback.print_exc()
        return Trouble("crash", f"{type(error).__name__}: {one_line(error)}")


if __name__ == "__main__":
    try:
        serve(Connection(int(sys.argv[1]), writable=False), Connection(int(sys.argv[2]), False))
    except (EOFError, BrokenPipeError):
        os._exit(0)
