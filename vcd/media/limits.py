"""The largest pictures and the longest files that are read."""

from vcd.media.errors import VideoError

MAX_PIXELS = 8192 * 8192
MAX_HOURS = 100


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise VideoError(f"the picture is {width}x{height}, over the limit of 8192x8192 pixels")


def check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise VideoError(f"the video is longer than the limit of {MAX_HOURS} hours")
