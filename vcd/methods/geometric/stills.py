"""Still pictures: whether two are the same in fine detail, and when each comes and goes."""

import math
from itertools import takewhile

import cv2
import numpy as np

from vcd.media.video import Frame
from vcd.methods.geometric.align import overlap, warp
from vcd.methods.geometric.changes import change, changes
from vcd.methods.geometric.motion import tile_products
from vcd.methods.geometric.pairing import Details, Pairing, matching_sizes
from vcd.methods.geometric.reel import Reel
from vcd.spans import Span

FINE_PIXELS = 36_000
BOLD = 0.25  # the energy of detail in a tile that shows writing or an edge
UNCHANGED = 0.001
RIM = 0.17  # of the picture, at each edge, where logos and captions are added


def _fine_tiles(
    pairing: Pairing, frame: Frame, partner: Frame, transform: np.ndarray
) -> np.ndarray:
    finest = min(FINE_PIXELS, pairing.resolved_pixels)
    size, other_size = matching_sizes(transform, pairing.lead.reel.aspect, finest)
    lead, follow = Details(pairing.lead.reel, size), Details(pairing.follow.reel, other_size)
    _, transform = lead.fit(frame, follow, partner, transform, rounds=5)
    laid = warp(follow.of(partner), transform, size)
    return tile_products(lead.of(frame), laid, overlap(transform, size, other_size))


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


def sharpest_change(reel: Reel, around: float, reach: float) -> float | None:
    """When the picture is replaced, if it is within `reach` of `around`."""
    found = changes(reel, around - reach, around + reach)
    return found[0].after.time if found and found[0].share > UNCHANGED else None


def held(reel: Reel, first: float, last: float) -> Span:
    """From when the picture shown at `first` appears, until the one shown at `last` is replaced."""
    start, end = reel.start, reel.end
    if picture := reel.at(first):
        shown_from = picture.time
        for second in range(math.floor(picture.time), math.floor(reel.start) - 1, -1):
            frames = reel.between(second, min(second + 1, shown_from))[::-1]
            same = list(takewhile(lambda frame: change(picture, frame) <= UNCHANGED, frames))
            shown_from = same[-1].time if same else shown_from
            if len(same) < len(frames):
                start = shown_from
                break
    if final := reel.at(last):
        seconds = range(math.floor(final.time), math.ceil(reel.end))
        later = (frame for s in seconds for frame in reel.between(max(s, final.time), s + 1))
        end = next((frame.time for frame in later if change(final, frame) > UNCHANGED), end)
    return reel.clip((start, end))
