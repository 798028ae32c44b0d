"""The errors that users see. Each message is one line that names the cause."""


class VcdError(Exception):
    """The run failed. `exit_code` is what the command returns to a scheduler."""

    exit_code = 1


class UsageError(VcdError):
    """The arguments, settings or installation are wrong; running again will not help."""

    exit_code = 2


class UnavailableError(VcdError):
    """Storage is unreachable, full or suddenly empty. Nothing was lost; try again later."""

    exit_code = 3


class BusyError(VcdError):
    """Another run holds the output or the store."""

    exit_code = 4


def one_line(error: object) -> str:
    """What a library's error says, fit to end a message or to fill a cell."""
    text = getattr(error, "strerror", None) if isinstance(error, OSError) else None
    return " ".join(str(text or error).split()).encode(errors="replace").decode()[:400]
