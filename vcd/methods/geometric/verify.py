"""Prove or reject the anchors between one query and one video, by decoding around them."""

import numpy as np

from vcd.match import Match
from vcd.methods.geometric.candidates import WORTH_DECODING, Evidence, strength
from vcd.methods.geometric.edits import mirroring_and_rotation, shared_boxes
from vcd.methods.geometric.judge import LOG, Copy, judge
from vcd.methods.geometric.line import Line
from vcd.methods.geometric.pairing import Pairing
from vcd.methods.geometric.reel import Reel, Span
from vcd.methods.geometric.scenes import moments
from vcd.methods.geometric.walk import Walk
from vcd.video import Video

OVERRUN = 60.0  # seconds that a copy is followed past the stretch that was searched
SEED_LIKENESS = 0.35
SCENE_GAP = 9.0  # seconds between the anchors of one scene; fixtures are described less often
SCENE_MARGIN = 4.0
TRIES_IN_A_SCENE = 3


def _within(times: np.ndarray | float, span: Span, slack: float = 0.0) -> np.ndarray:
    return np.logical_and(times >= span[0] - slack, times <= span[1] + slack)


def _run_around(times: np.ndarray, time: float) -> Span:
    """The stretch around `time` in which the times follow one another closely."""
    times = np.unique(np.append(times, time))
    runs = np.split(times, np.flatnonzero(np.diff(times) > SCENE_GAP) + 1)
    run = next(run for run in runs if run[-1] >= time)
    return float(run[0]), float(run[-1])


def _shared(a: Span, b: Span) -> float:
    """How much of `a` lies in `b`."""
    return (min(a[1], b[1]) - max(a[0], b[0])) / (a[1] - a[0])


class Verifier:
    def __init__(self, evidence: Evidence, query: Video, video: Video) -> None:
        anchors = evidence.anchors
        reels = [
            Reel(source, start - OVERRUN, end + OVERRUN)
            for source, (start, end) in ((video, evidence.video_span), (query, evidence.query_span))
        ]
        times = [anchors["video_time"], anchors["query_time"]]
        last_rows = np.broadcast_to((0, 0, 1), (len(anchors), 1, 3))
        self.transforms = np.concatenate([anchors["affine"], last_rows], axis=1)
        # Each frame of the side with fewer frames has a true partner; the reverse is not so.
        self.query_leads = reels[1].period > 1.3 * reels[0].period
        if self.query_leads:
            reels, times, self.transforms = reels[::-1], times[::-1], np.linalg.inv(self.transforms)
        self.lead, self.follow = reels
        self.lead_times, self.follow_times = times
        self.pending = strength(anchors) >= WORTH_DECODING
        self.copies: list[Copy] = []

    def matches(self) -> list[Match]:
        while self.pending.any():
            self._examine(int(self.pending.argmax()))
        return [self._match(copy) for copy in self._distinct_copies()]

    def _settle(self, lead: Span, follow: Span, slack: float, among: np.ndarray | bool = True) -> None:
        inside = _within(self.lead_times, lead, slack) & _within(self.follow_times, follow, slack)
        self.pending &= ~(inside & among)

    def _examine(self, anchor: int) -> None:
        time, other = float(self.lead_times[anchor]), float(self.follow_times[anchor])
        transform = self.transforms[anchor]
        similar = abs(self.transforms - transform).max(axis=(1, 2)) < 0.1 * abs(transform).max()
        self._settle((time, time), (other, other), 0.7, similar)
        pairing = Pairing(self.lead, self.follow, transform)
        seed = pairing.sight(time, other, 0.4, transform, afresh=True)
        LOG.append(f"anchor {time:.1f} {other:.1f} seed {seed and round(seed.likeness,2)}")
        if seed is None or seed.likeness < SEED_LIKENESS:
            return
        if self._is_explained(seed.time, seed.partner.time):
            return
        if self._walk(Walk(pairing, seed, Line(seed.time, seed.partner.time))):
            return
        spans = (
            _run_around(self.lead_times[similar], time),
            _run_around(self.follow_times[similar], other),
        )
        self._search_scene(pairing, *spans, seed.transform)
        self._settle(*spans, 0, similar)

    def _is_explained(self, time: float, other: float) -> bool:
        return any(_within(time, c.lead) and _within(other, c.follow) for c in self.copies)

    def _walk(self, walk: Walk) -> bool:
        """Whether it found a copy that was not yet known."""
        copy = judge(walk)
        if copy is None or any(_repeats(copy, known) for known in self.copies):
            return False
        self.copies.append(copy)
        self._settle(copy.lead, copy.follow, 0.5)
        return True

    def _search_scene(self, pairing: Pairing, lead: Span, follow: Span, transform: np.ndarray) -> None:
        lead, follow = (
            (max(reel.start, start - SCENE_MARGIN), min(reel.end, end + SCENE_MARGIN))
            for reel, (start, end) in ((self.lead, lead), (self.follow, follow))
        )
        LOG.append(f"scene {np.round(lead,1)} {np.round(follow,1)}")
        failures: list[tuple[float, float]] = []
        for time, other, speed in moments(pairing, lead, follow, transform):
            if len(failures) == TRIES_IN_A_SCENE:
                break
            if self._is_explained(time, other) or any(
                abs(time - t) < 2 and abs(other - o) < 2 for t, o in failures
            ):
                continue
            seed = pairing.sight(time, other, 0.2, transform)
            if not (
                seed
                and seed.likeness >= SEED_LIKENESS
                and self._walk(Walk(pairing, seed, Line(seed.time, seed.partner.time, speed)))
            ):
                failures.append((time, other))

    def _distinct_copies(self) -> list[Copy]:
        return [
            copy
            for copy in self.copies
            if not any(other is not copy and _repeats(copy, other) for other in self.copies)
        ]

    def _match(self, copy: Copy) -> Match:
        query, video = (self.lead, self.follow) if self.query_leads else (self.follow, self.lead)
        spans = (*copy.lead, *copy.follow) if self.query_leads else (*copy.follow, *copy.lead)
        transform = copy.transform if self.query_leads else np.linalg.inv(copy.transform)
        query_start, query_end, video_start, video_end = (round(float(time), 3) for time in spans)
        mirrored, rotation = mirroring_and_rotation(transform, query.aspect, video.aspect)
        query_box, video_box = shared_boxes(transform)
        return Match(
            query_start, query_end, video_start, video_end, round(copy.score, 4),
            mirrored, rotation, query_box, video_box, copy.still,
        )  # fmt: skip


def _worth(copy: Copy) -> float:
    return (copy.lead[1] - copy.lead[0]) * copy.score**4


def _repeats(copy: Copy, known: Copy) -> bool:
    """Whether `copy` is a poorer reading of the same occurrence."""
    shares = _shared(copy.lead, known.lead), _shared(copy.follow, known.follow)
    return _worth(copy) <= _worth(known) and min(shares) > 0.1 and max(shares) > 0.5
