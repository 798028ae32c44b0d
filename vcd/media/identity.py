"""Content ids: a hash of a sample of a file's bytes and, after a dash, a hash of them all."""

import hashlib
import math
import os
from collections.abc import Callable, Sequence
from contextlib import closing

from vcd.media.kinds import HEAD_BYTES, kind_by_content
from vcd.media.source import ByteSource, nothing

_RANGES, _RANGE_BYTES = 5, 1 << 16
_BLOCK_BYTES = 1 << 22
HASHED_WHOLE = _RANGES * _RANGE_BYTES  # a file up to this size is its own sample


def content_id(path: str, size: int | None = None) -> str:
    """The part before the dash, which is quick: from the size and a few evenly spread ranges.

    With a `size`, it is that of so many of the file's first bytes.
    """
    with closing(ByteSource(os.fspath(path), size=size)) as source:
        return _sample_digest(source, source.size)


def full_id(path: str, heartbeat: Callable[[], None] = nothing) -> str:
    """The same for two videos only if all their bytes are. What is no video is only sampled."""
    return full_ids(path, [math.inf], heartbeat)[0]


def full_ids(
    path: str, sizes: Sequence[float], heartbeat: Callable[[], None] = nothing
) -> list[str]:
    """The `full_id` that it had at each of these ascending sizes, if it has only grown."""
    ids, whole, position = [], hashlib.sha256(), 0
    with closing(ByteSource(os.fspath(path))) as source:
        for size in (int(min(size, source.size)) for size in sizes):
            sample = _sample_digest(source, size)
            if size <= HASHED_WHOLE or kind_by_content(path, source.range(0, HEAD_BYTES)):
                ids.append(sample)
                continue
            for at in range(position, position := size, _BLOCK_BYTES):
                whole.update(source.range(at, min(_BLOCK_BYTES, size - at)))
                heartbeat()
            ids.append(f"{sample}-{whole.hexdigest()[:16]}")
    return ids


def sampled_id(content: str) -> str:
    """The `content_id` within a `full_id`."""
    return content.partition("-")[0]


def _sample_digest(source: ByteSource, size: int) -> str:
    digest = hashlib.sha256(size.to_bytes(8))
    if size <= HASHED_WHOLE:
        digest.update(source.range(0, size))
    else:
        for number in range(_RANGES):
            position = (size - _RANGE_BYTES) * number // (_RANGES - 1)
            digest.update(source.range(position, _RANGE_BYTES))
    return digest.hexdigest()[:32]
