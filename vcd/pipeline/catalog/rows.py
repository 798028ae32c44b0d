"""The rows that cataloguing takes and gives."""

from datetime import datetime
from typing import NamedTuple

from vcd.match import EvidenceKind
from vcd.media.timing import Timing
from vcd.methods.protocol import Role
from vcd.results.programme import Programme
from vcd.spans import Span
from vcd.storage.table import Place

POSTPONED = "postponed to the next run: "


class IdenticalFile(NamedTuple):
    """The least of identical files is the one to keep."""

    is_postponed: bool
    is_expendable: bool  # not named by --keep
    is_link: bool
    modified: float
    path: str


class Copies(NamedTuple):
    """The files with one content and extension. Whether one that does not open has failed, or is
    no video, depends on its extension.
    """

    side: Role
    content_id: str
    extension: str
    size: int
    roles: list[str]
    files: int
    postponed: int
    first: IdenticalFile
    newest: IdenticalFile | None  # that is not postponed
    name: str
    real_paths: tuple[str, str]  # the least and the greatest
    times: list[float]  # if its id is longer than a sample
    grown_from: list[str] | None


class Reading(NamedTuple):
    """A stretch to fingerprint; or, with no `part`, a file to probe and fingerprint if short."""

    evidence: EvidenceKind
    path: str
    content_id: str
    extension: str
    key: str  # in the store
    programme: int | None  # None for the largest
    size: int
    modified: float
    cost: float
    is_retry: bool = False
    probe: Place | None = None
    part: int | None = None
    span: Span | None = None
    stretches: tuple[Place, ...] = ()  # for the part `HEADER`
    known: Place | None = None  # the same stretch, from before the file grew


class FileVisit(NamedTuple):
    """The readings of one part of a file, which share its bytes. The picture's is first."""

    is_query: bool
    path: str
    part: int | None
    cost: float
    readings: list[Reading]


class Stretch(NamedTuple):
    id: str
    start: float
    end: float
    bytes: int
    place: Place


class Fingerprinted(NamedTuple):
    key: str
    side: Role
    roles: list[str]
    bytes: int
    programme: Programme
    stretches: list[Stretch]


class FingerprintedSound(Fingerprinted):
    """Goes to a table of its own."""


class Searched(NamedTuple):
    """One of a file's programmes, as a row of `matches` names it."""

    key: str
    number: int | None
    is_largest: bool
    seconds: float


class FileFacts(NamedTuple):
    """What `files` says of some `Copies`: the picture of the largest programme, and all tracks."""

    side: Role
    content_id: str
    extension: str
    first_path: str
    searched: list[Searched]
    status: str
    reason: str | None
    is_decoded: bool = False  # by this run
    may_be_retried: bool = False  # by the next
    seconds: float | None = None
    width: int | None = None
    height: int | None = None
    codec: str | None = None
    recorded_at: datetime | None = None
    frame_rate: float | None = None
    bit_depth: int | None = None
    hdr: bool | None = None
    sound_tracks: list[str] | None = None
    subtitle_tracks: list[str] | None = None
    programmes: int | None = None
    timing: Timing | None = None
    is_dated: bool = False  # by a tag
