"""One run at a time in a folder. The lock of a run that died clears by itself."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from vcd.errors import BusyError, UnavailableError
from vcd.storage.folder import Folder

LEASE_SECONDS = 120


@contextmanager
def locked(folder: Folder, kind: str) -> Iterator[Callable[[], None]]:
    """Yields a call that raises if the lock has been lost."""
    busy = f"another run is using the {kind} at {folder.location}"
    if not folder.is_local:
        with _leased(folder, f".{kind}.lock", busy) as confirm:
            yield confirm
        return
    try:
        held = FileLock(folder.path(f".{kind}.lock")).acquire(blocking=False)
    except Timeout:
        raise BusyError(busy) from None
    with held:
        yield lambda: None


@contextmanager
def _leased(folder: Folder, leases: str, busy: str) -> Iterator[Callable[[], None]]:
    """Each run writes a lease, then lists them, and gives way if it sees another that is live.

    S3 lists whatever was written before, so of two runs at least one sees the other.
    """
    token = uuid4().hex
    mine, renewed, over = f"{leases}/{token}", time.time(), threading.Event()

    def is_held() -> bool:
        return time.time() - renewed < 0.75 * LEASE_SECONDS

    def renew() -> None:
        nonlocal renewed
        while not over.wait(LEASE_SECONDS / 12) and is_held():
            began = time.time()
            with suppress(OSError):
                folder.write(mine, b"")
                renewed = began if is_held() else renewed

    def confirm() -> None:
        if not is_held():
            raise UnavailableError(f"the lock on {folder.location} could not be renewed")

    renewer = threading.Thread(target=renew, daemon=True)
    with FileLock(_sign_of_life(token)):
        folder.write(mine, b"")
        renewer.start()
        try:
            if _others_are_live(folder, leases, token):
                raise BusyError(f"{busy}; if it died, its lock clears in {LEASE_SECONDS} s")
            yield confirm
        finally:
            over.set()
            renewer.join()
            with suppress(OSError):  # if this fails, the sign stays to show that the run is over
                folder.delete(mine)
                _sign_of_life(token).unlink(missing_ok=True)


def _others_are_live(folder: Folder, leases: str, token: str) -> bool:
    written = {lease.base_name: lease.mtime for lease in folder.children(leases)}
    now = written.pop(token)  # by the server's clock, like the others
    for other, then in written.items():
        if (now - then).total_seconds() < LEASE_SECONDS and not _died_here(other):
            return True
        folder.delete(f"{leases}/{other}")
    return False


def _sign_of_life(token: str) -> Path:
    """A file that a run keeps locked, so that the next on its machine need not wait out a lease."""
    return Path(tempfile.gettempdir(), f"vcd-{token}.lock")


def _died_here(token: str) -> bool:
    sign = _sign_of_life(token)
    with suppress(OSError):  # which a Timeout is
        if sign.exists():
            with FileLock(sign, blocking=False):
                sign.unlink()
            return True
    return False
