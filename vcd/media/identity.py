"""Content ids: a hash of a sample of a file's bytes and, after a dash, a hash of them all."""

import hashlib
import os
from collections.abc import Callable
from contextlib import closing

from vcd.media.kinds import HEAD_BYTES, kind_by_content
from vcd.media.source import ByteSource, nothing

_RANGES, _RANGE_BYTES = 5, 1 << 16
_BLOCK_BYTES = 1 << 22
HASHED_WHOLE = _RANGES * _RANGE_BYTES  # a file up to this size is its own sample


def content_id(path: str) -> str:
    """The part before the dash, which is quick: from the size and a few evenly spread ranges."""
    with closing(ByteSource(os.fspath(path))) as source:
        return _sample_digest(source)


def full_id(path: str, heartbeat: Callable[[], None] = nothing) -> str:
    """The same for two videos only if all their bytes are. What is no video is only sampled."""
    with closing(ByteSource(os.fspath(path))) as source:
        sample, whole = _sample_digest(source), hashlib.sha256()
        if source.size <= HASHED_WHOLE or kind_by_content(path, source.range(0, HEAD_BYTES)):
            return sample
        for position in range(0, source.size, _BLOCK_BYTES):
            whole.update(source.range(position, _BLOCK_BYTES))
            heartbeat()
    return f"{sample}-{whole.hexdigest()[:16]}"


def sampled_id(content: str) -> str:
    """The `content_id` within a `full_id`."""
    return content.partition("-")[0]


def _sample_digest(source: ByteSource) -> str:
    digest = hashlib.sha256(source.size.to_bytes(8))
    if source.size <= HASHED_WHOLE:
        digest.update(source.range(0, source.size))
    else:
        for number in range(_RANGES):
            position = (source.size - _RANGE_BYTES) * number // (_RANGES - 1)
            digest.update(source.range(position, _RANGE_BYTES))
    return digest.hexdigest()[:32]
