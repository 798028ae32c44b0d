"""The straight line that takes one video's time to the other's."""

import numpy as np

from vcd.spans import Span

SLOWEST, FASTEST = 0.45, 2.2
_RIVALS = 8  # sightings through which other lines are tried, lest an early mistake stick


class Line:
    """A robust weighted fit that also says how unsure it is, so the next search can be narrow."""

    def __init__(self, time: float, other: float, speed: float | None = None) -> None:
        self._origin = time
        self._fit = self._guess = np.array([other, speed or 1.0])
        self._covariance = np.diag([0.15**2, 0.1**2] if speed else [0.4**2, 0.5**2])
        self._prior = np.linalg.inv(self._covariance)
        self._sightings: dict[float, tuple[float, float, float]] = {}

    @property
    def speed(self) -> float:
        return float(np.clip(self._fit[1], SLOWEST, FASTEST))

    @property
    def sightings(self) -> int:
        """How many times something has told one moment from another."""
        return len(self._sightings)

    def at(self, time: float) -> float:
        return float(self._fit[0]) + self.speed * (time - self._origin)

    def when(self, other: float) -> float:
        return self._origin + (other - float(self._fit[0])) / self.speed

    def doubt(self, time: float) -> float:
        lever = np.array([1, time - self._origin])
        return float(lever @ self._covariance @ lever) ** 0.5

    def add(self, time: float, other: float, doubt: float) -> None:
        self._sightings[time] = time - self._origin, other, doubt
        times, others, doubts = np.array(list(self._sightings.values())).T
        design = np.stack([np.ones(len(times)), times])
        spread = slice(0, -1, 1 + len(times) // _RIVALS)
        speeds = np.append((other - others[spread]) / (times[-1] - times[spread] + 1e-9), 1)
        speeds = speeds.clip(SLOWEST, FASTEST)
        fits = np.vstack([self._fit, np.column_stack([other - speeds * times[-1], speeds])])
        costs = np.log1p(((others - fits @ design) / doubts) ** 2 / 2).sum(1)
        costs += ((fits - self._guess) ** 2 @ self._prior.diagonal()) / 2
        self._fit = fits[costs.argmin()]
        for _ in range(3):
            weights = 1 / (doubts**2 + (others - self._fit @ design) ** 2 / 2)
            self._covariance = np.linalg.inv(self._prior + design * weights @ design.T)
            self._fit = self._covariance @ (self._prior @ self._guess + design @ (weights * others))

    def one_side_of_a_jump(self, time: float) -> "tuple[Line, Span] | None":
        """If the sightings lie on two parallel lines, the one that holds `time`, and its span."""
        if not 7 <= self.sightings <= 150:
            return None
        times, others, doubts = np.array(sorted(self._sightings.values())).T
        ones = np.ones(len(times))

        def misfit(*columns: np.ndarray) -> tuple[float, np.ndarray]:
            design, weights = np.array([ones, times, *columns]), doubts**-2.0
            for _ in range(3):
                fit = np.linalg.solve(design * weights @ design.T, design @ (weights * others))
                errors = others - fit @ design
                weights = 1 / (doubts**2 + errors**2 / 2)
            return float(np.log1p((errors / doubts) ** 2 / 2).sum()), fit

        splits = times[3:-2]
        costs, fits = zip(*(misfit(times >= split) for split in splits), strict=True)
        best, whole = int(np.argmin(costs)), misfit()[0]
        if abs(fits[best][2]) < 0.25 or costs[best] > min(whole - 4, 0.5 * whole):
            return None
        is_kept = (times >= splits[best]) == (time - self._origin >= splits[best])
        kept = np.column_stack([times + self._origin, others, doubts])[is_kept].tolist()
        line = Line(kept[0][0], kept[0][1], float(np.clip(fits[best][1], SLOWEST, FASTEST)))
        for sighting in kept:
            line.add(*sighting)
        return line, (kept[0][0], kept[-1][0])

    def prefer_normal_speed(self) -> None:
        """Most copies play at speed 1: say so, unless the sightings rule it out."""
        seconds = np.ptp(list(self._sightings) or [0])
        allowed = max(2.5 * self._covariance[1, 1] ** 0.5, min(0.03, 0.2 / (seconds + 1e-6)))
        if abs(self._fit[1] - 1) < allowed:
            pull = self._covariance[1] / self._covariance[1, 1]
            self._fit = self._fit + pull * (1 - self._fit[1])
