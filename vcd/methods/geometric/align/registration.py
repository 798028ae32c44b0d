"""Find the transform that lays each frame of one video over its partner in the other."""

import math
from typing import NamedTuple

import numpy as np

from vcd.match import Box
from vcd.media.picture import Size
from vcd.methods.geometric.align.edits import shared_boxes
from vcd.methods.geometric.align.frames import PIXELS, FrameCache
from vcd.methods.geometric.align.pictures import TILE, inverse, overlap, slid
from vcd.methods.geometric.align.template import Template

SHARED_PIXELS = 6500  # at which the part that both pictures show is compared
ALIKE = 0.25  # the least likeness of a frame and its partner
LONGEST_SHIFT = 6.0  # seconds that a pan or a zoom is searched for the right moment
LONGEST_LOSS = 0.5  # seconds for which a moving crop may be lost

Mask = np.ndarray | float


class FrameMatch(NamedTuple):
    """A frame of the leading video and its partner in the following one."""

    time: float
    partner: float
    transform: np.ndarray
    likeness: float = 0.0


def noise(likeness: float) -> float:
    """By how much likeness varies among frames that show the same."""
    return 0.0007 + 0.025 * (1 - likeness)


class Pairing:
    """Two videos, at sizes at which a pixel of one covers a pixel of the other."""

    def __init__(
        self, lead: FrameCache, follow: FrameCache, transform: np.ndarray, pixels: float = 0
    ) -> None:
        self.lead, self.follow = lead, follow
        own, other = (_rounded(max(box.area, 0.01), 2) for box in shared_boxes(transform))
        shown = own * lead.box.area, other * follow.box.area
        resolved = min(
            area * min(PIXELS, frames.video.probe.width * frames.video.probe.height)
            for area, frames in zip(shown, (lead, follow), strict=True)
        )
        pixels = min(pixels or SHARED_PIXELS, max(resolved, SHARED_PIXELS / 2))
        area = min(pixels, 1.5 * PIXELS * min(shown)) / own
        self.size = _whole_tiles((area * lead.aspect) ** 0.5, (area / lead.aspect) ** 0.5)
        sides = 1 / np.linalg.norm(transform[:2, :2] / self.size, axis=1)
        self.other_size = _whole_tiles(
            *(self.size[0] * _rounded(n / self.size[0], 6) for n in sides)
        )

    @classmethod
    def around(
        cls, lead: FrameCache, follow: FrameCache, match: FrameMatch
    ) -> tuple[Pairing, FrameMatch]:
        """Of an inset, only its surroundings are kept. The match is given in their terms."""
        lead, follow = map(
            FrameCache.cropped,
            (lead, follow),
            map(_surroundings, shared_boxes(match.transform)),
            strict=True,
        )
        transform = inverse(_to_whole(follow.box)) @ match.transform @ _to_whole(lead.box)
        return cls(lead, follow, transform), match._replace(transform=transform)

    def whole(self, transform: np.ndarray) -> np.ndarray:
        """The same transform, between the whole pictures."""
        return _to_whole(self.follow.box) @ transform @ inverse(_to_whole(self.lead.box))

    def holds(self, time: float, partner: float) -> bool:
        return self.lead.holds(time) and self.follow.holds(partner)

    def own(self, time: float) -> np.ndarray:
        return self.lead.detail(time, self.size)

    def other(self, time: float) -> np.ndarray:
        return self.follow.detail(time, self.other_size)

    def template(self, time: float, transform: np.ndarray, counted: Mask = 1.0) -> Template:
        return Template.of(self.own(time), overlap(transform, self.size, self.other_size) * counted)

    def fit(self, match: FrameMatch, rounds: int, template: Template | None = None) -> FrameMatch:
        """The same two frames under the best transform near theirs."""
        template = template or self.template(match.time, match.transform)
        likeness, transform = template.fit(self.other(match.partner), match.transform, rounds)
        return FrameMatch(match.time, match.partner, transform, likeness)

    def fit_afresh(self, match: FrameMatch) -> FrameMatch:
        """From coarse to fine, for a transform that may be far out."""
        coarse = Pairing(self.lead, self.follow, match.transform, SHARED_PIXELS / 4)
        starts = [match, coarse.fit(match, 10)]
        if starts[1].likeness < 0.7:
            moved = slid(coarse.own(match.time), coarse.other(match.partner), match.transform)
            if (far := coarse.fit(match._replace(transform=moved), 10)).likeness > 0.5:
                starts.append(far)
        return max((self.fit(start, 6) for start in starts), key=lambda fit: fit.likeness)

    def pixels_apart(self, transform: np.ndarray, other: np.ndarray) -> float:
        return float(abs(transform - other)[:2].max() * max(self.other_size))


