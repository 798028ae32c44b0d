"""Finding video files and decoding them on a player's clock. Knows nothing of methods."""

from vcd.video.errors import NotVideo, VideoError
from vcd.video.identity import content_id
from vcd.video.listing import Listing, VideoFile, list_files
from vcd.video.locations import filesystem_of
from vcd.video.picture import Size, quick_pixels
from vcd.video.probe import Probe
from vcd.video.video import Frame, Video

__all__ = [
    "Frame",
    "Listing",
    "NotVideo",
    "Probe",
    "Size",
    "Video",
    "VideoError",
    "VideoFile",
    "content_id",
    "filesystem_of",
    "list_files",
    "quick_pixels",
]
