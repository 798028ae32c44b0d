"""The part of a store whose fingerprints are comparable: one method, settings and codebook."""

import hashlib
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from vcd.methods import method_named
from vcd.methods.protocol import Arrays, Fingerprint, Method, Role
from vcd.methods.stretches import joined
from vcd.settings import Settings
from vcd.storage.batches import Place, read_fingerprints
from vcd.storage.catalog import Catalog
from vcd.storage.folder import Folder


def digest(value: Any) -> str:
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()[:12]


@dataclass(frozen=True)
class Shelf:
    folder: Folder
    name: str
    method_class: type[Method]
    settings: Settings
    codebook: bytes  # as an .npz file

    @classmethod
    def open(cls, folder: Folder, settings: Settings, examples: Callable[[], np.ndarray]) -> Self:
        """The shelf for these settings. A new one is given a codebook, and keeps it for good."""
        method_class = method_named(settings.method)
        recipe = {
            "method": settings.method,
            "version": method_class.version,
            "stretch_seconds": float(settings.run.stretch_seconds),
            "settings": method_class.fingerprint_settings(settings),
        }
        home = f"{settings.method}-{digest(recipe)}"
        file = f"{home}/codebook.npz"
        codebook = folder.read(file)
        if codebook is None:
            codebook = _packed(method_class.make_codebook(settings, examples))
            folder.write(f"{home}/settings.json", json.dumps(recipe, indent=2).encode() + b"\n")
            folder.write(file, codebook)
        with folder.parsing(file):  # or every video would be blamed for it
            _unpacked(codebook)
        return cls(folder, f"{home}/{digest(codebook)}", method_class, settings, codebook)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Shelf, (self.folder, self.name, self.method_class, self.settings, self.codebook)

    @cached_property
    def method(self) -> Method:
        return self.method_class(self.settings, _unpacked(self.codebook))

    def batches_of(self, role: Role) -> str:
        return f"{self.name}/{role}"

    def catalog(self, role: Role) -> Catalog:
        return Catalog(self.folder, self.batches_of(role))

    def read(self, role: Role, places: Sequence[Place]) -> list[Fingerprint]:
        return read_fingerprints(self.folder, places, self.method.layout(role))

    def read_joined(self, role: Role, groups: Sequence[Sequence[Place]]) -> list[Fingerprint]:
        """One fingerprint for each group of consecutive stretches."""
        parts = iter(self.read(role, [place for group in groups for place in group]))
        return [joined([next(parts) for _ in group]) for group in groups]


def _packed(codebook: Arrays) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **codebook)
    return file.getvalue()


def _unpacked(codebook: bytes) -> Arrays:
    with np.load(io.BytesIO(codebook)) as arrays:
        return dict(arrays)
