"""What a container holds beside its tracks, which people add by hand and players pass over."""

import hashlib
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from av.stream import AttachmentStream, Disposition

from vcd.media.source import ByteSource
from vcd.media.subtitles import Cue
from vcd.media.track import Track
from vcd.media.video import Video


class Extras(NamedTuple):
    chapters: list[Cue]  # the start of each, with its title
    attachments: set[bytes]  # digests of covers, fonts and other files


def extras_of(video: Video, heartbeat: Callable[[], None]) -> Extras:
    with (
        closing(ByteSource(video.path, heartbeat)) as source,
        closing(Track(source, video.probe.track)) as track,
    ):
        container, chapters = track.container, []
        for chapter in container.chapters():
            start = float(chapter["start"] * (chapter["time_base"] or 0)) - (track.start_time or 0)
            chapters.append(Cue(start, start, chapter["metadata"].get("title", "")))
        files = [s.data for s in container.streams if isinstance(s, AttachmentStream)]
        covers = [s for s in container.streams.video if s.disposition & Disposition.attached_pic]
        if covers:  # FFmpeg hands them out before all other packets
            files += map(bytes, islice(container.demux(*covers), len(covers)))
        return Extras(chapters, {hashlib.sha256(file).digest() for file in files})
