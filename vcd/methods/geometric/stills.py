"""Still pictures: whether two are the same in fine detail, and when each comes and goes."""

from itertools import pairwise

import cv2
import numpy as np

from vcd.methods.geometric.align import Template, detail, overlap, warp
from vcd.methods.geometric.motion import tile_products
from vcd.methods.geometric.pairing import Pairing, matching_sizes
from vcd.methods.geometric.reel import Reel, Span
from vcd.video import Frame

FINE_PIXELS = 36_000
BOLD = 0.25  # the energy of detail in a tile that shows writing or an edge
UNCHANGED = 0.001
RIM = 0.17  # of the picture, at each edge, where logos and captions are added


def _fine_tiles(
    pairing: Pairing, frame: Frame, partner: Frame, transform: np.ndarray
) -> np.ndarray:
    finest = min(FINE_PIXELS, pairing.resolved_pixels)
    size, other_size = matching_sizes(transform, pairing.lead.reel.aspect, finest)
    own, other = detail(frame.image, size), detail(partner.image, other_size)
    _, transform = Template(own, transform, other_size).fit(other, transform, rounds=5)
    return tile_products(own, warp(other, transform, size), overlap(transform, size, other_size))


def same_picture(
    pairing: Pairing, frame: Frame, partner: Frame, transform: np.ndarray, counted: np.ndarray
) -> bool:
    """Only the tiles that are `counted` may speak against."""
    tiles = _fine_tiles(pairing, frame, partner, transform)
    both, own, other = (cv2.blur(plane, (2, 2)) for plane in tiles)
    weaker, stronger = np.minimum(own, other), np.maximum(own, other)
    differs = (stronger > BOLD) & (both < 0.5 * np.sqrt(own * other + 0.005))
    rows, columns = (abs((np.arange(n) + 0.5) / n - 0.5) > 0.5 - RIM for n in both.shape)
    is_stamp = (weaker < BOLD / 3) & (rows[:, None] | columns)
    is_counted = cv2.resize(cv2.erode(counted, np.ones((3, 3))), both.shape[::-1]) > 0.9
    against = np.count_nonzero(differs & ~is_stamp & is_counted)
    agreeing = np.count_nonzero((weaker > BOLD / 2) & ~differs)
    return bool(agreeing >= 0.015 * np.count_nonzero(stronger) and against <= 0.008 * agreeing)


def _change(a: Frame, b: Frame) -> float:
    """The share of pixels that differ plainly."""
    return float(np.count_nonzero(cv2.absdiff(a.image, b.image) > 24) / a.image.size)


def sharpest_change(reel: Reel, around: float, reach: float) -> float | None:
    """When the picture is replaced, if it is within `reach` of `around`."""
    first = reel.at(around - reach)
    frames = ([first] if first else []) + reel.between(around - reach, around + reach)
    change, time = max(((_change(a, b), b.time) for a, b in pairwise(frames)), default=(0, 0))
    return time if change > UNCHANGED else None


def held(reel: Reel, span: Span) -> Span:
    """The span, widened for as long as the pictures at its ends stay on screen."""
    ends = []
    for time, direction in ((span[0] + reel.period, -1), (span[1] - 2 * reel.period, 1)):
        picture = reel.at(time)
        while picture and (frame := reel.at(time + direction / 2)):
            if _change(picture, frame) > UNCHANGED:
                ends.append(sharpest_change(reel, time + direction / 4, 0.3) or time)
                break
            time += direction / 2
        else:
            ends.append(time + direction / 2)
    return reel.clip((ends[0], ends[1]))
