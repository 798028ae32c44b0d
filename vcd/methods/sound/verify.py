"""Prove or reject the seeds between one query and one video, and keep one reading of each."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from vcd.match import Match
from vcd.methods.protocol import Pair
from vcd.methods.sound.alignment import Band, Line, Tracks, runs_through
from vcd.methods.sound.comparison import differences
from vcd.methods.sound.peaks import OCTAVE, TICKS
from vcd.methods.sound.proof import CLOSE, Copy, proven
from vcd.methods.sound.samples import SampleCache
from vcd.spans import Span, duration, length, outside, share_of

_OVERLAP = 5.0  # seconds for which a copy is followed into the next stretch of either file
_AS_CLOSE = 0.88  # of the best reading's closeness, for another to be a true repeat
_AS_STRONG = 0.4  # of its seeds' score, for another to be worth decoding
_FRUITLESS = 12  # seeds in a row, after which the weaker ones are given up
_SHORTEST_REPEAT = 1.0  # seconds from a sound to its repeat, within one file
_RIM = 0.2  # seconds at each end of a copy, where frames take in the sound beside it


class Seeds(NamedTuple):
    """Between one sound track of a query's stretch and one of a video's."""

    tracks: tuple[int, int]
    seeds: np.ndarray


class PairSeeds(NamedTuple):
    seeds: tuple[Seeds, ...]
    query_span: Span
    video_span: Span


def verify_seeds(evidence: PairSeeds, pair: Pair) -> list[Match]:
    query, video = pair.query(), pair.video()
    sides = [cache(partial(SampleCache, each)) for each in (query, video)]
    ranked = sorted(
        ((seed, own.tracks) for own in evidence.seeds for seed in own.seeds),
        key=lambda each: -each[0]["score"],
    )
    found: dict[Copy, tuple[Tracks, float]] = {}
    fruitless, shorter = 0, min(query.probe.seconds, video.probe.seconds)
    for seed, (ours, theirs) in ranked:
        tracks, (line, seen) = Tracks(sides[0](ours), sides[1](theirs)), _line_of(seed)
        spans = seen, _span(line.video_time(np.array(seen)))
        if pair.is_one_video and line.video - line.query < _SHORTEST_REPEAT:
            continue
        # Music repeats itself roughly, and each rough repeat of a copy gives a weak seed.
        stronger = [
            copy
            for copy, (_, score) in found.items()
            if seed["score"] < _AS_STRONG * score and not _is_whole(copy, shorter)
        ]
        if all(_covered(spans, list(found))) or any(_covered(spans, stronger)):
            continue
        first, last = line.query_time(np.array(evidence.video_span)).tolist()
        start, end = evidence.query_span
        bounds = max(first, start) - _OVERLAP, min(last, end) + _OVERLAP
        runs = runs_through(tracks, _at_best_pitch(tracks, line, seen), seen, bounds)
        copies = list(filter(None, (proven(tracks, run) for run in runs)))
        # Within one file, every sound has a perfect rival: itself.
        copies = [copy for copy in copies if copy.run.likeness >= CLOSE or not pair.is_one_video]
        found |= dict.fromkeys(copies, (tracks, float(seed["score"])))
        if (fruitless := 0 if copies else fruitless + 1) == _FRUITLESS:
            break
    return [as_match(found[copy][0], copy) for copy in _suppressed(list(found), shorter)]


def as_match(tracks: Tracks, copy: Copy) -> Match:
    run = copy.run
    differing = tuple(differences(tracks, run.line, (run.span[0] + _RIM, run.span[1] - _RIM)))
    start, end, first, last = (round(max(time, 0.0), 3) for span in run.spans for time in span)
    return Match(
        *(start, end, first, last, round(copy.score, 4)),
        backwards=run.line.speed < 0,
        evidence="sound",
        sound="different" if differing else "same",
        sound_differences=differing,
        pitch=round(12 * run.line.octaves, 1),
    )


def _line_of(seed: np.void) -> tuple[Line, Span]:
    """And where in the query it was seen."""
    query, video, first, last = (
        float(seed[name]) / TICKS for name in ("query", "video", "first", "last")
    )
    line = Line(query, video, float(seed["speed"]), float(seed["shift"]) / OCTAVE)
    return line, _span(line.query_time(np.array([first, last])))


def _span(times: np.ndarray) -> Span:
    return float(times.min()), float(times.max())


def _at_best_pitch(tracks: Tracks, line: Line, seen: Span) -> Line:
    if not line.octaves:
        return line
    lines = (line._replace(octaves=line.octaves + steps / OCTAVE) for steps in (0, -1, 1))
    return max(Band.along(tracks, each, seen).best_lag() for each in lines)[1]


def _covered(spans: tuple[Span, Span], copies: list[Copy]) -> list[bool]:
    """For each side, whether the copies explain most of it."""
    return [
        length(outside(span, (copy.run.spans[side] for copy in copies))) < duration(span) / 2
        for side, span in enumerate(spans)
    ]


def _is_whole(copy: Copy, shorter: float) -> bool:
    return max(map(duration, copy.run.spans)) > 0.9 * shorter


def _suppressed(copies: list[Copy], shorter: float) -> list[Copy]:
    """A second reading of some sound must be about as close as the first, or be a whole airing."""
    kept: list[Copy] = []
    for copy in sorted(copies, key=lambda copy: -copy.closeness * copy.run.seconds):
        if all(_covered(copy.run.spans, kept)):
            continue
        rivals = [
            other
            for other in kept
            if max(map(share_of, copy.run.spans, other.run.spans, strict=True)) > 0.5
            and copy.closeness < _AS_CLOSE * other.closeness
        ]
        if not rivals or _is_whole(copy, shorter):
            kept.append(copy)
    return kept
