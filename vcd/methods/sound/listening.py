"""What the sound says of a match of the pictures, and the copies of sound that it leads to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.sound.alignment import Band, Line, Tracks, runs_through
from vcd.methods.sound.comparison import AUDIBLE, differences, frames_in, loudness
from vcd.methods.sound.proof import proven
from vcd.methods.sound.samples import SampleCache
from vcd.methods.sound.spectrogram import STEP
from vcd.methods.sound.verify import as_match
from vcd.results.evidence import OUT_OF_STEP, are_in_step
from vcd.spans import Span, duration, length, outside, united

_PIECE = 30.0  # seconds that keep one lag
_REACH = math.ceil(OUT_OF_STEP / STEP) + 1  # frames
_RIM = 0.25  # seconds at each end, where the sound may be a neighbour's
_AGREES = 0.25  # the likeness of sound that bears a picture out
_MUTED = 10 ** (-45 / 10)  # of the query's power, for sound that does not agree
_LINE_ERROR = 0.2  # seconds over a whole match of the pictures


class _Heard(NamedTuple):
    """One piece of a match, in the two tracks that differ least."""

    differences: list[Span]
    is_silent: bool
    agrees: bool = False
    pitch: float | None = None


class Listener:
    def __init__(self, query: Video, video: Video | None, known: Sequence[Match]) -> None:
        """The video is None if it has no sound. `known` are the matches of their sound."""
        self._ours, self._theirs = (
            [SampleCache(each, track) for track in each.sound_tracks] if each else []
            for each in (query, video)
        )
        self.matches = list(known)

    def judged(self, match: Match) -> Match:
        """With its `sound`. What is found on the way is added to `matches`."""
        start, end = match.spans[0]
        rim = min(_RIM, (end - start) / 4)
        edges = np.linspace(start + rim, end - rim, math.ceil((end - start) / _PIECE) + 1)
        pieces = list(filter(None, (self._piece(match, span) for span in pairwise(edges.tolist()))))
        if not pieces:
            return match
        differing = tuple(united((span for piece in pieces for span in piece.differences), 1.0))
        if all(piece.is_silent for piece in pieces):
            return replace(match, sound="silent")
        agreeing = [piece for piece in pieces if piece.agrees]
        is_both = 2 * len(agreeing) >= len(pieces) and not match.still
        return replace(
            match,
            evidence="both" if is_both else "picture",
            sound="different" if differing else "same",
            sound_differences=differing,
            pitch=agreeing[0].pitch if is_both else None,
        )

    def _piece(self, match: Match, span: Span) -> _Heard | None:
        """None if the query is silent, or the video's sound cannot be decoded."""
        ours = _audible(self._ours, span)
        if not ours:
            return None
        theirs = _audible(self._theirs, match.video_span(*span))
        if not theirs:
            is_lost = any(track.is_damaged(match.video_span(*span)) for track in self._theirs)
            return None if is_lost else _Heard([span], is_silent=True)
        # A further track, such as one of music and effects, must not vouch for the main ones.
        main = next(iter(ours)), next(iter(theirs))
        pairs = (Tracks(a, b) for a, b in product(ours, theirs) if a in main or b in main)
        fits = [(*max(self._fits(tracks, match, span)), tracks) for tracks in pairs]
        fits.sort(key=lambda fit: -fit[0])
        likeness, line, tracks = fits[0]
        if likeness < _AGREES and max(theirs.values()) < _MUTED * max(ours.values()):
            return _Heard([span], is_silent=True)
        known = [own.spans[0] for own in self.matches if are_in_step(own, match)]
        if length(outside(span, known)) > duration(span) / 2:
            for run in runs_through(tracks, line, span, (span[0] - _PIECE, span[1] + _PIECE)):
                self.matches += [as_match(tracks, copy) for copy in [proven(tracks, run)] if copy]
        as_alike = (fit for fit in fits if fit[0] >= likeness - abs(likeness) / 2)
        differing = min((differences(own, along, span) for _, along, own in as_alike), key=length)
        return _Heard(differing, False, likeness >= _AGREES, round(12 * line.octaves, 1))

    def _fits(self, tracks: Tracks, match: Match, span: Span) -> Iterator[tuple[float, Line]]:
        """Sound keeps its pitch under a change of speed, or changes with it."""
        middle, direction = sum(span) / 2, -1 if match.backwards else 1
        is_plain = abs(duration(match.spans[0]) - duration(match.spans[1])) < _LINE_ERROR
        guesses = {(1.0, 0.0)} if is_plain or match.still else set()
        if abs(match.speed - 1) * duration(span) > STEP and not match.still:
            guesses |= {(match.speed, 0.0), (match.speed, math.log2(match.speed))}
        for own in self.matches:
            if are_in_step(own, match):
                guesses.add((round(own.speed, 4), (own.pitch or 0) / 12))
        for speed, octaves in guesses or [(1.0, 0.0)]:
            line = Line(middle, match.video_time(middle), direction * speed, octaves)
            yield Band.along(tracks, line, span, _REACH).best_lag()


def _audible(tracks: list[SampleCache], span: Span) -> dict[SampleCache, float]:
    """With the loudness of each."""
    levels = ((track, loudness(track.bands(frames_in(span)))) for track in tracks)
    return {track: level for track, level in levels if level > AUDIBLE}
