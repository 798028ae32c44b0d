"""KLT tracks that start at keyframes, and the direction of each of their steps (section IV)."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from vcd.methods.trajectory.keyframes import keyframes
from vcd.methods.trajectory.shots import Picture, mark_shots, shot_parts
from vcd.settings.trajectory import TrajectorySettings

RATE, PIXELS = 10, 20_000
STILL, UP_RIGHT, UP_LEFT, DOWN_LEFT, DOWN_RIGHT = DIRECTIONS = range(5)

_LONGEST_PART = 2 * RATE
_QUADRANTS = np.array([UP_RIGHT, UP_LEFT, DOWN_RIGHT, DOWN_LEFT], np.uint8)
_CORNER_QUALITY, _CORNER_SPACING = 0.003, 5
_WINDOW, _PYRAMID_LEVELS = (7, 7), 3
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
_LOST = 20  # mean difference in grey levels between a point's old and new window


class Step(NamedTuple):
    """Which way each track moved, and by how many pixels, to reach one frame."""

    time: float
    starts_shot: bool
    starts_subshot: bool
    tracks: np.ndarray
    directions: np.ndarray
    distances: np.ndarray


def track(
    frames: Iterable[tuple[float, np.ndarray]], settings: TrajectorySettings
) -> Iterator[Step]:
    """One step for each frame. Frames are BGR, `RATE` a second, of about `PIXELS` pixels."""
    still = settings.still_speed * PIXELS**0.5 / RATE
    tracker = _Tracker()
    for part in shot_parts(mark_shots(frames, settings.cut_threshold), _LONGEST_PART):
        colours = np.array([picture.colours for picture in part])
        keys = set(keyframes(colours, settings.keyframe_spread).tolist())
        for number, picture in enumerate(part):
            motion = classify(tracker.follow(picture), still)
            starts_subshot = picture.starts_shot or number in keys
            yield Step(picture.time, picture.starts_shot, starts_subshot, tracker.names, *motion)
            if starts_subshot or len(tracker.points) < settings.points // 4:
                tracker.fill_up(settings.points)


def classify(moves: np.ndarray, still: float) -> tuple[np.ndarray, np.ndarray]:
    """The paper's class, 0 to 4, of each move (right, down), and its length: 0 if still."""
    right, down = moves.T
    distances = np.hypot(right, down)
    moved = distances > still
    return np.where(moved, _QUADRANTS[(right < 0) + 2 * (down > 0)], STILL), distances * moved


class _Tracker:
    def __init__(self) -> None:
        self.grey = np.empty((0, 0), np.uint8)
        self.points = np.empty((0, 2), np.float32)
        self.names = np.empty(0, np.int64)
        self.started = 0

    def follow(self, picture: Picture) -> np.ndarray:
        """Go on to the picture, drop the points that are lost, and give the others' moves."""
        before, self.grey = self.grey, picture.grey
        if picture.starts_shot or len(self.points) == 0:
            self.points, self.names = self.points[:0], self.names[:0]
            return self.points
        after, found, error = cv2.calcOpticalFlowPyrLK(
            before,
            self.grey,
            self.points,
            np.empty_like(self.points),
            winSize=_WINDOW,
            maxLevel=_PYRAMID_LEVELS,
            criteria=_UNTIL,
        )
        inside = ((after >= 0) & (after < self.grey.shape[::-1])).all(axis=1)
        kept = inside & (found.ravel() == 1) & (error.ravel() < _LOST)
        moves = (after - self.points)[kept]
        self.points, self.names = after[kept], self.names[kept]
        return moves

    def fill_up(self, points: int) -> None:
        """Start tracks at the best corners that are not being followed already."""
        if len(self.points) >= points:
            return
        free = np.ones_like(self.grey)
        free[tuple(self.points.astype(int).T[::-1])] = 0
        mask = cv2.erode(free, np.ones((2 * _CORNER_SPACING - 1,) * 2, np.uint8))
        corners = cv2.goodFeaturesToTrack(
            self.grey, points - len(self.points), _CORNER_QUALITY, _CORNER_SPACING, mask=mask
        )
        if corners is not None:
            self.points = np.concatenate([self.points, corners.reshape(-1, 2)])
            self.names = np.concatenate([self.names, self.started + np.arange(len(corners))])
            self.started += len(corners)
