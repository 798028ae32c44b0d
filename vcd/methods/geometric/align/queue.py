"""The anchors that still need decoding, strongest first."""

import numpy as np

from vcd.methods.geometric.align.proof import Copy
from vcd.methods.geometric.align.registration import FrameMatch, are_framed_alike
from vcd.methods.geometric.align.suppression import cuts_at
from vcd.methods.geometric.search.candidates import WORTH_DECODING, strength
from vcd.spans import Span

SCENE_GAP = 9.0  # seconds between the anchors of one scene; fixtures are described less often
SAMPLE_REACH = 2.6
LEAD, FOLLOW = 0, 1


class AnchorQueue:
    def __init__(self, anchors: np.ndarray, query_leads: bool) -> None:
        self._times = np.column_stack([anchors["video_time"], anchors["query_time"]])
        last_rows = np.broadcast_to((0, 0, 1), (len(anchors), 1, 3))
        self._transforms = np.concatenate([anchors["affine"], last_rows], axis=1)
        if query_leads:
            self._times, self._transforms = self._times[:, ::-1], np.linalg.inv(self._transforms)
        self._likeness = anchors["likeness"]
        self._is_pending = np.ones(len(anchors), bool)
        self._is_strong = strength(anchors) >= WORTH_DECODING

    def pop(self, weak_too: bool) -> FrameMatch | None:
        is_due = self._is_pending & (self._is_strong | weak_too)
        if not is_due.any():
            return None
        anchor = is_due.argmax()
        time, partner = self._times[anchor].tolist()
        self.strike(
            self._transforms[anchor], (time - 0.3, time + 0.3), (partner - 0.7, partner + 0.7)
        )
        return FrameMatch(time, partner, self._transforms[anchor])

    def strike(self, transform: np.ndarray, lead: Span, follow: Span) -> None:
        """Strike off those that are framed alike, in a window that has been searched."""
        is_there = self._within(LEAD, lead) & self._within(FOLLOW, follow)
        self._is_pending &= ~(is_there & self._is_like(transform))

    def explain(self, copy: Copy) -> None:
        """Strike off the copy's own anchors, and the fainter ones where its shot merely runs on."""
        spans, videos = (copy.lead, copy.follow), (copy.pairing.lead, copy.pairing.follow)
        feet = [self._within(side, spans[side], 0.1) for side in (LEAD, FOLLOW)]
        own = feet[LEAD] & self._within(FOLLOW, copy.follow, 0.5)
        self._is_pending &= ~own & (self._is_strong | ~feet[LEAD])
        if copy.agreement < 0.6:
            return
        moments = (self._times[:, LEAD] // 2).astype(int)
        best = np.zeros(moments.max() + 1)
        np.maximum.at(best, moments[own], self._likeness[own])
        is_fainter = feet[LEAD] & (self._likeness < best[moments] - 0.02)
        run = _run_around(self._times[feet[LEAD], FOLLOW], sum(copy.follow) / 2)
        cuts = cuts_at(videos[FOLLOW], copy.follow)
        start, end = (copy.follow[n] if cuts[n] else run[n] for n in (0, 1))
        self._is_pending &= ~(is_fainter & self._within(FOLLOW, (start, end)))

    def is_near(self, match: FrameMatch) -> bool:
        """Whether any anchor, struck off or not, lies within a sample or so of the match."""
        is_near = self._within(FOLLOW, (match.partner, match.partner), SAMPLE_REACH)
        return bool((is_near & self._is_like(match.transform)).any())

    def scene(self, seed: FrameMatch) -> Span:
        """How far the anchors that are framed like this one run on, in the following video."""
        return _run_around(self._times[self._is_like(seed.transform), FOLLOW], seed.partner)

    def _within(self, side: int, span: Span, slack: float = 0.0) -> np.ndarray:
        return (self._times[:, side] >= span[0] - slack) & (self._times[:, side] <= span[1] + slack)

    def _is_like(self, transform: np.ndarray) -> np.ndarray:
        return are_framed_alike(self._transforms, transform, 0.1)


def _run_around(times: np.ndarray, time: float) -> Span:
    """The stretch around `time` in which the times follow one another closely."""
    times = np.unique(np.append(times, time))
    runs = np.split(times, np.flatnonzero(np.diff(times) > SCENE_GAP) + 1)
    run = next(run for run in runs if run[-1] >= time)
    return float(run[0]), float(run[-1])
