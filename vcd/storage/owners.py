"""Whose fingerprints lie under the bare ids of format 1, which hashed only a sample of a file."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple, get_args

import pyarrow as pa
from pyarrow.fs import FileType

from vcd.methods.protocol import Role
from vcd.storage.catalog import Catalog
from vcd.storage.folder import Folder
from vcd.storage.paths import Known, KnownPaths, save_paths

_FILE = "owners.parquet"
_SCHEMA = pa.schema(
    {"bare_id": pa.string(), "modified": pa.list_(pa.float64()), "content_id": pa.string()}
)
_NOBODY = ""


class Owner(NamedTuple):
    """The file that was fingerprinted under a bare id. Until it is hashed, its time tells it."""

    times: tuple[float, ...]  # several, if shelves or roles read it at different paths
    content_id: str | None = None

    def may_be(self, known: Known) -> bool:
        return self.content_id is None and any(_has_time(known, time) for time in self.times)

    def is_told_by(self, files: list[Known]) -> bool:
        """Whether every file that was fingerprinted is among these."""
        found = (any(_has_time(known, time) for known in files) for time in self.times)
        return self.content_id is None and all(found)

    def settled_by(self, files: list[Known]) -> "Owner":
        """What all the files with this sample show, once they are hashed."""
        claimants = list(filter(self.may_be, files))
        if not self.is_told_by(claimants) or any(known.is_bare for known in claimants):
            return self
        first, *others = {known.content_id for known in claimants}
        return self._replace(content_id=_NOBODY if others else first)


Owners = dict[str, Owner]  # by bare id


def _has_time(known: Known, time: float) -> bool:
    return known.file.modified in (time, math.floor(time))  # some copies keep whole seconds only


def open_owners(store: Folder, known: KnownPaths) -> Owners:
    """The first call finds them in the batches, and doubts what format 1 took on trust."""
    if store.info(_FILE).is_file:
        rows = store.read_rows(_FILE)
        return {row["bare_id"]: Owner(tuple(row["modified"]), row["content_id"]) for row in rows}
    bare = {each.sample for each in known.values() if each.is_bare}
    hashed = {each.sample for each in known.values()} - bare
    owners = {key: Owner(times) for key, times in _times_read(store) if key not in hashed}
    uses = Counter(each.content_id for each in known.values())
    for path, each in known.items():
        is_shared = each.content_id != each.sample and uses[each.content_id] > 1
        if is_shared or (each.is_bare and each.sample not in owners):
            known[path] = each._replace(is_doubted=True)
    if known:
        save_paths(store, known)
    save_owners(store, owners)
    return owners


def save_owners(store: Folder, owners: Owners) -> None:
    rows = [dict(zip(_SCHEMA.names, (key, *owner), strict=True)) for key, owner in owners.items()]
    store.write_table(_FILE, pa.Table.from_pylist(rows, _SCHEMA))


def _times_read(store: Folder) -> Iterator[tuple[str, tuple[float, ...]]]:
    """By bare id. A file that did not open counts only if none with that id did."""
    opened: dict[str, set[float]] = defaultdict(set)
    unopened: dict[str, set[float]] = defaultdict(set)
    for catalog in _catalogs(store):
        for key, time in catalog.times().items():
            content, dot, _ = key.partition(".")
            if content.isalnum():
                (unopened if dot else opened)[content].add(time)
    return ((key, tuple(sorted(times))) for key, times in (unopened | opened).items())


def _catalogs(store: Folder) -> Iterator[Catalog]:
    def folders(within: str) -> list[str]:
        return [
            info.base_name for info in store.children(within) if info.type == FileType.Directory
        ]

    for home in folders(""):
        if store.info(f"{home}/codebook.npz").is_file:
            for shelf in folders(home):
                yield from (Catalog(store, f"{home}/{shelf}/{role}") for role in get_args(Role))
