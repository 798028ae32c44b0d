"""Prove or reject the anchors between one query and one video, by decoding around them."""

from itertools import islice

import numpy as np

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.geometric.align import tracks
from vcd.methods.geometric.align.alignment import align, locate
from vcd.methods.geometric.align.edits import mirroring_and_rotation, shared_boxes
from vcd.methods.geometric.align.extension import after_pauses, extended, next_turns
from vcd.methods.geometric.align.frames import FrameCache
from vcd.methods.geometric.align.matrix import Window
from vcd.methods.geometric.align.motion import measure_motion
from vcd.methods.geometric.align.pictures import inverse
from vcd.methods.geometric.align.proof import Copy, copies_on
from vcd.methods.geometric.align.queue import AnchorQueue
from vcd.methods.geometric.align.quiet_shots import quiet_shots
from vcd.methods.geometric.align.registration import FrameMatch, Pairing, refine_alignment
from vcd.methods.geometric.align.suppression import may_repeat, repeats_itself, suppress
from vcd.methods.geometric.search.candidates import Evidence
from vcd.spans import Span, outside, within

SEED_LIKENESS = 0.33
#: Seconds on each side of a seed that a window takes in: of the leading video, and the following.
LEAD_REACH, FOLLOW_REACH, SCENE_REACH = 2.5, 3.5, 60.0
SCENE_STEP = 0.1  # seconds between the frames of a scene that are compared
FRUITLESS_SCENES = 4  # searches of a whole scene in a row, after which they are given up
SHORTEST_REPEAT = 1.0  # seconds from a frame to its repeat, within one video


