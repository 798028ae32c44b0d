"""Every frame of a video as it was stored, for comparisons that a shortcut would bias."""

import numpy as np

from vcd.media.decoder import Picture
from vcd.media.errors import VideoError
from vcd.media.picture import Painter, Size, quick_pixels, scaled_size
from vcd.media.video import Video

_THUMBNAIL_PIXELS = 16_000


class ExactFrames:
    """A frame is painted only when asked for. Pixels keep their shape, and fields stay woven."""

    def __init__(self, video: Video) -> None:
        self.video, self.probe = video, video.probe
        self._painters: dict[tuple[Size, bool], Painter] = {}
        first = next(video.pictures(0, self.probe.seconds), None)
        if first is None:
            raise VideoError("no picture could be decoded")
        self._pixel_shape = first.pixel_shape
        stored = first.frame.width, first.frame.height
        self.size: Size = stored[::-1] if self.probe.orientation.transposed else stored
        self.is_interlaced = first.frame.interlaced_frame
        self._small = scaled_size(*self.size, quick_pixels(*self.size, _THUMBNAIL_PIXELS))

    def is_damaged_at(self, time: float) -> bool:
        """Damage that decoding has met so far. It lingers until the next keyframe."""
        keyframes = self.probe.keyframes["time"]
        for start, end in self.video.damage:
            following = keyframes[keyframes.searchsorted(end) :]
            if start <= time < (following[0] if len(following) else self.probe.seconds):
                return True
        return False

    def grey(self, picture: Picture) -> np.ndarray:
        return self._paint(picture, self.size, False)

    def thumbnail(self, picture: Picture) -> np.ndarray:
        return self._paint(picture, self._small, False)

    def colour(self, picture: Picture) -> np.ndarray:
        """BGR, at half the size, as most files store it."""
        return self._paint(picture, (max(self.size[0] // 2, 1), max(self.size[1] // 2, 1)), True)

    def _paint(self, picture: Picture, size: Size, colour: bool) -> np.ndarray:
        if (size, colour) not in self._painters:
            self._painters[size, colour] = Painter(self.probe.orientation, blends_fields=False)
        shape = picture.pixel_shape / self._pixel_shape
        return self._painters[size, colour].paint(picture.frame, shape, size, colour)
