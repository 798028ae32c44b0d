"""The bytes of one file, local or remote: all that FFmpeg is ever given."""

import os
import stat
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from tempfile import TemporaryFile

from vcd.media.errors import NotVideo
from vcd.storage.locations import filesystem_of, local_path

_SMALLEST_REQUEST, _LARGEST_REQUEST = 1 << 18, 1 << 23
_MOST_KEPT = 1 << 30  # bytes of a remote file, on the local disk


def nothing() -> None:
    """The heartbeat of a reader that nobody watches."""


class _LocalFile:
    def __init__(self, path: str) -> None:
        if not stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116
            raise NotVideo("not a regular file")  # opening a pipe would wait for ever
        self._file = open(path, "rb", buffering=0)  # noqa: PTH123, SIM115
        self.size = os.fstat(self._file.fileno()).st_size
        self.close = self._file.close

    def read(self, position: int, count: int) -> bytes:
        return os.pread(self._file.fileno(), count, position)


class _RemoteFile:
    def __init__(self, location: str) -> None:
        filesystem, path = filesystem_of(location)
        self._file = filesystem.open_input_file(path)
        self.size: int = self._file.size()
        self.close = self._file.close
        # Two blocks, because demuxers go back and forth between an index and the data.
        self._blocks: list[tuple[int, bytes]] = []

    def read(self, position: int, count: int) -> bytes:
        """Up to `count` bytes. Requests double in size for as long as reading goes forward."""
        request = _SMALLEST_REQUEST
        for start, block in self._blocks:
            if start <= position < start + len(block):
                return block[position - start : position - start + count]
            if start <= position < start + 2 * len(block):
                request = max(request, min(2 * len(block), _LARGEST_REQUEST))
        block = self._fetch(position, min(request, self.size - position))
        self._blocks = [*self._blocks[-1:], (position, block)]
        return block[:count]

    def _fetch(self, position: int, count: int) -> bytes:
        return self._file.read_at(count, position)


class _KeptFile(_RemoteFile):
    """Keeps what it has fetched in a temporary file, for the next of its readers."""

    def __init__(self, location: str) -> None:
        super().__init__(location)
        self.location, self.close = location, nothing
        self._spool = TemporaryFile(buffering=0)  # noqa: SIM115
        self._kept: list[tuple[int, int, int]] = []  # start and end, and where the spool has it

    def release(self) -> None:
        self._file.close()
        self._spool.close()

    def _fetch(self, position: int, count: int) -> bytes:
        after = bisect_right(self._kept, (position, self.size + 1))
        start, end, place = self._kept[after - 1] if after else (0, 0, 0)
        if position < end:
            count, place = min(count, end - position), place + position - start
            return os.pread(self._spool.fileno(), count, place)
        if after < len(self._kept):
            count = min(count, self._kept[after][0] - position)
        block, place = super()._fetch(position, count), self._spool.tell()
        if place < _MOST_KEPT:
            with suppress(OSError):  # a full disk only costs a second fetch
                if written := self._spool.write(block):
                    self._kept.insert(after, (position, position + written, place))
        return block


_kept_file: ContextVar[_KeptFile | None] = ContextVar("kept_file", default=None)


@contextmanager
def read_once(location: str) -> Iterator[None]:
    """Meanwhile, all readers of a remote file share its bytes, as those of a local one do."""
    kept = _KeptFile(location) if local_path(location) is None else None
    token = _kept_file.set(kept)
    try:
        yield
    finally:
        _kept_file.reset(token)
        if kept:
            kept.release()


def _opened(location: str) -> _LocalFile | _RemoteFile:
    if (path := local_path(location)) is not None:
        return _LocalFile(path)
    kept = _kept_file.get()
    return kept if kept and kept.location == location else _RemoteFile(location)


class ByteSource:
    """A nameless file object, so that FFmpeg goes by content and has no path to follow.

    Demuxers take a failed read for damage or for the end, so failures wait for `check`.
    A file that has grown since it had `size` bytes ends there.
    """

    def __init__(
        self, location: str, heartbeat: Callable[[], None] = nothing, size: int | None = None
    ) -> None:
        self._file = _opened(location)
        self.location, self.heartbeat = location, heartbeat
        self.size = self._file.size if size is None else min(size, self._file.size)
        self.patches: dict[int, bytes] = {}  # shown to FFmpeg in place of the bytes there
        self._position = 0
        self._failure: Exception | None = None

    def read(self, count: int) -> bytes:
        if self._failure or not 0 <= self._position < self.size:
            return b""
        try:
            data = self._some(self._position, min(count, self.size - self._position))
        except Exception as failure:
            self._failure = failure
            return b""
        for position, patch in self.patches.items():
            at = position - self._position
            if -len(patch) < at < len(data):
                patched = data[: max(at, 0)] + patch[max(-at, 0) :] + data[at + len(patch) :]
                data = patched[: len(data)]
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def range(self, position: int, count: int) -> bytes:
        """The file's own bytes, without moving the position that FFmpeg reads from."""
        data, count = b"", min(count, self.size - position)
        while len(data) < count:
            data += self._some(position + len(data), count - len(data))
        return data

    def close(self) -> None:
        self._file.close()

    def _some(self, position: int, count: int) -> bytes:
        data = self._file.read(position, count)
        if not data:
            raise OSError(f"{self.location} became shorter while it was being read")
        self.heartbeat()
        return data
