"""A folder of vcd's own, on disk or on S3, whose files appear whole or not at all."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from gzip import BadGzipFile
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from vcd.errors import VcdError, one_line
from vcd.storage.locations import filesystem_of

_STAGING = ".vcd-staging"


class Folder:
    """Names are relative, with forward slashes. Pickles as its location, never its credentials."""

    def __init__(self, location: str) -> None:
        self.filesystem, self.root = filesystem_of(location)
        self.is_local = isinstance(self.filesystem, fs.LocalFileSystem)
        self.location = self.root if self.is_local else location.rstrip("/")

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Folder, (self.location,)

    def path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def info(self, name: str = "") -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path(name))

    def children(self, name: str = "") -> list[fs.FileInfo]:
        selector = fs.FileSelector(self.path(name), allow_not_found=True)
        return sorted(self.filesystem.get_file_info(selector), key=lambda info: info.path)

    def read(self, name: str) -> bytes | None:
        try:
            with self.filesystem.open_input_file(self.path(name)) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def parquet(self, name: str) -> pq.ParquetFile:
        file = self.filesystem.open_input_file(self.path(name))
        return pq.ParquetFile(file, pre_buffer=not self.is_local, page_checksum_verification=True)

    def read_rows(self, name: str) -> list[dict]:
        data = self.read(name)
        with self.parsing(name):
            return [] if data is None else pq.ParquetFile(pa.BufferReader(data)).read().to_pylist()

    @contextmanager
    def parsing(self, name: str) -> Iterator[None]:
        """Errors name the file. Arrow reports some damage as it does a failure of storage."""
        try:
            yield
        except (ValueError, EOFError, zlib.error, BadGzipFile, BadZipFile) as error:
            advice = "restore it, or delete it to have it made anew"
            raise VcdError(
                f"{self.location}/{name} is damaged ({one_line(error)}): {advice}"
            ) from None
        except OSError as error:
            raise OSError(f"{name}: {one_line(error)}") from None

    def write(self, name: str, data: bytes | pa.Buffer) -> None:
        """One rename, or one upload."""
        if not self.is_local:
            with self.filesystem.open_output_stream(self.path(name), compression=None) as upload:
                upload.write(data)
            return
        staged, target = Path(self.root, _STAGING, uuid4().hex), Path(self.path(name))
        staged.parent.mkdir(exist_ok=True)  # but not the root, lest a lost mount be written under
        try:
            with staged.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(target)
        finally:
            staged.unlink(missing_ok=True)
        _sync_folder(target.parent)

    def write_table(self, name: str, table: pa.Table) -> None:
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink, compression="zstd")
        self.write(name, sink.getvalue())

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.delete_file(self.path(name))

    def clear_staging(self) -> None:
        """Remove what killed writers left."""
        if self.is_local:
            shutil.rmtree(Path(self.root, _STAGING), ignore_errors=True)


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut, before anything that it supersedes is deleted."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems cannot
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
