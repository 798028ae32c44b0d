"""Shots that move too little to prove themselves, in an edit whose other shots are proven."""

from collections.abc import Iterable, Sequence

import numpy as np

from vcd.methods.geometric.align import tracks
from vcd.methods.geometric.align.proof import SHORTEST, Copy, spans_of
from vcd.methods.geometric.align.registration import Pairing, are_framed_alike
from vcd.spans import gap_between

FEWEST_PROVEN = 3
LONGEST = 3.0  # seconds; a longer shot has the time to prove itself
CUT = 0.15  # seconds between two shots that follow each other
LEAST_LIKENESS, SPEED_ERROR = 0.88, 0.1


def quiet_shots(
    copies: Sequence[Copy], unproven: Iterable[tuple[Pairing, np.ndarray]]
) -> list[Copy]:
    """Each looks the same as its partner, and borders on a proven shot that was edited alike."""
    proven = [copy for copy in copies if not copy.is_still]
    if len(proven) < FEWEST_PROVEN:
        return []
    candidates = []
    for pairing, track in unproven:
        is_open = ~track["is_blank"]
        for start, end in (copy.lead for copy in copies):
            is_open &= (track["time"] < start - 0.02) | (track["time"] > end - 0.02)
        for part in (track[rows] for rows in tracks.runs(is_open)):
            if SHORTEST <= tracks.seconds(part) <= LONGEST and len(part) > 1:
                candidates.append(Copy(pairing, part, *spans_of(pairing, part), None))
    found: list[Copy] = []
    for shot in sorted(candidates, key=lambda each: -each.likeness):
        is_new = all(gap_between(shot.lead, other.lead) > -CUT for other in found)
        if is_new and shot.likeness >= LEAST_LIKENESS and any(_goes_with(shot, c) for c in proven):
            found.append(shot)
    return found


def _goes_with(shot: Copy, proven: Copy) -> bool:
    """At a cut: where a proven shot merely runs on, its own ends have been placed already."""
    speeds = tracks.speed(shot.track), tracks.speed(proven.track)
    return (
        abs(gap_between(shot.lead, proven.lead)) <= CUT
        and gap_between(shot.follow, proven.follow) > CUT
        and abs(speeds[0] / speeds[1] - 1) <= SPEED_ERROR
        and bool(are_framed_alike(shot.transform, proven.transform))
    )
