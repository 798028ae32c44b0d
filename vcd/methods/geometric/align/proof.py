"""Which parts of a track are copies, and how sure that is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from vcd.match import UNPROVEN_SCORE
from vcd.methods.geometric.align import stills, tracks
from vcd.methods.geometric.align.motion import likeness_beyond
from vcd.methods.geometric.align.registration import Pairing, reframing
from vcd.methods.geometric.align.tracks import FAINT, MOTION_FILTERS, PLAIN
from vcd.methods.segments import max_sum_segment
from vcd.spans import Span, duration

STEP = 0.4  # seconds of motion that count as one piece of evidence
CHANCE = 0.35  # the agreement of motion that counts neither for nor against
AT_REST = 0.15  # the evidence of a step that looks alike and does not move
SHORTEST = 0.45  # seconds
SLOWEST = 0.17  # any slower line is a pause
LONGEST_BLANK = 2.0  # seconds of shared black, at either end, that count as part of the copy
TRANSITIONS = 0.0, 0.35, 0.7  # seconds that a fade or a dissolve may take from an end
LOWEST_BAR, HIGHEST_BAR = 0.42, 0.86  # the agreement that proves a long track, and a short one
FEWEST_STEPS, FEWEST_VEILED_STEPS = 0.3, 2.5
LEAST_UNCOVERED = 0.3
FILTER_DISCOUNT = 0.1  # by which any filter but the plain one flatters the agreement


@dataclass(frozen=True, eq=False)
class Copy:
    pairing: Pairing
    track: np.ndarray
    lead: Span
    follow: Span
    filter: int | None  # through which motion proved it; None if only its looks were compared

    @property
    def is_still(self) -> bool:
        return self.filter is None

    def holds(self, times: np.ndarray, partners: np.ndarray) -> np.ndarray:
        """Whether motion has proved a copy that takes in both frames."""
        (start, end), (first, last) = self.lead, self.follow
        in_lead = (times > start - 0.01) & (times < end - 0.01) & (not self.is_still)
        return in_lead & (partners >= first - 0.2) & (partners <= last + 0.2)

    @property
    def is_whole(self) -> bool:
        """Whether it takes in all of the leading video."""
        return duration(self.lead) > self.pairing.lead.end - self.pairing.lead.start - 0.5

    @cached_property
    def transform(self) -> np.ndarray:
        return self.pairing.whole(np.median(self.track["transform"], axis=0))

    @cached_property
    def likeness(self) -> float:
        return tracks.likeness(self.track)

    @cached_property
    def agreement(self) -> float:
        return 0.0 if self.filter is None else motion_along(self.track, self.filter)[0]

    @cached_property
    def worth(self) -> float:
        """A close fit outweighs a longer line that only roughly fits."""
        seconds = min(duration(self.lead), duration(self.follow))
        misfit = (1.03 - self.agreement) * (1.01 - self.likeness) ** 0.5
        return float(seconds / misfit / (1 + reframing(self.transform)))

    @property
    def is_sure(self) -> bool:
        return not self.is_still and (self.agreement > 0.9 or duration(self.lead) > 3)

    @property
    def score(self) -> float:
        if self.filter is None:
            return UNPROVEN_SCORE * self.likeness
        moving = motion_along(self.track, self.filter)[1]
        certainty = self.agreement**0.6 * self.likeness**0.2 * moving / (moving + 0.7)
        return float(UNPROVEN_SCORE + (1 - UNPROVEN_SCORE) * certainty)


def motion_along(track: np.ndarray, filter: int) -> tuple[float, float]:
    """How well the motion agrees, and about how many steps have any."""
    weights = track["moving"][:, filter] * track["step"] / STEP
    moving = float(weights.sum())
    agreement = float(track["agreement"][:, filter] @ weights) / (moving + 1e-6)
    return agreement - FILTER_DISCOUNT * (filter != PLAIN), moving


def evidence(track: np.ndarray, filter: int) -> np.ndarray:
    """For each row; a step's worth adds up to between -1, against the copy, and 1."""
    weight = track["moving"][:, filter]
    agreement = np.clip(2.5 * (track["agreement"][:, filter] - CHANCE), -weight, 1)
    return (weight * agreement + (1 - weight) * AT_REST) * track["step"] / STEP


def copies_on(pairing: Pairing, track: np.ndarray) -> list[Copy]:
    """What the plain filter proves, unless another proves more."""
    best: list[Copy] = []
    for filter in MOTION_FILTERS:
        proven = sum(duration(copy.lead) for copy in best if not copy.is_still)
        if proven > 0.97 * tracks.seconds(track):
            break
        found = [
            copy
            for part in _undisputed(track, filter)
            for copy in _judged(pairing, _without_blank_ends(part), filter)
        ]
        if filter == PLAIN or _proves_more(found, best, filter):
            best = found
    return best


