"""Whether two aligned videos move alike. A shared logo, set or camera only looks alike."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from vcd.methods.compiled import compiled
from vcd.methods.geometric.align import tracks
from vcd.methods.geometric.align.pictures import inverse, overlap, tile_products, warp
from vcd.methods.geometric.align.registration import FrameMatch, Pairing
from vcd.methods.geometric.align.tracks import FAINT, FOLLOW_VEILED, LEAD_VEILED, PLAIN

FLICKER = 0.06  # the change in a tile's detail that an encoder makes on its own
SPACING = 0.12  # seconds between the frames that are compared


class MotionFilter(NamedTuple):
    lag: float = 0.36  # seconds over which change is taken
    gain: float = 1.0
    veiled: int = 0  # 1 if something else moves over the leading video, 2 for the following


FILTERS = {
    PLAIN: MotionFilter(),
    # Someone who stands still sways a little, and more over a longer time.
    FAINT: MotionFilter(lag=1.2, gain=3.0),
    # Rolling captions, a sticker, a blend or heavy noise on one side.
    LEAD_VEILED: MotionFilter(veiled=1),
    FOLLOW_VEILED: MotionFilter(veiled=2),
}


class Overlay(NamedTuple):
    """A leading frame's detail, and its partner's laid over it."""

    own: np.ndarray
    other: np.ndarray
    inside: np.ndarray
    transform: np.ndarray

    @classmethod
    def of(cls, pairing: Pairing, time: float, partner: float, transform: np.ndarray) -> Self:
        other = warp(pairing.other(partner), transform, pairing.size)
        inside = overlap(transform, pairing.size, pairing.other_size)
        return cls(pairing.own(time), other, inside, transform)

    @property
    def looks(self) -> np.ndarray:
        return tile_products(self.own, self.other, self.inside)

    def changes_since(self, last: Self) -> np.ndarray:
        """The tile products of the two sides' changes.

        If the transform moved, it made one side follow the other, which proves nothing. So the
        changes are taken as seen from whichever side moved less.
        """
        changes = tile_products(
            self.own - last.own, self.other - last.other, self.inside * last.inside
        )
        size = self.own.shape[::-1]
        if abs(self.transform - last.transform).max() * max(size) < 0.5:
            return changes
        drift = inverse(last.transform) @ self.transform
        own, other, inside = (warp(picture, drift, size) for picture in last[:3])
        carried = tile_products(self.own - own, self.other - other, self.inside * (inside > 0.99))
        return min(changes, carried, key=lambda products: products[1:].sum())


def likeness_at(pairing: Pairing, time: float, partner: float, transform: np.ndarray) -> float:
    """Nought where either video has ended."""
    if not pairing.holds(time, partner):
        return 0.0
    both, own, other = Overlay.of(pairing, time, partner, transform).looks.sum(axis=(1, 2))
    return float(both / ((own + 0.3) * (other + 0.3)) ** 0.5)


def likeness_beyond(pairing: Pairing, track: np.ndarray, seconds: float) -> float:
    """On the track's line, so long after its end, or before its start."""
    end = track[-1 if seconds > 0 else 0]
    partner = end["on_line"] + seconds * tracks.speed(track)
    return likeness_at(pairing, end["time"] + seconds, partner, end["transform"])


def uncovered(looks: np.ndarray) -> np.ndarray:
    """1 for the tiles that look alike on average, 0 for those that something covers."""
    both, first, second = (cv2.blur(plane, (2, 2)) for plane in looks)
    return (both + 0.02 > 0.45 * (first + second) / 2).astype(np.float32)


def uncovered_pixels(pairing: Pairing, matches: list[FrameMatch]) -> np.ndarray:
    """The same for the leading picture's pixels, less the edges of what covers them."""
    tiles = uncovered(np.mean([Overlay.of(pairing, *match[:3]).looks for match in matches], axis=0))
    kept = cv2.erode(tiles, np.ones((3, 3)))
    return cv2.resize(
        kept if kept.mean() > 0.3 else tiles, pairing.size, None, 0, 0, cv2.INTER_NEAREST
    )


def measure_motion(pairing: Pairing, track: np.ndarray) -> None:
    """Fill in what each row of the track says of motion."""
    rows = np.arange(0, len(track), max(1, round(SPACING / track["step"][0])))
    if len(rows) < 2:
        return
    seen = track[rows]
    overlays = [
        Overlay.of(pairing, *row)
        for row in zip(seen["time"], seen["partner"], seen["transform"], strict=True)
    ]
    looks = np.mean([overlay.looks for overlay in overlays], axis=0)
    counted, shown = uncovered(looks), looks[1] + looks[2]
    track["uncovered"] = (counted * shown).sum() / (shown.sum() + 1e-6)
    changes: dict[int, np.ndarray] = {}
    for number, (seconds, gain, veiled) in FILTERS.items():
        lag = int(np.clip(round(seconds / (seen["time"][1] - seen["time"][0])), 1, len(rows) // 2))
        if lag not in changes:
            changes[lag] = np.array(
                list(map(Overlay.changes_since, overlays[lag:], overlays, strict=False))
            )
        agreement, amount = _motion(changes[lag], counted, gain, veiled)
        middles = (rows[lag:] + rows[:-lag]) / 2
        nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, np.arange(len(track)))
        track["agreement"][:, number] = agreement[nearest]
        track["moving"][:, number] = (amount / (amount + 1))[nearest]
    shared = np.maximum(changes[max(changes)][:, 0].sum(axis=0) * counted, 0)
    track["spread"] = shared.sum() ** 2 / ((shared**2).sum() + 1e-9) / (np.count_nonzero(shown) + 1)


@compiled
def _motion(changes: np.ndarray, counted: np.ndarray, gain: float, veiled: int) -> np.ndarray:
    """For each step: the correlation of the two changes, and about how many tiles changed."""
    found, weights = np.empty((2, len(changes))), counted.ravel()
    for step in range(len(changes)):
        tiles = changes[step].reshape(3, -1) * np.float32(gain)
        if veiled:
            # Ask only how much of the clear side's change the other repeats, and leave a tile out
            # while something passes over it.
            for n in range(len(weights)):
                both, busy, clear = tiles[0, n], tiles[veiled, n], tiles[3 - veiled, n]
                seen = min(max(2 - busy / (2.5 * clear + 1e-6), 0), 1)
                tiles[0, n] = seen * max(min(both, 2 * clear - both), -clear)
                tiles[1, n] = tiles[2, n] = seen * clear
        flicker, both, own, other = _flicker(tiles), 0.0, 0.0, 0.0
        for n in range(len(weights)):
            weight = weights[n] * min(max(max(tiles[1, n], tiles[2, n]) / flicker - 1, 0) / 2, 1)
            both += weight * tiles[0, n]
            own += weight * tiles[1, n]
            other += weight * tiles[2, n]
        # Half way between the two means, so that one side at rest counts against.
        found[0, step] = both / (((own * other) ** 0.5 + (own + other) / 2) / 2 + 1e-6)
        found[1, step] = max(own, other)
    return found


@compiled
def _flicker(tiles: np.ndarray) -> float:
    """A noisy copy flickers all over, and only changes well above that are motion."""
    unshared = tiles[1] + tiles[2] - 2 * tiles[0]
    tried = np.linspace(FLICKER, 3 * FLICKER, 9)
    for flicker in tried:
        if 3 * (2 * unshared > flicker).sum() <= (unshared > 0).sum():
            return flicker
    return tried[-1]
