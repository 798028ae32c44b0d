"""What a method must do to run on Spark, in the store, and in `vcd compare`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

lazy from vcd.match import EvidenceKind, Match
lazy from vcd.media.video import Video
lazy from vcd.settings import Settings

Arrays = dict[str, np.ndarray]
Role = Literal["query", "archive"]
#: What each of a method's keys begins with. Keys meet if their top 17 bits are equal, and most
#: surely if further bits are. `region` is the cell of a 4 by 4 grid over the picture.
KEY_FIELDS = [("key", "<u8"), ("time", "<f4"), ("region", "u1")]


@dataclass(frozen=True)
class Fingerprint:
    """A stretch of one video, described by the arrays that the method's `layout` names.

    Joining the arrays of consecutive stretches along their first axis describes the whole.
    """

    start: float
    end: float
    arrays: Arrays


@dataclass(frozen=True)
class Candidate:
    """All that a search saw between one query fingerprint and one video fingerprint."""

    query: int  # position among the indexed queries
    video: int  # position among the searched videos
    evidence: Any  # of arrays, tuples and matches; read only by the method's own `verify`
    seconds: float = 0.0  # roughly how much video `verify` will decode


class Pair(NamedTuple):
    """The two sides of a candidate. Each is opened or read on demand, and the caller closes it."""

    query: Callable[[], Video]
    video: Callable[[], Video]
    query_fingerprint: Callable[[], Fingerprint]  # of the stretch that was searched for
    is_one_video: bool  # so only repeats are sought


class Method(ABC):
    """Fingerprint, index, search, verify. Instances are picklable and hold no open files.

    What is found for a query and a video depends on those two alone, never on what else is in
    the index or the batch, so that scanning in instalments equals scanning all at once.
    """

    #: What it compares. Each kind of evidence has its own stage tables.
    evidence: ClassVar[EvidenceKind] = "picture"
    #: Raised whenever stored fingerprints stop being comparable with new ones.
    version: ClassVar[int] = 1
    #: Whether `index` and `search` need each video's stretches joined into one fingerprint.
    whole_videos: ClassVar[bool] = False
    #: Whether it places ends to the frame, so that a small gap or jump between matches is an edit.
    exact_ends: ClassVar[bool] = False
    #: Whether it has `keys`, of `key_type`, and `keys_agree`, which `vcd dedup` needs.
    deduplicates: ClassVar[bool] = False
    key_type: ClassVar[np.dtype]

    def __init__(self, settings: Settings, codebook: Arrays) -> None:
        self.settings, self.codebook = settings, codebook

    @classmethod
    def examples(cls, settings: Settings, video: Video, start: float, end: float) -> np.ndarray:
        """Vectors to train a codebook on, one to a row."""
        raise NotImplementedError(f"{cls.__name__} trains on nothing")

    @classmethod
    @abstractmethod
    def make_codebook(cls, settings: Settings, examples: Callable[[], np.ndarray]) -> Arrays:
        """Calling `examples` draws them from a seeded sample of the archive."""

    @classmethod
    @abstractmethod
    def fingerprint_settings(cls, settings: Settings) -> dict[str, Any]:
        """The settings that codebook and fingerprints depend on; the rest only steer a search."""

    @abstractmethod
    def layout(self, role: Role) -> dict[str, np.dtype]:
        """Each array's name and the type of one row, so `np.frombuffer` can read it back."""

    @abstractmethod
    def fingerprint(self, video: Video, start: float, end: float, role: Role) -> Fingerprint: ...

    @abstractmethod
    def unsearchable(self, query: Sequence[Fingerprint]) -> str | None:
        """Why nothing could ever match the query with these stretches, if that is so."""

    @abstractmethod
    def index(self, queries: Sequence[Fingerprint]) -> Any:
        """Whatever `search` needs, in at most ten times the bytes of the fingerprints."""

    @abstractmethod
    def search(self, index: Any, videos: Sequence[Fingerprint]) -> Iterator[Candidate]: ...

    @abstractmethod
    def verify(self, evidence: Any, pair: Pair) -> list[Match]:
        """The matches that a candidate proves."""

    def verify_along(self, lines: Sequence[Match], query: Video, video: Video) -> list[Match]:
        """The copies of pictures that it can prove where the sound has these."""
        return []

    def keys(self, video: Fingerprint) -> np.ndarray:
        """Records that begin with `KEY_FIELDS`, to join an archive's fingerprints on."""
        raise NotImplementedError(f"{type(self).__name__} has no keys")

    @classmethod
    def keys_agree(cls, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Which of these pairs of keys that have met describe the same thing."""
        raise NotImplementedError(f"{cls.__name__} has no keys")
