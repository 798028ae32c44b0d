"""The part of a store whose fingerprints are comparable: one method, settings and codebook."""

import io
import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self
from zipfile import BadZipFile

import numpy as np

from vcd.digests import digest
from vcd.errors import VcdError
from vcd.methods import method_named
from vcd.methods.protocol import Arrays, Fingerprint, Method, Role
from vcd.settings import Settings
from vcd.storage.batches import BatchRow, batch_table, read_fingerprints, write_batch
from vcd.storage.folder import Folder
from vcd.storage.records import schema_of
from vcd.storage.table import Place, Table, read_bytes


class KnownPath(NamedTuple):
    """What a file held when a run hashed it, so that it is not opened while it is unchanged."""

    path: str
    size: int
    modified: float
    content_id: str
    run: str | None  # None in format 1, which hashed only a sample
    grown_from: list[str] | None = None  # its ids when it was shorter, the latest last


@dataclass(frozen=True)
class SeenSource:
    """A location that a run has read, so that its loss can be told from a deletion."""

    location: str
    mounts: list[str]


def seen_source(store: Folder, name: str) -> SeenSource | None:
    with suppress(VcdError):  # it is damaged, and the next run writes it anew
        return store.read_json(name, SeenSource)
    return None


def known_paths(store: Folder) -> Table:
    added = frozenset({"run", "grown_from"})
    return Table(store, "paths", schema_of(KnownPath), added, is_rebuildable=True)


@dataclass(frozen=True)
class FingerprintStore:
    folder: Folder
    name: str
    method_class: type[Method]
    settings: Settings
    codebook: bytes  # as an .npz file

    @classmethod
    def open(
        cls,
        folder: Folder,
        settings: Settings,
        examples: Callable[[], np.ndarray],
        method: str | None = None,
    ) -> Self:
        """The part for these settings. A new one is given a codebook, and keeps it for good."""
        method_class = method_named(method := method or settings.method)
        recipe = {
            "method": method,
            "version": method_class.version,
            "stretch_seconds": float(settings.run.stretch_seconds),
            "settings": method_class.fingerprint_settings(settings),
        }
        home = f"{method}-{digest(recipe)}"
        file = f"{home}/codebook.npz"
        if not (codebook := _intact(folder.read(file))):
            made = _packed(method_class.make_codebook(settings, examples))
            if not (codebook := _intact(folder.read(file))):  # unless another run was quicker
                folder.write(f"{home}/settings.json", json.dumps(recipe, indent=2).encode() + b"\n")
                folder.write(file, codebook := made)
        return cls(folder, f"{home}/{digest(codebook)}", method_class, settings, codebook)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        fields = self.folder, self.name, self.method_class, self.settings, self.codebook
        return FingerprintStore, fields

    @property
    def method_name(self) -> str:
        return self.name.partition("-")[0]

    @cached_property
    def method(self) -> Method:
        return self.method_class(self.settings, _unpacked(self.codebook))

    def table(self, side: Role) -> Table:
        return batch_table(self.folder, f"{self.name}/{side}")

    def write(self, side: Role, rows: Sequence[BatchRow]) -> None:
        write_batch(self.table(side), self.method.layout(side), rows)

    def read(self, side: Role, places: Sequence[Place]) -> list[Fingerprint]:
        return read_fingerprints(self.table(side), self.method.layout(side), places)

    def read_probe(self, side: Role, place: Place) -> bytes:
        return read_bytes(self.table(side), "probe", place)


def _packed(codebook: Arrays) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **codebook)
    return file.getvalue()


def _unpacked(codebook: bytes) -> Arrays:
    with np.load(io.BytesIO(codebook)) as arrays:
        return dict(arrays)


def _intact(codebook: bytes | None) -> bytes | None:
    try:
        return codebook if codebook and _unpacked(codebook) else None
    except ValueError, EOFError, OSError, NotImplementedError, zlib.error, BadZipFile:
        return None
