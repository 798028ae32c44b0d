"""The straight line that takes one video's time to the other's."""

import numpy as np

SLOWEST, FASTEST = 0.46, 2.17


class Line:
    """A robust weighted fit that also says how unsure it is, so the next search can be narrow."""

    def __init__(self, time: float, other: float, speed: float = 1.0) -> None:
        self._origin = time
        self._guess = np.array([other, speed])
        self._sightings: list[tuple[float, float, float]] = []
        self._fit = self._guess
        self._covariance = self._doubt = np.diag([0.4**2, 0.5**2])

    @property
    def speed(self) -> float:
        return float(np.clip(self._fit[1], SLOWEST, FASTEST))

    @property
    def is_pinned(self) -> bool:
        """Whether anything has yet told one moment from another."""
        return bool(self._sightings)

    def at(self, time: float) -> float:
        return float(self._fit[0]) + self.speed * (time - self._origin)

    def time_of(self, other: float) -> float:
        return self._origin + (other - float(self._fit[0])) / self.speed

    def doubt(self, time: float) -> float:
        lever = np.array([1, time - self._origin])
        return float(lever @ self._covariance @ lever) ** 0.5

    def add(self, time: float, other: float, doubt: float) -> None:
        self._sightings.append((time - self._origin, other, doubt))
        times, others, doubts = np.array(self._sightings).T
        design = np.stack([np.ones(len(times)), times])
        prior, weights = np.linalg.inv(self._doubt), doubts**-2.0
        for _ in range(3):
            self._covariance = np.linalg.inv(prior + design * weights @ design.T)
            self._fit = self._covariance @ (prior @ self._guess + design @ (weights * others))
            weights = 1 / (doubts**2 + (others - self._fit @ design) ** 2 / 2)

    def prefer_normal_speed(self) -> None:
        """Most copies play at speed 1: say so, unless the sightings rule it out."""
        if abs(self._fit[1] - 1) < 2 * self._covariance[1, 1] ** 0.5:
            pull = self._covariance[1] / self._covariance[1, 1]
            self._fit = self._fit + pull * (1 - self._fit[1])
