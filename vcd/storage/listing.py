"""Finding the files under a location, each once, without opening any."""

import errno
import os
import stat
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pyarrow import fs

from vcd.media.kinds import kind_by_name
from vcd.storage.locations import filesystem_of, local_path, storable


class VideoFile(NamedTuple):
    path: str
    size: int
    modified: float


@dataclass
class Listing:
    files: list[VideoFile] = field(default_factory=list)  # those that may be video
    skipped: list[tuple[str, str]] = field(default_factory=list)  # path, reason
    unlisted: list[tuple[str, str]] = field(default_factory=list)  # folder, reason


def list_files(location: str) -> Listing:
    """Everything under a folder or URI, sorted by path; or the one file that it names."""
    location = os.fspath(location)
    path = local_path(location)
    listing = _list_remote(location) if path is None else _list_local(path)
    for entries in (listing.files, listing.skipped, listing.unlisted):
        entries.sort()
    return listing


def _list_remote(location: str) -> Listing:
    filesystem, root = filesystem_of(location)
    scheme = location.partition("://")[0]
    found = [filesystem.get_file_info(root)]
    if not found[0].is_file:
        found = filesystem.get_file_info(fs.FileSelector(root, recursive=True))
    listing = Listing()
    for info in found:
        path = f"{scheme}://{info.path}"
        if not info.is_file:
            continue
        if kind := kind_by_name(path, info.size):
            listing.skipped.append((path, kind))
        else:
            listing.files.append(VideoFile(path, info.size, info.mtime.timestamp()))
    return listing


def _list_local(root: str) -> Listing:
    # Executors have working folders of their own, so paths are absolute.
    root = str(Path(root).resolve() if ".." in Path(root).parts else Path(root).absolute())
    listing = Listing()
    first_names: dict[Hashable, str] = {}
    # Links wait until the rest is listed, so that a file goes by its own name if it can.
    entries, links = deque([root]), deque[str]()
    while entries or links:
        path = (entries or links).popleft()
        name = storable(path)
        try:
            status = os.stat(path)  # noqa: PTH116
            is_folder = stat.S_ISDIR(status.st_mode)
            if not is_folder and (kind := kind_by_name(path, status.st_size)):
                listing.skipped.append((name, kind))
            elif not is_folder and not stat.S_ISREG(status.st_mode):
                listing.skipped.append((name, "not a regular file"))
            elif (first := first_names.setdefault(_identity(path, status), name)) != name:
                if not is_folder:
                    listing.skipped.append((name, f"the same file as {first}"))
            elif is_folder:
                with os.scandir(path) as children:
                    for child in sorted(children, key=lambda child: child.name):
                        (links if child.is_symlink() else entries).append(child.path)
            else:
                listing.files.append(VideoFile(name, status.st_size, status.st_mtime))
        except OSError as error:
            if path == root:
                raise
            if error.errno in (errno.ENOENT, errno.ELOOP, errno.ENOTDIR):
                listing.skipped.append((name, "a link that leads nowhere"))
            else:
                listing.unlisted.append((name, error.strerror or str(error)))
    return listing


def _identity(path: str, status: os.stat_result) -> Hashable:
    # Some network mounts give every file the number zero.
    return (status.st_dev, status.st_ino) if status.st_ino else Path(path).resolve()
