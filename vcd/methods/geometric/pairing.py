"""Two reels seen at one scale, and the search for a frame's partner in the other."""

import math
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from vcd.match import Box
from vcd.media.picture import Size
from vcd.media.video import Frame
from vcd.methods.blank import is_colour_bars
from vcd.methods.geometric.align import inverse, overlap, slid
from vcd.methods.geometric.edits import shared_boxes
from vcd.methods.geometric.reel import PIXELS, Reel
from vcd.methods.geometric.template import Template

SHARED_PIXELS = 6500  # at which the part that both pictures show is compared
TILE = 4
LEAST_LIKENESS = 0.25
SPACING = 0.1  # seconds between the frames that a search tries first
BLANK_ENERGY = 0.015  # the energy of detail below which a picture shows nothing


def _area(box: Box) -> float:
    return max(box.area, 0.01)


def matching_sizes(transform: np.ndarray, aspect: float, pixels: float) -> tuple[Size, Size]:
    """Sizes for the two pictures at which a pixel of one covers a pixel of the other."""
    boxes = shared_boxes(transform)
    own, other = (_area(box) for box in boxes)
    area = min(pixels, 1.5 * PIXELS * min(own, other)) / own
    width, height = (max(4, round((area * k) ** 0.5 / TILE)) * TILE for k in (aspect, 1 / aspect))
    across, down = 1 / np.linalg.norm(transform[:2, :2] / (width, height), axis=1)
    return (width, height), (
        int(np.clip(round(across / TILE) * TILE, 16, 2000)),
        int(np.clip(round(down / TILE) * TILE, 16, 2000)),
    )


