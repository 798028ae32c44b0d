"""A proven copy, and how it stands to another between the same two videos."""

from dataclasses import dataclass

import numpy as np

from vcd.methods.geometric.reel import Span


@dataclass(frozen=True)
class Copy:
    lead: Span
    follow: Span
    score: float
    transform: np.ndarray
    still: bool
    agreement: float  # of the motion; 0 if there is too little to tell
    #: Whether each video begins, ends or cuts at the copy's start and at its end.
    lead_cuts: tuple[bool, bool]
    follow_cuts: tuple[bool, bool]

    @property
    def worth(self) -> float:
        return min(_length(self.lead), _length(self.follow)) * self.score**8

    def yields_to(self, known: "Copy") -> bool:
        return (
            known is not self
            and self.worth <= known.worth
            and (self._repeats(known) or self._echoes(known))
        )

    def _repeats(self, known: "Copy") -> bool:
        """Whether it is another reading of the same occurrence."""
        shares = share_of(self.lead, known.lead), share_of(self.follow, known.follow)
        return min(shares) > 0.1 and max(shares) > 0.5

    def _echoes(self, known: "Copy") -> bool:
        """Whether it pairs a stretch of `known` with a lookalike, such as a repeated gesture.

        A true second occurrence agrees as well as the first, or was cut into its video.
        """
        for own, other, cuts in (
            (self.lead, known.lead, self.follow_cuts),
            (self.follow, known.follow, self.lead_cuts),
        ):
            if share_of(own, other) > 0.5:
                is_scrap = _length(own) < min(2.5, 0.8 * _length(other))
                is_as_good = self.agreement > known.agreement - 0.04
                is_spliced = all(cuts) and self.agreement > (0.5 if _length(own) > 6 else 0.8)
                return is_scrap or not (is_as_good or is_spliced)
        return False


def _length(span: Span) -> float:
    return span[1] - span[0]


def share_of(span: Span, other: Span) -> float:
    """How much of `span` lies in `other`; negative if they are apart."""
    return (min(span[1], other[1]) - max(span[0], other[0]) + 1e-6) / (_length(span) + 1e-6)