class Verifier:
    def __init__(self, found: Evidence, query: Video, video: Video, is_one_video: bool) -> None:
        self.query = FrameCache(query, found.query_span, bool(found.anchors["negative"][0]))
        self.video = FrameCache(video, found.video_span)
        self.is_one_video = is_one_video
        # Each leading frame gets one partner, so the shorter video leads, as the likelier to be
        # cut from the other. But only where frames are scarce does each have a true partner.
        self.lead, self.follow = sorted(
            (self.query, self.video),
            key=lambda side: (min(1 / side.period, 20), side.video.probe.seconds),
        )
        self.copies: list[Copy] = []
        self._unproven: list[tuple[Pairing, np.ndarray]] = []
        self._fruitless = 0

    def verify(self, anchors: np.ndarray, weak_too: bool = False) -> None:
        queue = AnchorQueue(anchors, self.lead is self.query)
        for copy in self.copies:
            queue.explain(copy)
        while anchor := queue.pop(weak_too or bool(self.copies)):
            known, seed = len(self.copies), self._examine(anchor, queue)
            if seed and not self._are_settled(np.array(seed.time), stills_too=True):
                self._search_scene(seed, queue)
            for copy in islice(self.copies, known, None):  # the list grows as sequels are found
                self._examine_sequels(copy, queue)

    def matches(self) -> list[Match]:
        copies = filter(repeats_itself, self.copies) if self.is_one_video else self.copies
        kept = suppress(list(copies))
        quiet = [] if self.is_one_video else quiet_shots(kept, self._unproven)
        return [self._match(copy) for copy in [*kept, *quiet]]

    def _examine(
        self, anchor: FrameMatch, queue: AnchorQueue, speed: float | None = None
    ) -> FrameMatch | None:
        """Find the copies that pass near an anchor. Gives its best fit, unless that is poor."""
        time, partner = self.lead.snapped(anchor.time), self.follow.snapped(anchor.partner)
        pairing, seed = self._paired(FrameMatch(time, partner, anchor.transform))
        (seed,) = refine_alignment(pairing, [pairing.fit_afresh(seed)])
        here = self._window(pairing, seed, _around(time, 0), _around(seed.partner, 0))
        if seed.likeness < SEED_LIKENESS or not self._without_copies(here).is_open.all():
            return None
        whole = seed._replace(transform=pairing.whole(seed.transform))
        pairing, seed = self._paired(whole)
        reach = max(LEAD_REACH, 3 * self.lead.period)
        rows, columns = (
            _around(time, reach),
            _around(seed.partner, reach + FOLLOW_REACH - LEAD_REACH),
        )
        window = self._without_copies(self._window(pairing, seed, rows, columns))
        if not (rivals := [c for c in self.copies if c.is_sure and within(time, c.lead)]):
            window.is_open[self._are_settled(window.times)] = False
        elif not may_repeat(pairing, seed, rivals[0]):
            queue.strike(anchor.transform, _around(time, 0.5), _around(seed.partner, 1))
            return None
        known = len(self.copies)
        for track in align(window, seed, speed):
            cells = track["time"], track["partner"]
            if not any(copy.holds(*cells).all() for copy in self.copies[known:]):
                measure_motion(pairing, track)
                for direction in (-1, 1):
                    track = extended(window, track, direction, self._window)
                if not (proven := copies_on(pairing, track)):
                    self._unproven.append((pairing, track))
                self.copies += proven
        found = self.copies[known:]
        if not any(within(time, copy.lead) for copy in found):
            queue.strike(anchor.transform, _around(time, 1.5), _around(seed.partner, 2))
        for copy in found:
            queue.explain(copy)
        return whole

    def _examine_sequels(self, copy: Copy, queue: AnchorQueue) -> None:
        if copy.is_sure:
            for anchor in after_pauses(copy):
                self._examine(anchor, queue)
            # Many lines fit a loop equally well, and only these leave no gaps.
            for anchor in filter(queue.is_near, next_turns(copy)):
                self._examine(anchor, queue, tracks.speed(copy.track))

    def _search_scene(self, whole: FrameMatch, queue: AnchorQueue) -> None:
        """Where a scene looks alike all along, the right moment may be anywhere in it."""
        first, last = queue.scene(whole)
        if last - first < 1 or self._fruitless >= FRUITLESS_SCENES:
            return
        start, end = _around(whole.partner, SCENE_REACH)
        columns = max(first - FOLLOW_REACH, start), min(last + FOLLOW_REACH, end)
        rows, known = _around(whole.time, 2 * LEAD_REACH), len(self.copies)
        settled = [(c.lead[0] - 0.1, c.lead[1]) for c in self.copies if c.is_sure]
        pairing, seed = self._paired(whole)
        window = self._without_copies(self._window(pairing, seed, rows, columns, SCENE_STEP))
        window.is_open[self._are_settled(window.times)] = False
        for match in locate(window, seed)[:6]:
            if not self._are_settled(np.array(match.time)):
                self._examine(match._replace(transform=whole.transform), queue)
        self._fruitless = 0 if len(self.copies) > known else self._fruitless + 1
        for searched in outside(_around(whole.time, 2 * LEAD_REACH - 0.5), settled):
            queue.strike(whole.transform, searched, columns)

    def _paired(self, match: FrameMatch) -> tuple[Pairing, FrameMatch]:
        return Pairing.around(self.lead, self.follow, match)

    def _window(
        self,
        pairing: Pairing,
        seed: FrameMatch,
        rows: Span,
        columns: Span,
        least_step: float = 0.01,
    ) -> Window:
        window = Window.of(pairing, seed, rows, columns, least_step)
        if self.is_one_video:
            window.is_open[abs(window.times[:, None] - window.partners) <= SHORTEST_REPEAT] = False
        return window

    def _without_copies(self, window: Window) -> Window:
        for copy in self.copies:
            window.is_open[copy.holds(window.times[:, None], window.partners)] = False
        return window

    def _are_settled(self, times: np.ndarray, stills_too: bool = False) -> np.ndarray:
        """For each time of the leading video, whether a sure copy explains it."""
        are_settled = np.zeros(times.shape, bool)
        for copy in self.copies:
            if copy.is_sure or (stills_too and copy.is_still):
                are_settled |= (times >= copy.lead[0]) & (times <= copy.lead[1])
        return are_settled

    def _match(self, copy: Copy) -> Match:
        spans, transform = (*copy.lead, *copy.follow), copy.transform
        if self.lead is not self.query:
            spans, transform = (*copy.follow, *copy.lead), inverse(transform)
        query_start, query_end, video_start, video_end = (round(max(0.0, t), 3) for t in spans)
        return Match(
            query_start,
            query_end,
            video_start,
            video_end,
            round(copy.score, 4),
            *mirroring_and_rotation(transform, self.query.aspect, self.video.aspect),
            *shared_boxes(transform),
            still=copy.is_still,
            backwards=not copy.is_still and tracks.speed(copy.track) < 0,
        )


def _around(time: float, reach: float) -> Span:
    return time - reach, time + reach
