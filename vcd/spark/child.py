"""The process in which mappers run, so that a decoder's crash or hang spares the task.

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

from vcd.errors import ItemError, UnavailableError, one_line
from vcd.storage.records import from_dicts

HEARTBEAT = b""


def serve(requests: Connection, replies: Connection) -> None:
    mapper: Any = None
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
            mapper = result = None  # the last block of queries goes before the next arrives
            gc.collect()
            gc.freeze()  # what is left are modules, which the next collection can pass by
            mapper = pickle.loads(payload)
        elif action == "map":
            result = _attempt(mapper.map, *from_dicts(mapper.item_type, [payload]), heartbeat)
        else:
            items = from_dicts(mapper.item_type, [item for item, _ in payload])
            results = [pickle.loads(result) for _, result in payload]
            result = _attempt(mapper.commit, list(zip(items, results, strict=True)))
        signal.alarm(0)
        # Results stay pickled while the task holds them, so that it imports no method.
        is_error = isinstance(result, ItemError | UnavailableError)
        replies.send(result if is_error else pickle.dumps(result))


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except UnavailableError as error:
        return error
    except OSError as error:
        return ItemError("storage", one_line(error))
    except Exception as error:
        traceback.print_exc()
        return ItemError("bug", one_line(f"{type(error).__name__}: {error}").rstrip(":"))


if __name__ == "__main__":
    try:
        serve(Connection(int(sys.argv[1]), writable=False), Connection(int(sys.argv[2]), False))
    except EOFError, BrokenPipeError:
        os._exit(0)
