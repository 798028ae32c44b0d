"""Which of two near-identical queries a video shows, judged only where the two differ."""

from collections.abc import Iterator

import cv2
import numpy as np

from vcd.match import Box, Match
from vcd.media.video import Video

_SIZE = 320, 180
_STEP = 0.5  # seconds; a difference must stay this long, as a caption does and noise does not
_BOLD = 30  # grey levels
_FEWEST_PIXELS = 40


def leaning(video: Video, *rivals: tuple[Video, Match]) -> float:
    """1 if the video looks like the first query, -1 if like the second, 0 if they look the same."""
    (_, a), (_, b) = rivals
    boxes = [[*(m.query_box or Box()), *(m.video_box or Box())] for m in (a, b)]
    is_turned = any(m.mirrored or abs(m.rotation or 0) > 2 for m in (a, b))
    if is_turned or not np.allclose(boxes[0], boxes[1], atol=0.03):
        return 0.0
    start, end = max(a.video_start, b.video_start), min(a.video_end, b.video_end)
    times = np.arange(start + _STEP / 2, end - _STEP / 4, _STEP)
    in_a, in_b = (m.query_start + (times - m.video_start) * m.speed for m in (a, b))
    if np.allclose(in_a, in_b, atol=0.1):  # the same frames, so that motion makes no difference
        in_b = in_a
    shown = _pictures(video, times, a.video_box)
    ones = _pictures(rivals[0][0], in_a, a.query_box)
    others = _pictures(rivals[1][0], in_b, a.query_box)

    towards, possible, pixels = 0.0, 0.0, 0
    before = np.zeros(_SIZE[::-1], np.float32)
    for seen, one, other in zip(shown, ones, others, strict=False):
        half, middle = (one - other) / 2, (one + other) / 2
        differs = (np.minimum(abs(half), abs(before)) > _BOLD / 2) & (half * before > 0)
        off_middle = seen - middle - np.median(seen - middle)
        towards += float(off_middle[differs] @ half[differs])
        possible += float(half[differs] @ half[differs])
        pixels, before = pixels + int(differs.sum()), half
    return towards / possible if pixels >= _FEWEST_PIXELS else 0.0


def _pictures(video: Video, times: np.ndarray, box: Box | None) -> Iterator[np.ndarray]:
    """The part in the box of the frame nearest to each time."""
    if not len(times):
        return
    left, top, right, bottom = box or Box()
    early = min(0.5 / video.probe.frame_rate, _STEP / 2)
    waiting = list(times[::-1] - early)
    pixels = 2 * _SIZE[0] * _SIZE[1]
    for time, image in video.frames(max(times[0] - early, 0), times[-1] + _STEP, pixels=pixels):
        while waiting and time >= waiting[-1]:
            waiting.pop()
            height, width = image.shape
            rows, columns = (
                slice(round(first * size), max(round(last * size), round(first * size) + 1))
                for first, last, size in ((top, bottom, height), (left, right, width))
            )
            part = cv2.resize(image[rows, columns], _SIZE, interpolation=cv2.INTER_AREA)
            yield cv2.GaussianBlur(part.astype(np.float32), (0, 0), 0.8)