def _proves_more(found: list[Copy], known: list[Copy], filter: int) -> bool:
    """By more motion, too: a filter that overlooks one side's motion would run on into a pause."""
    known = [copy for copy in known if not copy.is_still]
    amounts = [
        sum(
            (np.array([duration(c.lead), motion_along(c.track, filter)[1]]) for c in copies),
            np.zeros(2),
        )
        for copies in (found, known)
    ]
    return bool(np.all(amounts[0] > amounts[1] * (1.03 if filter == FAINT else 1.2)))


def _undisputed(track: np.ndarray, filter: int) -> Iterator[np.ndarray]:
    """The parts that are left when each stretch that moves otherwise is taken out."""
    against = -evidence(track, filter)
    start, stop = max_sum_segment(against)
    if against[start:stop].sum() < (2.5 if 0 < start < stop < len(track) else 1.0):
        yield track
        return
    for part in (track[:start], track[stop:]):
        if tracks.seconds(part) >= SHORTEST:
            yield from _undisputed(part, filter)


def _without_blank_ends(track: np.ndarray) -> np.ndarray:
    shown = track["time"][~track["is_blank"]]
    if not len(shown):
        return track[:0]
    return track[abs(track["time"] - track["time"].clip(shown[0], shown[-1])) <= LONGEST_BLANK]


def _judged(pairing: Pairing, track: np.ndarray, filter: int) -> Iterator[Copy]:
    if len(track) < 2:
        return
    is_at_rest = filter == PLAIN and np.mean(stills.are_held(track) | track["is_blank"]) > 0.7
    # Where little moves, fine detail must agree too; then motion need prove nothing.
    for rows in tracks.runs(stills.same_pictures(pairing, track)) if is_at_rest else [slice(None)]:
        part = track[rows]
        if tracks.seconds(part) < SHORTEST or part["is_blank"].all():
            continue
        if _is_proven(pairing, part, filter):
            yield Copy(pairing, part, *spans_of(pairing, part), filter)
        elif is_at_rest and (spans := stills.held_spans(pairing, part)):
            yield Copy(pairing, part, *spans, None)


def _is_proven(pairing: Pairing, track: np.ndarray, filter: int) -> bool:
    """Chance agrees more easily over few steps, and with each liberty that the track has taken."""
    agreement, moving = motion_along(track, filter)
    uncovered, spread = track["uncovered"].mean(), track["spread"].mean()
    is_veiled = filter not in (PLAIN, FAINT)
    if abs(tracks.speed(track)) < SLOWEST or uncovered < LEAST_UNCOVERED:
        return False
    if moving < (FEWEST_VEILED_STEPS if is_veiled else FEWEST_STEPS) or agreement < CHANCE:
        return False
    # Picked out of a scene that looks alike on either side, and so had many chances.
    beyond = max(likeness_beyond(pairing, track, seconds) for seconds in (-0.6, 0.6))
    is_picked = beyond > 0.6 * tracks.likeness(track)
    if filter != PLAIN and agreement < 0.8 and spread < (0.25 if is_picked else 0.05):
        return False  # a second chance needs evidence all over: no clock in a corner will do
    is_retimed, is_covered = abs(tracks.speed(track) - 1) > 0.1, uncovered < 0.85 and not is_veiled
    drifts = pairing.pixels_apart(*np.quantile(track["transform"], (0.1, 0.9), axis=0)) > 6
    luck = 0.65 + 0.35 * is_picked + 0.55 * is_retimed + 0.3 * is_covered
    is_gesture = spread < 0.1  # one figure before a fixed camera repeats itself
    lowest = LOWEST_BAR + 0.1 * is_gesture + 0.12 * drifts
    highest = HIGHEST_BAR + 0.05 * (is_retimed + drifts + is_covered) - 0.06 * (filter == FAINT)
    cores = (motion_along(core, PLAIN) for core in _cores(track) if filter == PLAIN)
    return agreement >= min(lowest + luck / (moving + 1) ** 0.7, highest) or any(
        closeness >= highest + 0.04 + 0.05 * is_gesture and steps >= 1 for closeness, steps in cores
    )


def _cores(track: np.ndarray) -> Iterator[np.ndarray]:
    """What is left if a transition takes up either end, or both."""
    times = track["time"]
    for opening, closing in product(TRANSITIONS, repeat=2):
        core = track[(times >= times[0] + opening) & (times <= times[-1] - closing)]
        if tracks.seconds(core) >= max(SHORTEST, tracks.seconds(track) / 3):
            yield core


def spans_of(pairing: Pairing, track: np.ndarray) -> tuple[Span, Span]:
    """Each clipped to its video, along the line."""
    first, last, speed = track[0], track[-1], tracks.speed(track)
    lead = np.array(pairing.lead.clip((first["time"], last["time"] + last["step"])))
    # Played backwards, the start of a frame meets the end of its partner.
    origin = first["on_line"] + pairing.follow.period * (speed < 0) - first["time"] * speed
    follow = (origin + speed * lead).clip(pairing.follow.start, pairing.follow.end)
    start, end = (follow - origin) / speed if speed else lead
    return (float(start), float(end)), (float(follow.min()), float(follow.max()))
