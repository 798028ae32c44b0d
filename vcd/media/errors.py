"""What can be wrong with a file's content. Trouble with its storage is an `OSError`."""

from vcd.errors import VcdError


class VideoError(VcdError):
    """The file was meant to be a video and cannot be read as one."""


class NotVideo(VcdError):
    """The file is something else: a still, a sidecar, a playlist."""
