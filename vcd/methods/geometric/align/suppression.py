"""One reading of each stretch, where copies between two videos overlap."""

import numpy as np

from vcd.methods.geometric.align import tracks
from vcd.methods.geometric.align.frames import FrameCache
from vcd.methods.geometric.align.motion import likeness_beyond, measure_motion
from vcd.methods.geometric.align.proof import SHORTEST, Copy, copies_on, evidence, motion_along
from vcd.methods.geometric.align.registration import FrameMatch, Pairing, are_framed_alike, noise
from vcd.methods.segments import max_sum_segment
from vcd.spans import Span, duration, gap_between, share_of

LONGEST_OVERRUN = 1.5  # seconds


def suppress(copies: list[Copy]) -> list[Copy]:
    """Best first, each copy loses the frames that a better one explains. What is left of it must
    prove itself again."""
    kept: list[Copy] = []
    waiting = [copy for copy in copies if not any(_is_piece(copy, other) for other in copies)]
    while waiting:
        waiting.remove(copy := _best(waiting))
        is_lost = np.zeros(len(copy.track), bool)
        for rival in kept:
            is_lost |= _lost_to(copy, rival, is_rival_better=True)
        for rival in waiting:
            is_lost |= _lost_to(copy, rival, is_rival_better=False)
        if tracks.seconds(copy.track[is_lost]) < 0.1:
            kept.append(copy)
        elif not copy.is_still:
            parts = (copy.track[rows] for rows in tracks.runs(~is_lost))
            left = (part for part in parts if tracks.seconds(part) >= SHORTEST)
            waiting += [
                each for part in left for each in copies_on(copy.pairing, part) if not each.is_still
            ]
    return kept


def _is_piece(copy: Copy, other: Copy) -> bool:
    """Whether it lies on the line of a longer copy, or is a scrap that overlaps it just beside."""
    if other.is_still or duration(other.lead) < duration(copy.lead) + 1:
        return False
    if gap_between(copy.lead, other.lead) > -0.1:
        return False
    slack, times = 0.15 if duration(copy.lead) > 1 else 0.5, copy.track["time"]
    beyond = times - times.clip(*other.track["time"][[0, -1]])
    line = np.interp(times, other.track["time"], other.track["on_line"])
    apart = abs(line + beyond * tracks.speed(other.track) - copy.track["on_line"])
    return bool(np.mean((apart < slack) & (abs(beyond) < slack)) > 0.95)


def _best(copies: list[Copy]) -> Copy:
    """Of near equals the earliest wins, so that the turns of a loop leave no gaps between them."""
    top = max(copies, key=lambda copy: copy.worth)
    equals = [c for c in copies if c.is_whole and top.is_whole and c.worth >= 0.7 * top.worth]
    return min(equals, key=lambda copy: (round(copy.follow[0]), -copy.worth), default=top)


def _rows_within(copy: Copy, other: Copy) -> tuple[np.ndarray, np.ndarray]:
    """The rows of one copy that the other covers: in the leading video, and in the following."""
    times, partners = (copy.track[name] + 0.01 for name in ("time", "on_line"))
    return (
        (times >= other.lead[0]) & (times < other.lead[1]),
        (partners >= other.follow[0]) & (partners < other.follow[1]),
    )


def _lost_to(copy: Copy, rival: Copy, is_rival_better: bool) -> np.ndarray:
    lost = np.zeros(len(copy.track), bool)
    if min(gap_between(copy.lead, rival.lead), gap_between(copy.follow, rival.follow)) >= 0:
        return lost
    own, theirs = _rows_within(copy, rival), _rows_within(rival, copy)
    if is_rival_better:
        lost |= own[0] & own[1]
    for side in (0, 1):
        if not (own[side].any() and theirs[side].any()):
            continue
        part, other = copy.track[own[side]], rival.track[theirs[side]]
        likeness = float(other["likeness"].mean())
        shortest = min(tracks.seconds(copy.track), tracks.seconds(rival.track))
        if tracks.seconds(part) < min(LONGEST_OVERRUN, shortest / 2):
            # Only their ends overlap, as beside a pause: each frame goes to the closer fit.
            name = ("time", "on_line")[side]
            nearest = abs(part[name][:, None] - other[name]).argmin(axis=1)
            are_fainter = part["likeness"] < other["likeness"][nearest] - noise(likeness) / 2
            lost[np.flatnonzero(own[side])[slice(*max_sum_segment(are_fainter - 0.5))]] = True
            continue
        is_fainter = bool(part["likeness"].mean() < likeness - 2 * noise(likeness))
        # Another crop can fit a pan a little better at the wrong moment, but it moves no better.
        agreement, moving = motion_along(part, copy.filter or tracks.PLAIN)
        is_beaten = is_fainter and (moving < 1 or agreement < rival.agreement - 0.05)
        if (
            is_beaten or (is_rival_better and (is_fainter or not rival.is_still))
        ) and not _is_repeat(copy, part, rival, side, is_fainter):
            lost |= own[side]
    return lost


