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
