"""A folder of vcd's own, on disk or on S3, whose files appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs
from pydantic import TypeAdapter, ValidationError

from vcd.errors import damaged
from vcd.storage.locations import filesystem_of, local_path

STAGING = ".vcd-staging"  # files that are being written
SCRATCH = ".vcd-scratch"  # the tables between the stages of a run


@dataclass(frozen=True)
class Folder:
    """Names are relative, with forward slashes. Pickles as its location, never its credentials."""

    location: str  # absolute, with no slash at its end

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Folder, (self.location,)

    @cached_property
    def filesystem(self) -> fs.FileSystem:
        return filesystem_of(self.location)[0]

    @cached_property
    def root(self) -> str:
        return filesystem_of(self.location)[1]

    @cached_property
    def is_local(self) -> bool:
        return local_path(self.location) is not None

    def path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def info(self, name: str = "") -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path(name))

    def children(self, name: str = "", recursive: bool = False) -> list[fs.FileInfo]:
        selector = fs.FileSelector(self.path(name), allow_not_found=True, recursive=recursive)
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

    def read_json[T](self, name: str, kind: type[T]) -> T | None:
        data = self.read(name)
        try:
            return None if data is None else TypeAdapter(kind).validate_json(data)
        except ValidationError as error:
            raise damaged(f"{self.location}/{name}", error.errors()[0]["msg"]) from None

    def write_json(self, name: str, value: Any) -> None:
        """Unless it holds that already."""
        if (data := TypeAdapter(type(value)).dump_json(value) + b"\n") != self.read(name):
            self.write(name, data)

    def write(self, name: str, data: bytes | pa.Buffer) -> None:
        with self.writing(name) as file:
            file.write(data)

    @contextmanager
    def writing(self, name: str) -> Iterator[Any]:
        """One rename, or one upload."""
        if not self.is_local:
            with self.filesystem.open_output_stream(self.path(name), compression=None) as upload:
                yield upload
            return
        staged = f"{STAGING}/{uuid4().hex}"
        # But not the root, lest a lost mount be written under.
        Path(self.path(STAGING)).mkdir(exist_ok=True)
        try:
            with Path(self.path(staged)).open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            self.move(staged, name)
        finally:
            self.delete(staged)

    def move(self, name: str, target: str) -> None:
        """Replaces the target in one step."""
        if not self.is_local:
            self.filesystem.move(self.path(name), self.path(target))
            return
        destination = Path(self.path(target))
        destination.parent.mkdir(parents=True, exist_ok=True)
        Path(self.path(name)).replace(destination)
        _sync_folder(destination.parent)

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.delete_file(self.path(name))

    def delete_folder(self, name: str) -> None:
        if self.is_local:
            shutil.rmtree(self.path(name), ignore_errors=True)
        else:
            with suppress(FileNotFoundError):
                self.filesystem.delete_dir(self.path(name))


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut, before anything that it supersedes is deleted."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems cannot
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
