"""The bytes of one file, local or remote: all that FFmpeg is ever given."""

import os
import stat
from collections.abc import Callable

from vcd.media.errors import NotVideo
from vcd.storage.locations import filesystem_of, local_path

_SMALLEST_REQUEST, _LARGEST_REQUEST = 1 << 18, 1 << 23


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
        block = self._file.read_at(min(request, self.size - position), position)
        self._blocks = [*self._blocks[-1:], (position, block)]
        return block[:count]


class ByteSource:
    """A nameless file object, so that FFmpeg goes by content and has no path to follow.

    Demuxers take a failed read for damage or for the end, so failures wait for `check`.
    """

    def __init__(self, location: str, heartbeat: Callable[[], None] = nothing) -> None:
        path = local_path(location)
        self._file = _RemoteFile(location) if path is None else _LocalFile(path)
        self.location, self.size, self.heartbeat = location, self._file.size, heartbeat
        self.patches: dict[int, bytes] = {}  # shown to FFmpeg in place of the bytes there
        self._position = 0
        self._failure: Exception | None = None

    def read(self, count: int) -> bytes:
        if self._failure or not 0 <= self._position < self.size:
            return b""
        try:
            data = self._some(self._position, count)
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
