"""Paths and URIs: checking, spelling and comparing them, and the file systems behind them."""

import os
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote_to_bytes

from pyarrow import fs

from vcd.errors import UsageError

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


def located(location: str, what: str) -> str:
    """The one spelling of a location, as the paths that are listed under it begin."""
    if not location:
        raise UsageError(f"the path of the {what} is empty")
    if (local := local_path(location)) is not None:
        path = Path(local)
        return storable(str(path.resolve() if ".." in path.parts else path.absolute()))
    scheme, _, rest = location.partition("://")
    if scheme.lower() not in ("s3", "s3a"):
        raise UsageError(f"the {what} must be a path or an s3:// URI; {scheme}:// is not supported")
    bucket = rest.partition("/")[0]
    if not bucket or ":" in bucket or "@" in bucket or "?" in rest:
        raise UsageError(
            f"write the {what} as s3://BUCKET/FOLDER, and put credentials, region and endpoint "
            "in AWS_* environment variables"
        )
    return f"{scheme}://{rest.rstrip('/')}"


def lies_in(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def real(path: str) -> str:
    """The same for every name of one file."""
    local = local_path(path)
    return f"s3://{path.partition('://')[2]}" if local is None else os.path.realpath(local)


def filesystem_of(location: str) -> tuple[fs.FileSystem, str]:
    """The file system that holds a path or URI, and the path within it."""
    if (path := local_path(location)) is not None:
        return fs.LocalFileSystem(), str(Path(path).absolute())
    scheme, path = location.split("://", 1)
    if scheme.lower() not in ("s3", "s3a"):
        raise OSError(f"{location}: only paths and file://, s3:// and s3a:// URIs are supported")
    variables = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
    return _s3(path.partition("/")[0], variables), path.rstrip("/")


def s3_endpoint() -> str | None:
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    return endpoint if not endpoint or "://" in endpoint else f"https://{endpoint}"


@cache
def _s3(bucket: str, variables: frozenset[tuple[str, str]]) -> fs.S3FileSystem:
    """One client for each bucket, so that connections and credentials are reused."""
    setting = dict(variables).get
    endpoint = s3_endpoint()
    region = setting("AWS_REGION") or setting("AWS_DEFAULT_REGION")
    return fs.S3FileSystem(
        region=region or ("us-east-1" if endpoint else fs.resolve_s3_region(bucket)),
        endpoint_override=endpoint or None,
        connect_timeout=10,
        request_timeout=30,
    )
