"""Walking the files under a location without opening any, and without holding them."""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

lazy import botocore.config
lazy import botocore.exceptions
lazy import botocore.session

from vcd.media.kinds import kind_by_name
from vcd.storage.locations import filesystem_of, lies_in, local_path, real, s3_endpoint, storable


class Entry(NamedTuple):
    """A `file` may be a video. A `mount` is a folder on another device than its parent."""

    path: str
    kind: Literal["file", "skipped", "unlisted", "mount"]
    reason: str | None = None
    size: int | None = None
    modified: float | None = None
    real_path: str | None = None  # without links
    identity: str | None = None  # the same for all names of one file
    is_link: bool = False  # or it is reached through one


def walk(location: str) -> Iterator[Entry]:
    """Everything under a folder or URI, or the one file that it names. `location` is `located`."""
    path = local_path(location)
    return _walk_s3(location) if path is None else _walk_folders(path)


def _file(path: str, size: int, modified: float, real_path: str, identity: str) -> Entry:
    kind = kind_by_name(path, size)
    return Entry(path, "skipped" if kind else "file", kind, size, modified, real_path, identity)


def _walk_s3(location: str) -> Iterator[Entry]:
    filesystem, root = filesystem_of(location)
    info, scheme = filesystem.get_file_info(root), location.partition("://")[0]
    objects = [(root, info.size, info.mtime.timestamp())] if info.is_file else _objects(location)
    for name, size, modified in objects:
        path = f"{scheme}://{name}"
        yield _file(path, size, modified, real(path), real(path))


def _objects(location: str) -> Iterator[tuple[str, int, float]]:
    """A page at a time, where pyarrow would hold them all."""

    filesystem, root = filesystem_of(location)
    bucket, _, prefix = f"{root}/".partition("/")
    is_empty = True
    try:
        session = botocore.session.Session()
        signature = "s3v4" if session.get_credentials() else botocore.UNSIGNED  # as pyarrow does
        config = botocore.config.Config(signature_version=signature, connect_timeout=10)
        client = session.create_client(
            "s3", filesystem.region, endpoint_url=s3_endpoint(), config=config
        )
        for page in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
            for each in page.get("Contents", []):
                is_empty = False
                if not each["Key"].endswith("/"):
                    yield f"{bucket}/{each['Key']}", each["Size"], each["LastModified"].timestamp()
    except (botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError) as error:
        is_missing = "NoSuchBucket" in str(error)
        raise (FileNotFoundError if is_missing else OSError)(str(error)) from None
    if is_empty and prefix:
        raise FileNotFoundError(location)


class _Name(NamedTuple):
    path: str
    real_path: str
    is_link: bool
    parent_device: int | None


def _walk_folders(root: str) -> Iterator[Entry]:
    top = _Name(root, os.path.realpath(root), False, None)
    # Linked folders wait until the rest is listed, and are entered once.
    open_folders: list[tuple[str, Iterator[_Name]]] = [(root, iter([top]))]
    links: deque[tuple[str, Iterator[_Name]]] = deque()
    followed: set[str] = set()
    while open_folders or links:
        open_folders = open_folders or [links.popleft()]
        path, names = open_folders[-1]
        try:
            if (name := next(names, None)) is None:
                open_folders.pop()
                continue
            path = name.path
            status = os.stat(path)  # noqa: PTH116
        except OSError as error:
            if path == root:
                raise
            if error.errno in (errno.ENOENT, errno.ELOOP, errno.ENOTDIR):
                yield Entry(storable(path), "skipped", "a link that leads nowhere")
            else:
                yield Entry(storable(path), "unlisted", error.strerror or str(error))
            continue
        if not stat.S_ISDIR(status.st_mode):
            yield _local_file(name, status)
        elif not (
            name.is_link and (name.real_path in followed or lies_in(name.real_path, top.real_path))
        ):
            if name.parent_device not in (None, status.st_dev):
                yield Entry(storable(path), "mount")
            if name.is_link:
                followed.add(name.real_path)
            (links if name.is_link else open_folders).append((path, _children(name, status.st_dev)))


def _children(folder: _Name, device: int) -> Iterator[_Name]:
    within = folder.real_path.rstrip("/")
    with os.scandir(folder.path) as children:
        for child in children:
            is_link = child.is_symlink()
            real_path = os.path.realpath(child.path) if is_link else f"{within}/{child.name}"
            yield _Name(child.path, real_path, folder.is_link or is_link, device)


def _local_file(name: _Name, status: os.stat_result) -> Entry:
    path, real_path = storable(name.path), storable(name.real_path)
    if not stat.S_ISREG(status.st_mode):
        return Entry(path, "skipped", "not a regular file")
    # Some network mounts give every file the number zero.
    identity = f"{status.st_dev}:{status.st_ino}" if status.st_ino else real_path
    entry = _file(path, status.st_size, status.st_mtime, real_path, identity)
    return entry._replace(is_link=True) if name.is_link else entry