def may_repeat(pairing: Pairing, seed: FrameMatch, rival: Copy) -> bool:
    """A quick look at whether a frame that the rival explains is shown again, at the seed."""
    own = rival.track[abs(rival.track["time"] - seed.time) < 0.7]
    if seed.likeness >= (likeness := tracks.likeness(own)) - noise(likeness):
        return True
    track = own.copy()
    track["partner"] = seed.partner + (track["time"] - seed.time) * tracks.speed(rival.track)
    track["transform"] = seed.transform
    measure_motion(pairing, track)
    return max(evidence(track, filter).sum() for filter in (tracks.PLAIN, tracks.FAINT)) > 0.3


def _is_repeat(copy: Copy, part: np.ndarray, rival: Copy, side: int, is_fainter: bool) -> bool:
    """Whether frames that a rival has matched are truly shown again, and not by a lookalike such
    as a repeated gesture."""
    if copy.filter is None:
        return rival.is_still
    if rival.is_still:
        return True
    if motion_along(part, copy.filter)[1] < 1:
        return not is_fainter and share_of(copy.lead, (part["time"][0], part["time"][-1])) < 0.5
    is_turn = rival.is_whole and duration(copy.lead) > duration(rival.lead) / 2
    is_turn &= bool(are_framed_alike(copy.transform, rival.transform))
    return _moves_as_a_repeat(copy, part, [1 - side], rival.agreement, is_turn)


def repeats_itself(copy: Copy) -> bool:
    """Within one video, every frame has a perfect rival: itself."""
    is_turn = bool(are_framed_alike(copy.transform, np.eye(3)))
    return copy.is_still or _moves_as_a_repeat(copy, copy.track, [0, 1], 1.0, is_turn)


def _moves_as_a_repeat(
    copy: Copy, part: np.ndarray, sides: list[int], usual: float, is_turn: bool
) -> bool:
    """One that was not cut into its video must agree as closely as is usual, and be framed as a
    further turn of a loop would be. Under another crop, it is only a later moment of a pan."""
    agreement, moving = motion_along(part, copy.filter or tracks.PLAIN)
    is_close = agreement >= max(usual - 0.04, 0.93 * (moving < 4))
    is_fair = moving >= 4 and agreement >= (0.6 if moving > 10 else 0.85)
    videos, spans = (copy.pairing.lead, copy.pairing.follow), (copy.lead, copy.follow)
    beyond = max(likeness_beyond(copy.pairing, copy.track, seconds) for seconds in (-0.3, 0.3))
    if beyond < 0.9 * copy.likeness and any(all(cuts_at(videos[n], spans[n])) for n in sides):
        return is_close or is_fair
    return is_close and is_turn


def cuts_at(frames: FrameCache, span: Span) -> list[bool]:
    """Whether the video begins, ends, cuts or fades to another picture at each end of the span."""

    def steps(times: np.ndarray) -> np.ndarray:
        """The likeness of the picture at each time to that at the next."""
        details = np.array([frames.detail(time, (48, 32)).ravel() for time in times.tolist()])
        details /= np.linalg.norm(details, axis=1, keepdims=True) + 1
        return (details[1:] * details[:-1]).sum(axis=1)

    def is_cut(time: float, outward: int) -> bool:
        if not (frames.holds(time - 0.15) and frames.holds(time + 0.15)):
            return True
        near = time + max(frames.period, 0.04) * np.arange(-4, 5)
        least, second = np.sort(steps(near))[:2]  # fast motion changes every frame, a cut only one
        inside, across = steps(time + outward * np.array([-1.2, -0.4, 0.4]))
        is_blank = min(frames.picture(each).std() for each in near.tolist()) < 3
        return bool(least < 0.6 * second or across < 0.6 * inside - 0.15 or is_blank)

    return [is_cut(span[0], -1), is_cut(span[1], 1)]
