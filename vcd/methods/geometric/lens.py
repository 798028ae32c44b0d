"""Ways to look at a copy's motion, for when the plain one shows too little of it."""

from typing import Literal, NamedTuple

import numpy as np


class Lens(NamedTuple):
    stride: float = 0.4  # seconds between the pictures compared
    gain: float = 1.0
    veiled: Literal["lead", "follow"] | None = None  # the side over which something else moves

    def focus(self, changes: np.ndarray) -> np.ndarray:
        """The tile products of two sides' changes, as this lens shows them.

        Through a veil, they ask only how much of the clear side's change the other repeats, and
        leave a tile out while something passes over it.
        """
        if self.veiled:
            both, busy, clear = changes if self.veiled == "lead" else changes[[0, 2, 1]]
            repeated = np.maximum(np.minimum(both, 2 * clear - both), -clear)
            seen = (2 - busy / (2.5 * clear + 1e-6)).clip(0, 1)
            changes = np.array([repeated, clear, clear]) * seen
        return changes * np.float32(self.gain)


PLAIN = Lens()
#: Rolling captions, a sticker, a blend or heavy noise on one side.
VEILS = Lens(veiled="lead"), Lens(veiled="follow")
#: Someone who stands still sways a little, and more over a longer time.
FAINT = Lens(stride=1.2, gain=3.0)
