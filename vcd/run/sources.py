"""The files of an archive or of the queries, as they are now."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pyarrow import fs

from vcd.errors import UnavailableError, UsageError, VcdError, one_line
from vcd.methods.protocol import Role
from vcd.store.folder import Folder
from vcd.store.ownership import MARKERS
from vcd.store.paths import KnownPaths
from vcd.video import Listing, VideoFile, list_files
from vcd.video.locations import local_path, storable

Purpose = Literal["archive", "query", "ignore"]
NOUNS = {"archive": "archive", "query": "queries", "ignore": "clips to ignore"}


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


@dataclass
class Source:
    role: Purpose
    location: str
    listing: Listing
    files: dict[str, list[VideoFile]] = field(default_factory=dict)  # by content id
    unreadable: dict[str, str] = field(default_factory=dict)  # why not just now, by path

    @property
    def fingerprinted_as(self) -> Role:
        return "archive" if self.role == "archive" else "query"

    def check_reachable(self) -> None:
        """Files that cannot be read are postponed, unless all of their storage has gone."""
        try:
            root = Folder(self.location)
            is_there = root.info().is_file or root.children()
        except OSError as error:
            raise _unreachable(self.role, self.location, one_line(error)) from None
        if not is_there:
            raise _unreachable(self.role, self.location, "it has become empty")


def check_exists(role: Purpose, location: str) -> None:
    """For executors, which in an outage would otherwise wait out the retries of every file."""
    try:
        exists = Folder(location).info().type != fs.FileType.NotFound
    except OSError as error:
        raise _unreachable(role, location, one_line(error)) from None
    if not exists:
        raise _unreachable(role, location, "an executor does not find it")


def list_source(role: Purpose, location: str, known: KnownPaths, ours: Iterable[str]) -> Source:
    """List a location, without the folders that vcd writes."""
    was_seen = any(lies_in(path, location) for path in known)
    try:
        listing = list_files(location)
    except (FileNotFoundError, NotADirectoryError):
        if was_seen:
            raise _unreachable(role, location, "it no longer exists") from None
        raise UsageError(f"cannot find the {NOUNS[role]}: {location} does not exist") from None
    except OSError as error:
        raise _unreachable(role, location, one_line(error)) from None
    _leave_out(listing, location, ours)
    if not listing.files:
        if listing.unlisted:
            raise _unreachable(role, *listing.unlisted[0])
        if was_seen:
            raise _unreachable(role, location, "it held videos before and holds none now")
        raise UsageError(f"there are no videos in the {NOUNS[role]} at {location}")
    return Source(role, location, listing)


def _leave_out(listing: Listing, location: str, ours: Iterable[str]) -> None:
    root = real(location)
    folders = {location + real(own)[len(root) :] for own in ours if lies_in(real(own), root)}
    splits = (path.rpartition("/") for path, _ in listing.skipped)
    folders |= {folder for folder, _, name in splits if name in MARKERS.values()}
    prefixes = tuple(f"{folder}/" for folder in folders - {location})
    listing.files = [file for file in listing.files if not file.path.startswith(prefixes)]
    listing.skipped = [entry for entry in listing.skipped if not entry[0].startswith(prefixes)]


def _unreachable(role: Purpose, location: str, why: str) -> VcdError:
    return UnavailableError(f"cannot read the {NOUNS[role]} at {location}: {why}; nothing was lost")
