"""The anchors that still need decoding, strongest first."""

from collections.abc import Iterator

import numpy as np

from vcd.methods.geometric.candidates import WORTH_DECODING, strength
from vcd.methods.geometric.copies import Copy
from vcd.spans import Span, share_of

SCENE_GAP = 9.0  # seconds between the anchors of one scene; fixtures are described less often
SCENE_MARGIN = 4.0
LEAD, FOLLOW = 0, 1


class Agenda:
    def __init__(self, anchors: np.ndarray, query_leads: bool) -> None:
        self.times = np.column_stack([anchors["video_time"], anchors["query_time"]])
        last_rows = np.broadcast_to((0, 0, 1), (len(anchors), 1, 3))
        self.transforms = np.concatenate([anchors["affine"], last_rows], axis=1)
        if query_leads:
            self.times, self.transforms = self.times[:, ::-1], np.linalg.inv(self.transforms)
        self._likeness = anchors["likeness"]
        self._pending = strength(anchors) >= WORTH_DECODING
        #: Anchors with one foot in a known copy. Most are its scene at another moment.
        self._is_echo = np.zeros(len(anchors), bool)
        self._scenes: list[tuple[tuple[Span, Span], np.ndarray]] = []

    def __iter__(self) -> Iterator[int]:
        while self._pending.any():
            anchor = int(self._pending.argmax())
            is_near = abs(self.times - self.times[anchor]).max(axis=1) < 0.7
            self._pending &= ~(is_near & self._is_like(self.transforms[anchor]))
            yield anchor

    def _within(self, side: int, span: Span, slack: float = 0.0) -> np.ndarray:
        return (self.times[:, side] >= span[0] - slack) & (self.times[:, side] <= span[1] + slack)

    def _is_like(self, transform: np.ndarray) -> np.ndarray:
        return abs(self.transforms - transform).max(axis=(1, 2)) < 0.1 * abs(transform).max()

    def explain(self, copy: Copy) -> None:
        """Strike off the copy's own anchors, and the fainter ones where its shot merely runs on."""
        spans = copy.lead, copy.follow
        feet = [self._within(side, spans[side], 0.5) for side in (LEAD, FOLLOW)]
        own = feet[LEAD] & feet[FOLLOW]
        self._pending &= ~own
        self._is_echo |= feet[LEAD] | feet[FOLLOW]
        if copy.agreement < 0.6:
            return
        for side, cuts in ((LEAD, copy.follow_cuts), (FOLLOW, copy.lead_cuts)):
            other = 1 - side
            best = np.zeros(int(self.times[:, side].max()) // 2 + 1)
            moments = (self.times[:, side] // 2).astype(int)
            np.maximum.at(best, moments[own], self._likeness[own])
            is_fainter = feet[side] & (self._likeness < best[moments] - 0.02)
            run = _run_around(self.times[feet[side], other], sum(spans[other]) / 2)
            start, end = (spans[other][n] if cuts[n] else run[n] for n in (0, 1))
            self._pending &= ~(is_fainter & self._within(other, (start, end)))

    def strike_echoes(self, lead: Span, follow: Span) -> None:
        """Strike off the echoes in a stretch that has been walked in vain."""
        is_there = self._within(LEAD, lead, 1) & self._within(FOLLOW, follow, 1)
        self._pending &= ~(is_there & self._is_echo)

    def take_scene(self, anchor: int, is_spent: bool) -> tuple[Span, Span] | None:
        """The extent of an anchor's scene, unless already taken. A spent one is struck off."""
        transform = self.transforms[anchor]
        is_like = self._is_like(transform)
        lead, follow = (
            _run_around(self.times[is_like, side], self.times[anchor, side])
            for side in (LEAD, FOLLOW)
        )
        if is_spent:
            self._pending &= ~(is_like & self._within(LEAD, lead) & self._within(FOLLOW, follow))
        for scene, known in self._scenes:
            if (
                min(map(share_of, (lead, follow), scene)) > 0.8
                and abs(known - transform).max() < 0.2
            ):
                return None
        lead, follow = ((start - SCENE_MARGIN, end + SCENE_MARGIN) for start, end in (lead, follow))
        self._scenes.append(((lead, follow), transform))
        return lead, follow


def _run_around(times: np.ndarray, time: float) -> Span:
    """The stretch around `time` in which the times follow one another closely."""
    times = np.unique(np.append(times, time))
    runs = np.split(times, np.flatnonzero(np.diff(times) > SCENE_GAP) + 1)
    run = next(run for run in runs if run[-1] >= time)
    return float(run[0]), float(run[-1])