def _surroundings(box: Box) -> Box:
    if not 0 < box.area < 0.22:
        return Box()
    low, high = np.reshape(box, (2, 2))
    margin = 0.15 * (high - low)
    edges = np.append(np.floor((low - margin) * 16), np.ceil((high + margin) * 16)) / 16
    return Box(*edges.clip(0, 1).tolist())


def _to_whole(box: Box) -> np.ndarray:
    left, top, right, bottom = box
    return np.array([[right - left, 0, left], [0, bottom - top, top], [0, 0, 1]])


def _rounded(ratio: float, steps: int) -> float:
    """To so many steps an octave, so that much the same transform gives the same sizes."""
    return 2 ** (round(math.log2(ratio) * steps) / steps)


def _whole_tiles(width: float, height: float) -> Size:
    across, down = (int(np.clip(round(side / TILE), 4, 500)) * TILE for side in (width, height))
    return across, down


def refine_alignment(
    pairing: Pairing, matches: list[FrameMatch], counted: Mask = 1.0
) -> list[FrameMatch]:
    """The matches, with all their partners shifted together to where they fit best.

    A pan can pass for a shift and a zoom for a crop, so each frame tried gets its own transform.
    Of moments that fit equally well, the one that needs the least reframing wins.
    """
    follow = pairing.follow
    templates = [pairing.template(match.time, match.transform, counted) for match in matches]

    def shifted(start: list[FrameMatch], seconds: float) -> list[FrameMatch]:
        moved = (match._replace(partner=match.partner + seconds) for match in start)
        return [pairing.fit(match, 4, own) for match, own in zip(moved, templates, strict=True)]

    best = shifted(matches, 0)
    for frames in dict.fromkeys((max(1, round(0.12 / follow.period)), 1)):
        middle = best
        for step in (frames * follow.period, -frames * follow.period):
            last = middle
            for _ in range(round(LONGEST_SHIFT / abs(step)) if frames > 1 else 2):
                if not all(follow.start <= match.partner + step < follow.end for match in last):
                    break
                tried = shifted(last, step)
                if merit(tried) > merit(best):
                    best = tried
                elif (
                    _likeness(tried) < max(_likeness(best) - 3 * noise(_likeness(best)), ALIKE)
                    or pairing.pixels_apart(tried[0].transform, last[0].transform) < 0.1
                ):
                    break
                last = tried
    return best


def _likeness(matches: list[FrameMatch]) -> float:
    return sum(match.likeness for match in matches) / len(matches)


def reframing(transform: np.ndarray) -> float:
    """0 if the picture keeps its centre and its size, and 1 if it plainly does not."""
    (a, b, c), (d, e, f), _ = transform.tolist()
    change = abs(a + b + 2 * c - 1) + abs(d + e + 2 * f - 1) + abs(abs(a * e - b * d) - 1)
    return float(min(change / 0.05, 1))


def are_framed_alike(transforms: np.ndarray, other: np.ndarray, within: float = 0.03) -> np.ndarray:
    return abs(transforms - other).max(axis=(-2, -1)) < within * abs(other).max()


def merit(matches: list[FrameMatch]) -> float:
    likeness = _likeness(matches)
    return likeness - 3 * noise(likeness) * reframing(matches[len(matches) // 2].transform)


def follow_crop(pairing: Pairing, times: np.ndarray, seed: FrameMatch, speed: float) -> np.ndarray:
    """A transform for each time, fitted frame by frame outward from the seed."""
    transforms = np.tile(seed.transform, (len(times), 1, 1))
    middle, period = int(abs(times - seed.time).argmin()), pairing.follow.period
    for rows in (range(middle + 1, len(times)), range(middle - 1, -1, -1)):
        last, pace = seed, speed
        for row in rows:
            if abs(elapsed := times[row] - last.time) <= LONGEST_LOSS + pairing.lead.period:
                template = pairing.template(times[row], last.transform)
                due = FrameMatch(times[row], last.partner + pace * elapsed, last.transform)
                best = pairing.fit(due, 4, template)
                if best.likeness < 0.7 * last.likeness:
                    best = pairing.fit_afresh(due)
                for step in (period, -period):
                    tried = pairing.fit(best._replace(partner=due.partner + step), 2, template)
                    if tried.likeness > best.likeness + noise(best.likeness) / 4:
                        best = tried
                if best.likeness > max(ALIKE, 0.5 * seed.likeness):
                    pace += 0.1 * (best.partner - due.partner) / elapsed
                    last = best
            transforms[row] = last.transform
    return transforms
