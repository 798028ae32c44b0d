"""Two reels seen at one scale, and the search for a frame's partner in the other."""

from dataclasses import dataclass

import numpy as np

from vcd.match import Box
from vcd.methods.geometric.align import Size, Template, detail
from vcd.methods.blank import is_colour_bars
from vcd.methods.geometric.edits import shared_boxes
from vcd.methods.geometric.reel import PIXELS, Reel
from vcd.video import Frame

SHARED_PIXELS = 4000  # at which the part that both pictures show is compared
TILE = 4
SPACING = 0.1  # seconds between the frames that a search tries first
PLAIN = 0.015  # the energy of detail below which a picture shows nothing


def _area(box: Box) -> float:
    return max((box.right - box.left) * (box.bottom - box.top), 0.01)


def matching_sizes(transform: np.ndarray, aspect: float, pixels: float) -> tuple[Size, Size]:
    """Sizes for the two pictures at which a pixel of one covers a pixel of the other."""
    boxes = shared_boxes(transform)
    own, other = (_area(box) for box in boxes)
    area = min(pixels, 12 * pixels * min(own, other)) / own
    width, height = (max(4, round((area * k) ** 0.5 / TILE)) * TILE for k in (aspect, 1 / aspect))
    across, down = 1 / np.linalg.norm(transform[:2, :2] / (width, height), axis=1)
    return (width, height), (int(np.clip(round(across), 16, 2000)), int(np.clip(round(down), 16, 2000)))


class Details:
    """The detail of one reel's frames at one size, and at half of it, worked out once."""

    def __init__(self, reel: Reel, size: Size) -> None:
        self.reel, self.size = reel, size
        self.half = size[0] // 2, size[1] // 2
        self._known: dict[tuple[float, Size], np.ndarray] = {}

    def of(self, frame: Frame, size: Size | None = None) -> np.ndarray:
        key = frame.time, size or self.size
        if key not in self._known:
            if len(self._known) > 200:
                self._known.clear()
            self._known[key] = detail(frame.image, key[1])
        return self._known[key]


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
        sizes = matching_sizes(transform, lead.aspect, SHARED_PIXELS)
        self.lead, self.follow = Details(lead, sizes[0]), Details(follow, sizes[1])
        #: The pixels in which the coarser of the two shows the shared part.
        self.resolved_pixels = min(
            _area(box) * min(PIXELS, reel.video.probe.width * reel.video.probe.height)
            for box, reel in zip(shared_boxes(transform), (lead, follow), strict=True)
        )

    def template(self, frame: Frame, transform: np.ndarray) -> Template:
        return Template(self.lead.of(frame), transform, self.follow.size)

    def are_blank(self, frame: Frame, partner: Frame, transform: np.ndarray) -> bool:
        if is_colour_bars(frame.image):
            return is_colour_bars(partner.image)
        if self.template(frame, transform).energy > PLAIN:
            return False
        return Template(self.follow.of(partner), np.linalg.inv(transform), self.lead.size).energy < 2 * PLAIN

    def _partners(self, around: float, reach: float) -> list[Frame]:
        """Frames to try, nearest first, so that a tie goes to the expected one."""
        spacing = max(SPACING, self.follow.reel.period)
        steps = sorted(range(-(count := max(1, round(reach / spacing))), count + 1), key=abs)
        frames = (self.follow.reel.at(around + step * spacing) for step in steps)
        return list({frame.time: frame for frame in frames if frame}.values())

    def sight(
        self, time: float, around: float, reach: float, transform: np.ndarray, afresh: bool = False
    ) -> Sighting | None:
        """Look within `reach` of `around`. `afresh` fits every frame tried, from coarse to fine."""
        frame = self.lead.reel.at(time)
        if frame is None:
            return None
        if time - frame.time < 2 * self.lead.reel.period:
            time, around = frame.time, around + frame.time - time
        partners = self._partners(around, reach)
        if not partners:
            return None
        if afresh:
            transform = self._fit_afresh(frame, partners, transform)
        template = self.template(frame, transform)

        def alike(partner: Frame) -> float:
            if partner.time not in scores:
                scores[partner.time] = template.likeness(self.follow.of(partner), transform)
            return scores[partner.time]

        for _ in range(2):
            scores: dict[float, float] = {}
            best = max(partners, key=alike)
            best = max([best, *self.follow.reel.between(best.time - 0.07, best.time + 0.07)], key=alike)
            likeness, transform = template.fit(self.follow.of(best), transform, rounds=3)
            if likeness - scores[best.time] < 0.03:
                break
        is_blank = self.are_blank(frame, best, transform)
        doubt = _doubt(scores, best.time) + self.follow.reel.period / 2
        return Sighting(time, frame, best, likeness, transform, doubt, is_blank)

    def _fit_afresh(self, frame: Frame, partners: list[Frame], transform: np.ndarray) -> np.ndarray:
        """A pan can pass for a shift, so each partner is given its own best transform."""
        coarse = Template(self.lead.of(frame, self.lead.half), transform, self.follow.half)
        fits = [
            (*coarse.fit(self.follow.of(partner, self.follow.half), transform, rounds=8), partner)
            for partner in partners
        ]
        fits = sorted(fits, key=lambda fit: -fit[0])[:4]
        fine = self.template(frame, fits[0][1])
        tries = [(fit[2], fit[1]) for fit in fits] + [(fits[0][2], transform)]
        refits = (fine.fit(self.follow.of(partner), start, rounds=6) for partner, start in tries)
        return max(refits, key=lambda fit: fit[0])[1]


def _doubt(scores: dict[float, float], best: float) -> float:
    """How far in time the peak may be off, from how steeply likeness falls on its flatter side."""
    noise = 0.001 + 0.03 * (1 - scores[best])
    widths = []
    for side in (-1, 1):
        falls = [
            abs(time - best) * (noise / (scores[best] - score)) ** 0.5
            for time, score in scores.items()
            if side * (time - best) > 0 and scores[best] - score > noise
        ]
        widths.append(min(falls, default=np.inf))
    return max(widths)
