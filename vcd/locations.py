"""Locations as users give them: checking them, spelling them one way, and comparing them."""

import os
from pathlib import Path

from vcd.errors import UsageError
from vcd.video.locations import local_path, storable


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
