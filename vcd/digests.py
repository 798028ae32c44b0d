"""Short names that change whenever a value, or vcd's own code, does."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent


def digest(value: Any, length: int = 12) -> str:
    data = (
        value
        if isinstance(value, bytes)
        else json.dumps(value, sort_keys=True, default=str).encode()
    )
    return hashlib.sha256(data).hexdigest()[:length]


@cache
def source_digest(*patterns: str) -> str:
    """Of the package's files that match. Unlike a version number, nobody can forget to raise it."""
    files = sorted(file for pattern in patterns for file in _PACKAGE.glob(pattern))
    return digest(b"".join(file.read_bytes() for file in files))
