"""Follow a copy through both videos from one pair of frames, until it ends."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from vcd.methods.geometric.cuts import jump_cut
from vcd.methods.geometric.lens import PLAIN, Lens
from vcd.methods.geometric.line import Line
from vcd.methods.geometric.motion import Overlay, tile_products, uncovered
from vcd.methods.geometric.pairing import LEAST_LIKENESS, Pairing, Sighting
from vcd.methods.geometric.steps import Step
from vcd.spans import Span

PATIENCE = 4.0  # how much evidence against ends a walk
#: Where anchors vouch for every few seconds of the line, the walk leaps instead of decoding.
WIDEST_GAP, LONG_LEAP, LONGEST_LEAP = 4.5, 15.0, 60.0
#: A short leap needs an anchor at every sample, and pays only if it passes some keyframes.
NARROW_GAP, SHORTEST_LEAP = 2.7, 4.0
LANDING_STEPS = 4


class Walk:
    """`steps` are in the lead's time order. `line` takes the lead's time to the follower's."""

    def __init__(
        self,
        pairing: Pairing,
        seed: Sighting,
        line: Line,
        anchors: np.ndarray,
        settled: Span = (np.inf, -np.inf),
        lens: Lens = PLAIN,
    ) -> None:
        """`anchors` are rows of two times. Within `settled`, only the line's partners are tried."""
        self.pairing, self.line, self.lens = pairing, line, lens
        self.stride = max(lens.stride, pairing.lead.reel.period)
        self.seed, self.anchors, self._settled = seed, anchors, settled
        self._likenesses = [seed.likeness]
        self._looks: np.ndarray | float = 0.0
        first, laid = self._step(replace(seed, is_blank=False), None)
        later, earlier = self._go(first, laid, 1), self._go(first, laid, -1)
        if 0 < len(later) < 6 and later[-1].cut_at and len(earlier) > 3:
            later = self._go(first, laid, 1)  # the line is better known now
        self.steps = [*reversed(earlier), first, *later]

    @property
    def span(self) -> Span:
        return self.steps[0].time, self.steps[-1].time

    @property
    def usual_likeness(self) -> float:
        recent = sorted(self._likenesses[-15:])
        return recent[len(recent) // 2]

    def _go(self, first: Step, laid: Overlay | None, direction: int) -> list[Step]:
        steps: list[Step] = []
        doubts, support, no_leap_before = 0.0, 0.0, -np.inf
        onward = self._onward(first, first.time, laid, direction)
        while doubts < PATIENCE and (step := next(onward, None)):
            steps.append(step)
            evidence = self._evidence(step)
            doubts = max(0.0, doubts + (0.25 if step.is_blank else -evidence))
            support = support + evidence if evidence > 0 else 0
            if support > 5 and direction * step.time > no_leap_before:
                if not (leap := self._leap(step.time, direction)):
                    continue
                landing = step.time + direction * leap
                beyond = self._onward(step, landing, None, direction)
                landed = list(islice(beyond, LANDING_STEPS))
                if sum(map(self._evidence, landed)) > 0.4 * LANDING_STEPS:
                    steps, onward = steps + landed, beyond
                else:
                    no_leap_before = direction * (step.time + landing) / 2
        return steps

    def _leap(self, time: float, direction: int) -> float:
        """How far ahead anchors lie close together on the line, less room to land; or else 0."""
        times, others = self.anchors.T
        is_on_line = abs(self.line.at(0) + self.line.speed * times - others) < 0.7
        ahead = np.unique((direction * (times[is_on_line] - time)).clip(0, LONGEST_LEAP))
        reels = self.pairing.lead.reel, self.pairing.follow.reel
        worthwhile = max(SHORTEST_LEAP, *(2 * reel.keyframe_gap for reel in reels))
        for widest, shortest in ((WIDEST_GAP, LONG_LEAP), (NARROW_GAP, worthwhile)):
            gaps = np.diff(ahead, prepend=0) > widest
            reach = ahead[: gaps.argmax() if gaps.any() else None].max(initial=0)
            if (leap := reach - (LANDING_STEPS + 2) * self.stride) >= shortest:
                return leap
        return 0

    def _evidence(self, step: Step) -> float:
        return step.evidence(self._counted())

    def _onward(
        self, last: Step, start: float, laid: Overlay | None, direction: int
    ) -> Iterator[Step]:
        transform = before = last.transform
        for number in count(1):
            time = start + direction * number * self.stride
            # Under a moving crop every frame is a small jump.
            is_steady = laid and not _has_moved(before, transform)
            if is_steady and (cut := jump_cut(self.pairing, self.line, transform, last.time, time)):
                yield Step.cut(time, self.line.at(time), transform, cut)
                return
            sighting = self._sight(time, self._reach(time, number), transform, before)
            if sighting is None:
                return
            last, laid = self._step(sighting, laid)
            before = transform
            if last.is_alike and last.likeness > 0.7 * self.usual_likeness:
                transform = last.transform
            yield last

    def _counted(self) -> np.ndarray:
        return uncovered(np.divide(self._looks, len(self._likenesses)))

    def _reach(self, time: float, number: int) -> float:
        """How far from the line to look for a partner."""
        doubt = self.line.doubt(time)
        if self._settled[0] <= time <= self._settled[1] or (doubt < 0.025 and number % 2):
            return 0
        return min(max(2 * doubt, 0.1), 0.6 if self.line.sightings else 0.3)

    def _sight(
        self, time: float, reach: float, transform: np.ndarray, before: np.ndarray
    ) -> Sighting | None:
        around = self.line.at(time)
        if not self.pairing.follow.reel.holds(around + np.sign(self.seed.time - time) * reach):
            return None
        is_moving = _has_moved(before, transform)
        sighting = self.pairing.sight(time, around, reach, transform, afresh=is_moving)
        if sighting and not sighting.is_blank and sighting.likeness < 0.85 * self.usual_likeness:
            # The crop may be moving, or the last fit may have strayed.
            enough = max(sighting.likeness + 0.08, 0.55 * self.usual_likeness)
            starts = [2 * transform - before]
            if abs(starts[0] - self.seed.transform).max() > 0.02:
                starts.append(self.seed.transform)
            for start in starts:
                again = self.pairing.sight(time, around, 0, start, afresh=True)
                if again and again.likeness > enough:
                    return self.pairing.sight(time, around, reach, again.transform)
        return sighting

    def _step(self, seen: Sighting, last: Overlay | None) -> tuple[Step, Overlay | None]:
        is_pinned = bool(np.isfinite(seen.doubt))
        is_alike = seen.likeness > max(LEAST_LIKENESS, 0.45 * self.usual_likeness)
        step = Step(
            seen.time, seen.partner.time, seen.likeness, seen.transform,
            is_alike and not seen.is_blank, seen.is_blank, is_pinned,
        )  # fmt: skip
        if not step.is_alike:
            return step, None
        if is_pinned:
            self.line.add(seen.time, seen.partner.time, seen.doubt)
        laid = Overlay.of(self.pairing, seen)
        step.looks = tile_products(laid.own, laid.other, laid.inside)
        step.changes = self.lens.focus(laid.changes_since(last)) if last else None
        self._looks = self._looks + step.looks
        self._likenesses.append(step.likeness)
        return step, laid


def _has_moved(before: np.ndarray, transform: np.ndarray) -> bool:
    return bool(abs(transform - before).max() > 0.015 * abs(transform[:2, :2]).max())
