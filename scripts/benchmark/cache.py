"""Keeping slow results in the work folder."""

import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:16]


def cached[T](path: Path, compute: Callable[[], T]) -> T:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(compute()))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())
