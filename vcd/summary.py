"""What a finished run tells its caller."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Summary:
    """Counts cover queries and archive together. `read` includes the `partial` files."""

    out: str | None
    store: str
    read: int
    partial: int
    failed: int
    skipped: int
    fingerprinted: int  # files that this run had to decode; the rest came from the store
    seconds: float
    matches: int = 0
    new_matches: int = 0
    postponed: int = 0  # files and pairs that could not be read just now; the next run tries again
    groups: int | None = None  # of duplicates; None unless the run looked for them
    spare_files: int = 0
    spare_bytes: int = 0
    best: list[dict[str, Any]] = field(default_factory=list)  # top rows of `matches`, by score
    problems: list[tuple[str, str]] = field(default_factory=list)  # the first few (path, reason)
    claims: int = 0
    largest_claims: list[dict[str, Any]] = field(default_factory=list)  # rows, by seconds
    airings: dict[str, int] = field(default_factory=dict)  # rows of that table, by status
    #: A few of them in time order, chosen first from those that are not as booked.
    notable_airings: list[dict[str, Any]] = field(default_factory=list)
    repeats: int = 0
    top_repeats: list[dict[str, Any]] = field(default_factory=list)  # a row of each
    time_zone: str = "UTC"  # in which the command shows times


@dataclass(frozen=True)
class Pruned:
    store: str
    stretches: int  # rows of fingerprints that were removed
    bytes: int
