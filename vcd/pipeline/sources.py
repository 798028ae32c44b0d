"""The locations that a run reads: checking them, and listing them into a table."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

import pyarrow as pa
from pyarrow import fs

from vcd.chunks import chunked
from vcd.digests import digest
from vcd.errors import UnavailableError, UsageError, VcdError, one_line
from vcd.media.kinds import named_as_sound, named_as_video
from vcd.storage.folder import Folder
from vcd.storage.listing import Entry, walk
from vcd.storage.locations import lies_in, real
from vcd.storage.ownership import MARKERS
from vcd.storage.records import schema_of, to_arrow
from vcd.storage.store import SeenSource, seen_source
from vcd.storage.table import Table

Purpose = Literal["archive", "query", "ignore", "keep"]
NOUNS = {
    "archive": "archive",
    "query": "queries",
    "ignore": "clips to ignore",
    "keep": "folder to keep",
}
LISTING = schema_of(Entry).append(pa.field("role", pa.string()))
LOST_MOUNT = "it was a mount, and is one no longer; if that is meant, pass --new-sources"

_ENTRIES_A_FILE = 50_000
_LARGEST_NOTE = 1 << 12  # bytes of a file such as NOT_MOUNTED


@dataclass
class Source:
    role: Purpose
    location: str
    ours: list[str]  # the folders that this run writes, which may lie inside
    was_seen: bool = False
    mounts: set[str] = field(default_factory=set)  # when it was last seen, and then now
    has_unlisted: bool = False
    #: Folders inside it that other runs of vcd write.
    foreign: set[str] = field(default_factory=set)
    digest: str = ""

    @property
    def record(self) -> str:
        """Its `SeenSource` in the store."""
        return f"sources/{digest(self.location)}.json"

    def recall(self, store: Folder) -> None:
        if seen := seen_source(store, self.record):
            self.was_seen, self.mounts = True, set(seen.mounts)

    def remember(self, store: Folder) -> None:
        store.write_json(self.record, SeenSource(self.location, sorted(self.mounts)))

    def check(self) -> None:
        """Raise unless it holds something that may be a video."""
        unlisted = None
        for entry in self._entries():
            if entry.kind == "file":
                return
            unlisted = unlisted or (entry if entry.kind == "unlisted" else None)
        if unlisted:
            raise _unreachable(self.role, unlisted.path, str(unlisted.reason))
        if self.was_seen:
            raise _unreachable(self.role, self.location, "it held videos before and holds none now")
        raise UsageError(f"there are no videos in the {NOUNS[self.role]} at {self.location}")

    def check_part_of(self, archive: Source) -> None:
        """Raise unless a folder to keep exists, and has some of the archive."""
        paths = (entry.real_path for entry in self._entries() if entry.real_path)
        is_shared = any(lies_in(real(path), real(archive.location)) for path in paths)
        if not (is_shared or lies_in(self.location, archive.location)):
            raise UsageError(f"the folder to keep, {self.location}, is no part of the archive")

    def list_into(self, table: Table) -> None:
        """Also sets `digest`, which changes if any file does."""
        before, self.mounts, hashed = self.mounts, set(), hashlib.sha256()
        devices: set[str] = set()  # every mount, with videos or without
        entries = self._noted(chain(self._entries(), self._lost_mounts(before, devices)), devices)
        for chunk in chunked(entries, lambda _: 1, _ENTRIES_A_FILE):
            hashed.update(repr(list(map(tuple, chunk))).encode())
            rows = to_arrow(Entry, chunk)
            table.append(rows.append_column("role", pa.repeat(self.role, len(rows))))
        self.digest = hashed.hexdigest()

    def check_reachable(self) -> None:
        """Files that cannot be read are postponed, unless all of their storage has gone."""
        check_exists(self.role, self.location)
        if next(self._entries(), None) is None:
            raise _unreachable(self.role, self.location, "it has become empty")

    def _entries(self) -> Iterator[Entry]:
        root = real(self.location)
        inside = (own for own in map(real, self.ours) if own != root and lies_in(own, root))
        prefixes = tuple(f"{self.location}{own[len(root) :]}/" for own in inside)
        try:
            yield from (e for e in walk(self.location) if not e.path.startswith(prefixes))
        except FileNotFoundError, NotADirectoryError:
            if self.was_seen:
                raise _unreachable(self.role, self.location, "it no longer exists") from None
            what = f"the {NOUNS[self.role]}: {self.location}"
            raise UsageError(f"cannot find {what} does not exist") from None
        except OSError as error:
            raise _unreachable(self.role, self.location, one_line(error)) from None

    def _noted(self, entries: Iterable[Entry], devices: set[str]) -> Iterator[Entry]:
        markers = tuple(f"/{name}" for name in MARKERS.values())
        for entry in entries:
            if entry.kind == "mount":
                devices.add(entry.path)
                if holds_videos(entry.path):
                    self.mounts.add(entry.path)
                continue
            if entry.kind == "unlisted":
                if self.role == "keep":
                    raise _unreachable(self.role, entry.path, str(entry.reason))
                self.has_unlisted = True
            if entry.path.endswith(markers):
                self.foreign |= {entry.path.rpartition("/")[0]} - {self.location}
            yield entry

    def _lost_mounts(self, before: set[str], devices: set[str]) -> Iterator[Entry]:
        for folder in sorted(before - devices):
            if not holds_videos(folder):  # or they were moved to the parent's device
                self.mounts.add(folder)
                yield Entry(folder, "unlisted", LOST_MOUNT)


def holds_videos(location: str) -> bool:
    try:
        sizes = ((e.path, e.size or 0) for e in walk(location) if e.kind == "file")
        return any(
            size > _LARGEST_NOTE or named_as_video(path) or named_as_sound(path)
            for path, size in sizes
        )
    except OSError:
        return False


def check_exists(role: Purpose, location: str) -> None:
    """For executors, which in an outage would otherwise wait out the retries of every file."""
    try:
        exists = Folder(location).info().type != fs.FileType.NotFound
    except OSError as error:
        raise _unreachable(role, location, one_line(error)) from None
    if not exists:
        raise _unreachable(role, location, "it is not there")


def _unreachable(role: Purpose, location: str, why: str) -> VcdError:
    advice = f"; --forget {role} does without it" * (role in ("ignore", "keep"))
    what = f"the {NOUNS[role]} at {location}"
    return UnavailableError(f"cannot read {what}: {why}{advice}; nothing was lost")
