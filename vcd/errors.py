"""The errors that users see. Each message is one line that names the cause."""

from typing import Literal, NamedTuple


class VcdError(Exception):
    """The run failed. `exit_code` is what the command returns to a scheduler."""

    exit_code = 1


class UsageError(VcdError):
    """The arguments, settings or installation are wrong; running again will not help."""

    exit_code = 2


class UnavailableError(VcdError):
    """Storage is unreachable, full or suddenly empty. Nothing was lost; try again later."""

    exit_code = 3


class FileGoneError(UnavailableError):
    """A file of a table has been merged by another run, or was damaged. A run plans again."""


class BusyError(VcdError):
    """Another run holds the output."""

    exit_code = 4


class ItemError(NamedTuple):
    """Why one file or pair could not be worked on. Only a `crash` may be the file's own fault."""

    kind: Literal["storage", "crash", "bug"]
    reason: str


def damaged(location: str, why: object) -> VcdError:
    advice = "restore it, or delete it to have it made anew"
    return VcdError(f"{location} is damaged ({one_line(why)}): {advice}")


def one_line(error: object) -> str:
    """What a library's error says, fit to end a message or to fill a cell."""
    text = getattr(error, "strerror", None) if isinstance(error, OSError) else None
    return " ".join(str(text or error).split()).encode(errors="replace").decode()[:400]
