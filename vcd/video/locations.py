"""Paths and URIs, and the file systems behind them."""

import os
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote_to_bytes

from pyarrow import fs

_URI = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*)://(.*)", re.DOTALL)


def local_path(location: str) -> str | None:
    """The path on this machine that a location stands for, or None if it is remote."""
    uri = _URI.fullmatch(location)
    if uri is None:
        return location
    if uri[1].lower() != "file":
        return None
    path = uri[2].removeprefix("localhost")
    # People type file:// before a path without escaping it, so a literal match comes first.
    decoded = os.fsdecode(unquote_to_bytes(os.fsencode(path)))
    return path if os.path.lexists(path) and not os.path.lexists(decoded) else decoded


def storable(path: str) -> str:
    """A local path as valid Unicode: itself, or a file:// URI if its bytes are not UTF-8."""
    try:
        path.encode()
    except UnicodeEncodeError:
        return Path(path).absolute().as_uri()
    return path


def filesystem_of(location: str) -> tuple[fs.FileSystem, str]:
    """The file system that holds a path or URI, and the path within it."""
    if (path := local_path(location)) is not None:
        return fs.LocalFileSystem(), str(Path(path).absolute())
    scheme, path = location.split("://", 1)
    if scheme.lower() not in ("s3", "s3a"):
        raise OSError(f"{location}: only paths and file://, s3:// and s3a:// URIs are supported")
    variables = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
    return _s3(path.partition("/")[0], variables), path.rstrip("/")


@cache
def _s3(bucket: str, variables: frozenset[tuple[str, str]]) -> fs.S3FileSystem:
    """One client for each bucket, so that connections and credentials are reused."""
    setting = dict(variables).get
    endpoint = setting("AWS_ENDPOINT_URL_S3") or setting("AWS_ENDPOINT_URL")
    region = setting("AWS_REGION") or setting("AWS_DEFAULT_REGION")
    return fs.S3FileSystem(
        region=region or ("us-east-1" if endpoint else fs.resolve_s3_region(bucket)),
        endpoint_override=endpoint,
        connect_timeout=10,
        request_timeout=30,
    )
