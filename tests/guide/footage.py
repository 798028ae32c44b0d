from functools import cache
from itertools import islice

import cv2

from vcd.demo.scenes import film
from vcd.media.encoding import write_video

FPS = 12


@cache
def _frames(seed):
    return [
        cv2.resize(frame, (320, 180), None, 0, 0, cv2.INTER_AREA)
        for frame in islice(film(seed, 24), 0, None, 2)
    ]


def _piece(seed, start, end, caption=""):
    for frame in _frames(seed)[round(start * FPS) : round(end * FPS)]:
        yield cv2.putText(frame.copy(), caption, (110, 100), 0, 0.7, (255, 255, 255), 2)


def frames_of(*pieces):
    return (frame for piece in pieces for frame in _piece(*piece))


def write(path, *pieces, size=(320, 180)):
    """Each piece is (film, first second, last second), and perhaps a caption."""
    path.parent.mkdir(parents=True, exist_ok=True)
    frames = (
        cv2.resize(frame, size, interpolation=cv2.INTER_LANCZOS4)  # as video tools shrink
        for frame in frames_of(*pieces)
    )
    return write_video(path, frames, FPS)
