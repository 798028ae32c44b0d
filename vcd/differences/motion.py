"""Which of two videos of the same pictures holds more of their motion, in all or in a passage."""

from collections import deque

import cv2
import numpy as np

from vcd.differences.pairs import PairedStep

_STEPS_A_SECOND = 4
_STILL, _MOVING = 4.0, 25.0  # grey levels, where most changes: in a frame, and in a second
_MENDING = 0.2  # of a second's greatest change; a coarse encoder goes on mending a repeated frame
_FAR_MORE = 1.8  # as a ratio of frames
_FROZEN_STEPS = 3  # a second's freeze covers so many whole
_MOVED, _FROZEN = 12.0, 0.2  # grey levels in a step; and the share of them in a freeze


class Motion:
    def __init__(self) -> None:
        self.moving_frames = np.zeros(2)
        #: For each side, when it first moved while the other was frozen or jerked.
        self.smoother_at: dict[int, float] = {}
        self._second: list[PairedStep] = []
        self._was_smoother = [False, False]
        self._moves: deque[tuple[list[float], PairedStep]] = deque(maxlen=_FROZEN_STEPS)

    def add(self, step: PairedStep) -> None:
        self._second.append(step)
        if len(self._second) == _STEPS_A_SECOND:
            self._count_frames()
            self._second = []

    def look_for_freeze(self, step: PairedStep) -> None:
        """Goes by the change over whole steps, which the frame rate does not affect."""
        self._moves.append(([_move(step, side) for side in (0, 1)], step))
        if len(self._moves) < _FROZEN_STEPS:
            return
        moves = np.array([each for each, _ in self._moves]).T
        for side in 0, 1:
            usual = np.median(moves[side])  # a keyframe changes one step, even at rest
            if usual > _MOVED and moves[1 - side].max() < _FROZEN * usual:
                self.smoother_at.setdefault(side, self._moves[0][1].spans[side][0])

    def _count_frames(self) -> None:
        """Those among which the second's change is shared, so that repeats count for 0."""
        changes = [
            np.array([frame.change for step in self._second for frame in step.frames[side]])
            for side in (0, 1)
        ]
        if min((each - _STILL).clip(0).sum() for each in changes) <= _MOVING:
            self._was_smoother = [False, False]
            return
        changes = [(each - max(_STILL, _MENDING * each.max())).clip(0) for each in changes]
        counts = [each.sum() ** 2 / (each @ each) for each in changes]
        self.moving_frames += counts
        for side in 0, 1:
            is_smoother = counts[side] > _FAR_MORE * counts[1 - side] + 1
            if is_smoother and self._was_smoother[side]:
                self.smoother_at.setdefault(side, self._second[0].spans[side][0])
            self._was_smoother[side] = is_smoother


def _move(step: PairedStep, side: int) -> float:
    """Between the frames on screen at the step's two ends, where it is greatest."""
    frames = step.nearby[side]
    first, last = (
        next((f for f in reversed(frames) if f.picture.time < time), frames[0]).thumbnail
        for time in step.spans[side]
    )
    return cv2.norm(first, last, cv2.NORM_INF)
