"""In what way one of two videos that show the same is the better, as measured along the way."""

from collections.abc import Iterator

import numpy as np

from vcd.differences.detail import Advantage, Detail
from vcd.differences.framing import cut_out, pixels_in
from vcd.differences.motion import Motion
from vcd.differences.pictures import ComparedStep
from vcd.media.exact import ExactFrames
from vcd.wording import clock

_STEPS_A_FRAME, _FRAMES_A_PASSAGE = 5, 8  # five, so as not to keep step with the keyframes
_CERTAIN, _PLAIN, _PLAIN_IN_A_PASSAGE = 0.25, 0.015, 0.1  # see `Advantage`
_FINER = 0.3
_GRAIN = 2.5
_MORE = 1.15  # as a ratio of pixels, or of frames


class Quality:
    def __init__(self, query: ExactFrames, video: ExactFrames) -> None:
        self._sides = query, video
        self._steps = 0
        self._whole, self._passage = Detail(), Detail()
        self._passages: list[tuple[Advantage, tuple[float, float]]] = []
        self._pixels = 1, 1
        self.motion = Motion()

    def add(self, step: ComparedStep) -> None:
        self.motion.add(step.paired)
        if self._steps % _STEPS_A_FRAME == 0:
            sizes = [pixels_in(b, s.size) for b, s in zip(step.framing, self._sides, strict=True)]
            self._pixels = sizes[0][0] * sizes[0][1], sizes[1][0] * sizes[1][1]
            finer = max(sizes[0][0], sizes[1][0]), max(sizes[0][1], sizes[1][1])
            self._passage.add(*map(cut_out, step.greys, step.framing, [finer] * 2, strict=True))
        self._steps += 1
        if self._steps % (_STEPS_A_FRAME * _FRAMES_A_PASSAGE) == 0:
            ours, theirs = step.paired.pairs[0]
            self._passages.append((self._passage.advantage(), (ours.time, theirs.time)))
            self._end_passage()

    def merits(self, side: int) -> Iterator[str]:
        """Why the other cannot stand for this side, in words."""
        self._end_passage()
        own, other = self._sides[side], self._sides[1 - side]
        ours, theirs = own.video.streams, other.video.streams
        if detail := self._detail(side, ours.has_palette, theirs.has_palette):
            yield detail
        elif not ours.has_palette:
            advantages = (
                (-advantage if side else advantage, times[side])
                for advantage, times in self._passages
            )
            better = (
                time for advantage, time in advantages if advantage.middle > _PLAIN_IN_A_PASSAGE
            )
            if (time := next(better, None)) is not None:
                yield f"sharper before {clock(time)}"
        rates = self.motion.moving_frames
        if rates.min() < 5:  # too little moves to tell repeated frames from new ones
            rates = np.array([each.probe.frame_rate for each in self._sides])
        if rates[side] > _MORE * rates[1 - side]:
            yield "smoother"
        elif side in self.motion.smoother_at:
            yield f"smoother at {clock(self.motion.smoother_at[side])}"
        elif own.is_interlaced and not other.is_interlaced and rates[1 - side] < 1.5 * rates[side]:
            yield "only one with both fields"

    def _detail(self, side: int, has_palette: bool, other_has_palette: bool) -> str | None:
        advantage = -self._whole.advantage() if side else self._whole.advantage()
        is_larger = self._pixels[side] > _MORE * self._pixels[1 - side]
        is_smaller = self._pixels[1 - side] > _MORE * self._pixels[side]
        if has_palette and not other_has_palette:  # its dither is no detail
            return "sharper" if advantage.middle > _PLAIN_IN_A_PASSAGE or is_larger else None
        if advantage.may_be_sharpened or (-advantage).may_be_sharpened:
            return "crisper" if advantage.middle > 0 else "the other may be only sharpened"
        if advantage.middle > _PLAIN or (
            advantage.middle > 0 and advantage.certainty > _CERTAIN and not is_larger
        ):
            return "sharper"
        if advantage.grain > _GRAIN:
            return "more grain"
        if (-advantage).may_be_noise and not other_has_palette:
            return "the other may be only noisier"
        is_close = advantage.middle > -_PLAIN
        if is_smaller and is_close:
            return "as sharp in fewer pixels"
        if is_larger and (
            advantage.fine > _FINER or (is_close and advantage.faint >= min(advantage.strong, 0))
        ):
            return "may be sharper"
        if (-advantage).may_be_ringing:
            return "may be sharper"
        return None

    def _end_passage(self) -> None:
        self._whole += self._passage
        self._passage = Detail()