class Details(NamedTuple):
    """The detail of one reel's frames at one size."""

    reel: Reel
    size: Size

    @property
    def half(self) -> "Details":
        return Details(self.reel, (self.size[0] // 2, self.size[1] // 2))

    def of(self, frame: Frame) -> np.ndarray:
        return self.reel.detail(frame, self.size)

    def template(self, frame: Frame, transform: np.ndarray, other: "Details") -> Template:
        return Template.of(self.of(frame), overlap(transform, self.size, other.size))

    def fit(
        self, frame: Frame, other: "Details", partner: Frame, start: np.ndarray, rounds: int
    ) -> tuple[float, np.ndarray]:
        return self.template(frame, start, other).fit(other.of(partner), start, rounds)


@dataclass(frozen=True)
class Sighting:
    """A leading frame and the following frame most like it."""

    time: float
    frame: Frame
    partner: Frame
    likeness: float
    transform: np.ndarray
    doubt: float  # seconds; infinite if the partner's neighbours are just as alike
    is_blank: bool


class Pairing:
    """One reel leads, in steps; the other follows, and is searched frame by frame."""

    def __init__(self, lead: Reel, follow: Reel, transform: np.ndarray) -> None:
        self._shown: np.ndarray | float = 1.0
        #: The pixels in which the coarser of the two shows the shared part.
        self.resolved_pixels = min(
            _area(box) * min(PIXELS, reel.video.probe.width * reel.video.probe.height)
            for box, reel in zip(shared_boxes(transform), (lead, follow), strict=True)
        )
        pixels = np.clip(self.resolved_pixels, SHARED_PIXELS / 2, SHARED_PIXELS)
        sizes = matching_sizes(transform, lead.aspect, pixels)
        self.lead, self.follow = Details(lead, sizes[0]), Details(follow, sizes[1])

    def template(self, frame: Frame, transform: np.ndarray) -> Template:
        inside = overlap(transform, self.lead.size, self.follow.size)
        return Template.of(self.lead.of(frame), inside * self._shown)

    def fit(
        self, frame: Frame, partner: Frame, start: np.ndarray, rounds: int
    ) -> tuple[float, np.ndarray]:
        return self.template(frame, start).fit(self.follow.of(partner), start, rounds)

    def without(self, counted: np.ndarray) -> Self:
        """The same pairing, blind to the lead's tiles that are not `counted`."""
        blind = copy(self)
        blind._shown = counted.repeat(TILE, axis=0).repeat(TILE, axis=1)
        return blind

    def _are_blank(
        self, frame: Frame, energy: float, partner: Frame, transform: np.ndarray
    ) -> bool:
        if is_colour_bars(frame.image):
            return is_colour_bars(partner.image)
        if energy > BLANK_ENERGY:
            return False
        return (
            self.follow.template(partner, inverse(transform), self.lead).energy < 2 * BLANK_ENERGY
        )

    def sight(
        self, time: float, around: float, reach: float, transform: np.ndarray, afresh: bool = False
    ) -> Sighting | None:
        """Find a frame's partner within `reach` of `around`, and beyond while likeness climbs.

        A pan can pass for a shift, so every frame tried is given its own best transform.
        `afresh` fits from coarse to fine, for a transform that may be far out.
        """
        frame, reel = self.lead.reel.at(time), self.follow.reel
        if frame is None:
            return None
        if time - frame.time < 2 * self.lead.reel.period:
            time, around = frame.time, around + frame.time - time
        spacing = max(SPACING, reel.period)
        count = math.ceil(reach / spacing - 0.2)
        times = [around + n * spacing for n in sorted(range(-count, count + 1), key=abs)]
        if afresh:
            transform = self._coarse_fit(frame, times, transform)
        template = self.template(frame, transform)
        tried: dict[float, _Try] = {}

        def best_with(times: Iterable[float], start: np.ndarray) -> _Try | None:
            for partner in filter(None, map(reel.at, times)):
                if partner.time not in tried:
                    fit = template.fit(self.follow.of(partner), start, rounds=6 if afresh else 3)
                    tried[partner.time] = _Try(*fit, partner)
            return max(tried.values(), key=lambda attempt: attempt.likeness, default=None)

        best = best_with(times, transform)
        if best is None:
            return None
        for _ in range((40 if afresh else 6) if count else 0):
            last, at = best, best.partner.time
            best = best_with((at - spacing, at + spacing), last.transform) or last
            if best.likeness < LEAST_LIKENESS or best.likeness - last.likeness < _noise(best) / 2:
                break
        if count and best.likeness > LEAST_LIKENESS:
            at = best.partner.time
            best = best_with((at - reel.period, at + reel.period), best.transform) or best
        doubt = _doubt(tried.values(), best) + reel.period / 2
        is_blank = self._are_blank(frame, template.energy, best.partner, best.transform)
        return Sighting(time, frame, best.partner, best.likeness, best.transform, doubt, is_blank)

    def _coarse_fit(self, frame: Frame, times: list[float], transform: np.ndarray) -> np.ndarray:
        lead, follow = self.lead.half, self.follow.half
        template = lead.template(frame, transform, follow)
        fits = [
            _Try(*template.fit(follow.of(partner), transform, 10), partner)
            for partner in filter(None, map(self.follow.reel.at, times))
        ]
        if not fits:
            return transform
        likeness, fitted, partner = max(fits, key=lambda fit: fit.likeness)
        if likeness < 0.7:
            start = slid(lead.of(frame), follow.of(partner), transform)
            moved = lead.fit(frame, follow, partner, start, rounds=10)
            if moved[0] > max(likeness + 0.1, 0.5):
                fitted = moved[1]
        refits = (self.fit(frame, partner, start, rounds=6) for start in (fitted, transform))
        return max(refits, key=lambda fit: fit[0])[1]


class _Try(NamedTuple):
    likeness: float
    transform: np.ndarray
    partner: Frame


def _noise(best: _Try) -> float:
    """By how much likeness varies among frames that show the same."""
    return 0.0007 + 0.025 * (1 - best.likeness)


def _doubt(tried: Collection[_Try], best: _Try) -> float:
    """How far in time the peak may be off, from how steeply likeness falls on its flatter side."""
    falls = [(t.partner.time - best.partner.time, best.likeness - t.likeness) for t in tried]
    widths = [
        [
            abs(apart) * (_noise(best) / fall) ** 0.5
            for apart, fall in falls
            if side * apart > 0 and fall > _noise(best) / 2
        ]
        for side in (-1, 1)
    ]
    return max(float(np.mean(side)) if side else np.inf for side in widths)
