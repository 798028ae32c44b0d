"""A proven copy, and how it stands to another between the same two videos."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vcd.spans import Span, duration, gap_between, share_of

SHORTEST, LONGEST_JUMP = 1.3, 3.0  # seconds


@dataclass(frozen=True)
class Copy:
    lead: Span
    follow: Span
    score: float
    transform: np.ndarray
    still: bool
    agreement: float  # of the motion; 0 if there is too little to tell
    trace: np.ndarray  # of its steps, as `steps.trace_of` gives it
    #: Whether each video begins, ends or cuts at the copy's start and at its end.
    lead_cuts: tuple[bool, bool]
    follow_cuts: tuple[bool, bool]

    @cached_property
    def likeness(self) -> float:
        return _usual_likeness(self.trace)

    @property
    def seconds(self) -> float:
        return min(duration(self.lead), duration(self.follow))

    @property
    def worth(self) -> float:
        """A close fit outweighs a longer line that only roughly fits."""
        return self.seconds / (1.03 - self.agreement) / (1.01 - self.likeness) ** 0.5

    def meets(self, lead: Span, follow: Span) -> bool:
        """Whether it has a share in either stretch."""
        return min(self._gaps(lead, follow)) < 0

    def repeats(self, known: "Copy") -> bool:
        """Whether it is another reading of the same occurrence."""
        share = max(share_of(self.lead, known.lead), share_of(self.follow, known.follow))
        return max(self._gaps(known.lead, known.follow)) < -0.2 and share > 0.5

    def echoes(self, known: "Copy") -> bool:
        """Whether it pairs a stretch of `known` with a lookalike, such as a repeated gesture.

        A true second occurrence agrees closely, or fairly well and was cut into its video.
        """
        lead_gap, follow_gap = self._gaps(known.lead, known.follow)
        for own, other, is_apart, is_spliced in (
            (self.lead, known.lead, follow_gap > 1, all(self.follow_cuts)),
            (self.follow, known.follow, lead_gap > 1, all(self.lead_cuts)),
        ):
            if share_of(own, other) <= 0.5:
                continue
            is_long, as_good = duration(own) > 6, known.agreement - 0.04
            if duration(own) < min(2.5, 0.8 * duration(other)):
                enough = 0.93 if is_spliced else np.inf
            elif is_spliced and not known.outshines(self.transform, self.likeness, 0.05):
                enough = min(as_good, 0.5 if is_long else 0.8)
            elif is_spliced and is_long:  # such as a second airing, under a banner
                enough = min(as_good, 0.75)
            else:
                enough = min(as_good, 0.88) if is_long and is_apart else as_good
            return self.agreement < enough
        return False

    def outshines(self, transform: np.ndarray, likeness: float, margin: float) -> bool:
        """Whether other pictures are framed as its own, and yet look plainly less alike."""
        is_framed_alike = abs(self.transform - transform).max() < 0.1
        return bool(is_framed_alike and _is_fainter(likeness, self.likeness, margin))

    def short_of(self, known: "Copy") -> "Copy":
        """Less an end that runs on, past a jump that went unseen, into what `known` fits better."""
        if not known.agreement or self._seconds_off_line(known) > LONGEST_JUMP:
            return self
        (start, end), times = self.lead, self.trace["time"].clip(*self.lead)
        taken = known.lead, np.interp(known.follow, self.follow, self.lead)
        parts = [part for first, last in taken for part in ((start, first), (last, end))]
        for part in sorted(parts, key=duration):
            is_kept = (times >= part[0]) & (times <= part[1])
            kept, rest = self.trace[is_kept], self.trace[~is_kept]
            if duration(part) < SHORTEST or not (len(kept) and len(rest)):
                continue
            likeness = _usual_likeness(rest)
            is_fainter = _is_fainter(likeness, _usual_likeness(kept), 0.05)
            if is_fainter and known.outshines(self.transform, likeness, 0.05):
                first, last = np.interp(part, self.lead, self.follow)
                return replace(self, lead=part, follow=(first, last), trace=kept)
        return self

    def extends(self, part: "Copy") -> bool:
        """Whether it holds `part` and goes on along its line, under a banner or at rest."""
        if share_of(part.lead, self.lead) < 0.9 or self.seconds < part.seconds + SHORTEST:
            return False
        times = self.trace["time"]
        rest = self.trace[(times < part.lead[0]) | (times > part.lead[1])]
        disagrees = rest["agreement"] @ rest["weight"] < 0.4 * rest["weight"].sum() - 0.3
        return bool(self.agreement and not disagrees and self._seconds_off_line(part) < 0.15)

    def _gaps(self, lead: Span, follow: Span) -> tuple[float, float]:
        return gap_between(self.lead, lead), gap_between(self.follow, follow)

    def _seconds_off_line(self, other: "Copy") -> float:
        speed = duration(self.follow) / duration(self.lead)
        on_line = self.follow[0] + speed * np.subtract(other.lead, self.lead[0])
        return float(abs(on_line - other.follow).max())


def _usual_likeness(trace: np.ndarray) -> float:
    return float(np.median(trace["likeness"]))


def _is_fainter(likeness: float, other: float, margin: float) -> bool:
    return 1 - likeness > 2 * (1 - other) + margin


def distinct(copies: list[Copy]) -> list[Copy]:
    """One for each occurrence."""
    kept: list[Copy] = []
    ranked, rest = sorted(copies, key=lambda copy: -copy.worth), []
    for copy in ranked:
        rest += [*(whole for whole in ranked if whole.extends(copy)), copy]
    while rest:
        copy = rest.pop(0)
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
    is_as_long = abs(duration(copy.lead) - duration(known.lead)) < 0.3
    return is_as_long and copy.agreement > max(0.9, known.agreement - 0.04) and copy.repeats(known)
