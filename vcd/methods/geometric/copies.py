"""A proven copy, and how it stands to another between the same two videos."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import starmap

import numpy as np

from vcd.spans import Span

SHORTEST = 1.3  # seconds


@dataclass(frozen=True)
class Copy:
    lead: Span
    follow: Span
    score: float
    transform: np.ndarray
    still: bool
    agreement: float  # of the motion; 0 if there is too little to tell
    looks: np.ndarray  # a row of times in the lead, and a row of how alike the two look then
    #: Whether each video begins, ends or cuts at the copy's start and at its end.
    lead_cuts: tuple[bool, bool]
    follow_cuts: tuple[bool, bool]

    @cached_property
    def likeness(self) -> float:
        return float(np.median(self.looks[1]))

    @property
    def seconds(self) -> float:
        return min(_length(self.lead), _length(self.follow))

    @property
    def worth(self) -> float:
        """A close fit outweighs a longer line that only roughly fits."""
        return self.seconds / (1.03 - self.agreement) / (1.01 - self.likeness) ** 0.5

    def repeats(self, known: "Copy") -> bool:
        """Whether it is another reading of the same occurrence."""
        pairs = (self.lead, known.lead), (self.follow, known.follow)
        return max(starmap(_gap, pairs)) < -0.2 and max(starmap(share_of, pairs)) > 0.5

    def echoes(self, known: "Copy") -> bool:
        """Whether it pairs a stretch of `known` with a lookalike, such as a repeated gesture.

        A true second occurrence agrees closely, or fairly well and was cut into its video.
        """
        for own, other, is_apart, is_spliced in (
            (self.lead, known.lead, _gap(self.follow, known.follow) > 1, all(self.follow_cuts)),
            (self.follow, known.follow, _gap(self.lead, known.lead) > 1, all(self.lead_cuts)),
        ):
            if share_of(own, other) <= 0.5:
                continue
            is_long, as_good = _length(own) > 6, known.agreement - 0.04
            if _length(own) < min(2.5, 0.8 * _length(other)):
                enough = 0.93 if is_spliced else np.inf
            elif is_spliced and not known.outshines(self.transform, self.likeness, 0.05):
                enough = min(as_good, 0.5 if is_long else 0.8)
            else:
                enough = min(as_good, 0.88) if is_long and is_apart else as_good
            return self.agreement < enough
        return False

    def outshines(self, transform: np.ndarray, likeness: float, margin: float) -> bool:
        """Whether other pictures are framed as its own, and yet look plainly less alike."""
        is_framed_alike = abs(self.transform - transform).max() < 0.1
        return bool(is_framed_alike and _is_fainter(likeness, self.likeness, margin))

    def short_of(self, known: "Copy") -> "Copy":
        """Less an end that runs on, past a cut which went unseen, into what `known` fits better."""
        (start, end), (times, likenesses) = self.lead, self.looks
        taken = known.lead, np.interp(known.follow, self.follow, self.lead)
        parts = [part for first, last in taken for part in ((start, first), (last, end))]
        for part in sorted(parts, key=_length):
            if not SHORTEST < _length(part) < _length(self.lead):
                continue
            is_kept = (times >= part[0]) & (times <= part[1])
            if is_kept.all() or not is_kept.any():
                continue
            kept, rest = (float(np.median(likenesses[which])) for which in (is_kept, ~is_kept))
            if _is_fainter(rest, kept, 0.05) and known.outshines(self.transform, rest, 0.05):
                first, last = np.interp(part, self.lead, self.follow)
                return replace(self, lead=part, follow=(first, last), looks=self.looks[:, is_kept])
        return self


def _is_fainter(likeness: float, other: float, margin: float) -> bool:
    return 1 - likeness > 2 * (1 - other) + margin


def distinct(copies: list[Copy]) -> list[Copy]:
    """One for each occurrence."""
    kept: list[Copy] = []
    rest = sorted(copies, key=lambda copy: -copy.worth)
    while rest:
        copy = reduce(Copy.short_of, (known for known in kept if known.agreement), rest.pop(0))
        if any(copy.repeats(known) or copy.echoes(known) for known in kept):
            continue
        kept.append(copy)
        # In a seamless loop each turn is as good as the next, and they are all one occurrence.
        turns = [copy]
        for turn in turns:
            turns += [other for other in rest if _is_turn_of(other, turn)]
            rest = [other for other in rest if not _is_turn_of(other, turn)]
    return kept


def _is_turn_of(copy: Copy, known: Copy) -> bool:
    is_as_long = abs(_length(copy.lead) - _length(known.lead)) < 0.3
    return is_as_long and copy.agreement > max(0.9, known.agreement - 0.04) and copy.repeats(known)


def within(time: float, span: Span) -> bool:
    return span[0] <= time <= span[1]


def _length(span: Span) -> float:
    return span[1] - span[0]


def _gap(span: Span, other: Span) -> float:
    return max(span[0], other[0]) - min(span[1], other[1])


def share_of(span: Span, other: Span) -> float:
    """How much of `span` lies in `other`; negative if they are apart."""
    return (1e-6 - _gap(span, other)) / (_length(span) + 1e-6)
