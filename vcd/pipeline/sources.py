"""The files of an archive or of the queries, as they are now."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from pyarrow import fs

from vcd.errors import UnavailableError, UsageError, VcdError, one_line
from vcd.methods.protocol import Role
from vcd.storage.folder import Folder
from vcd.storage.listing import Listing, VideoFile, list_files
from vcd.storage.locations import lies_in, real
from vcd.storage.ownership import MARKERS
from vcd.storage.paths import KnownPaths

Purpose = Literal["archive", "query", "ignore"]
NOUNS = {"archive": "archive", "query": "queries", "ignore": "clips to ignore"}


@dataclass
class Source:
    role: Purpose
    location: str
    listing: Listing
    files: dict[str, list[VideoFile]] = field(default_factory=dict)  # by content id
    unreadable: dict[str, str] = field(default_factory=dict)  # why not just now, by path
    inherited: dict[str, str] = field(default_factory=dict)  # format 1's key, by content id

    def store_key(self, content_id: str) -> str:
        return self.inherited.get(content_id, content_id)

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
