"""Which of several near-identical queries a video shows, judged only where they differ."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from vcd.match import Box, Match
from vcd.media.video import Video

_SIZE = 320, 180
_STEP = 0.5  # seconds; a difference must stay this long, as a caption does and noise does not
_BOLD = 30  # grey levels
_FEWEST_PIXELS = 40
_CLEAR_PREFERENCE = 0.4

Pictures = list[np.ndarray]


def beaten_variants(
    video: Video, matches: Sequence[Match], open_variant: Callable[[int], Video]
) -> list[int]:
    """The positions of the matches whose queries the video is unlike. Each is decoded once."""
    upright = {n: m for n, m in enumerate(matches) if _is_upright(m) and not m.backwards}
    first = next(iter(upright.values()), matches[0])
    alike = {n: m for n, m in upright.items() if np.allclose(_boxes(m), _boxes(first), atol=0.03)}
    if len(alike) < 2:
        return []
    starts, ends = zip(*(match.spans[1] for match in alike.values()), strict=True)
    times = np.arange(max(starts) + _STEP / 2, min(ends) - _STEP / 4, _STEP)
    shown = list(_pictures(video, times, first.video_box))
    usual = np.array([first.query_time(time) for time in times])

    standing: dict[int, Pictures] = {}
    leader = min(alike)
    for number, match in alike.items():
        own = np.array([match.query_time(time) for time in times])
        # The same frames if possible, so that motion makes no difference.
        own = usual if np.allclose(own, usual, atol=0.1) else own
        with open_variant(number) as variant:
            standing[number] = list(_pictures(variant, own, first.query_box))
        preference = _preference(shown, standing[leader], standing[number])
        if preference >= _CLEAR_PREFERENCE:
            del standing[number]
        elif preference < 0:
            leader = number
    return [
        number
        for number in alike
        if number not in standing
        or _preference(shown, standing[leader], standing[number]) >= _CLEAR_PREFERENCE
    ]


def _is_upright(match: Match) -> bool:
    return not match.mirrored and abs(match.rotation or 0) <= 2


def _boxes(match: Match) -> list[float]:
    return [*(match.query_box or Box()), *(match.video_box or Box())]


def _preference(shown: Pictures, ones: Pictures, others: Pictures) -> float:
    """1 if what is shown looks like the first, -1 if like the second, 0 if those look the same."""
    towards, possible, pixels = 0.0, 0.0, 0
    before = np.zeros(_SIZE[::-1], np.float32)
    for seen, one, other in zip(shown, ones, others, strict=False):
        half = (one.astype(np.float32) - other) / 2
        differs = (np.minimum(abs(half), abs(before)) > _BOLD / 2) & (half * before > 0)
        if differs.any():
            off_middle = seen - (other + half)
            towards += float((off_middle[differs] - np.median(off_middle)) @ half[differs])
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
            yield cv2.GaussianBlur(part, (0, 0), 0.8)
