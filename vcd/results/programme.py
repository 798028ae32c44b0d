"""What every stage after fingerprinting knows of a video."""

from typing import NamedTuple

from vcd.match import Match
from vcd.methods.protocol import Role
from vcd.spans import Span
from vcd.storage.table import Place


class Programme(NamedTuple):
    """A programme that has fingerprints, whichever files hold it. Most files have one."""

    key: str  # its `id`, and a digest of which fingerprints it has
    side: Role
    content_id: str
    number: int | None  # if the file has several
    seconds: float
    width: int
    height: int
    probe: Place
    paths: tuple[str, ...]  # some of its identical files, beginning with the one to keep
    name: str  # the first of all their paths
    copies: int
    only_file: str | None  # the real path, unless they are several files
    modified: float  # this and what follows are of the one to keep
    is_preferred: bool = False  # named by --keep
    is_unreadable: bool = False  # just now
    is_damaged: bool = False
    has_unread_pictures: bool = False
    ignored: tuple[Span, ...] = ()
    has_sound: bool = False  # whether or not it can be read
    size: int | None = None  # of the file, in bytes
    grown_from: tuple[str, ...] = ()  # its content ids when it was shorter, the latest last

    @property
    def id(self) -> str:
        return self.key.partition("@")[0]

    @property
    def ids(self) -> list[str]:
        """All that it has had, the latest last."""
        return [self.id.replace(self.content_id, old) for old in self.grown_from] + [self.id]


class Sides(NamedTuple):
    """One programme, under each kind of evidence for which it has fingerprints."""

    picture: Programme | None
    sound: Programme | None

    @property
    def either(self) -> Programme:
        programme = self.picture or self.sound
        assert programme
        return programme

    def showing(self, match: Match) -> Programme:
        """The one on whose clock and length the match was measured."""
        if match.evidence != "sound" or not self.sound:
            return self.either
        return self.sound._replace(ignored=(*self.sound.ignored, *self.either.ignored))
