"""Prove or reject the anchors between one query and one video, by decoding around them."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.geometric.agenda import Agenda
from vcd.methods.geometric.align import inverse
from vcd.methods.geometric.candidates import Evidence
from vcd.methods.geometric.copies import Copy, distinct
from vcd.methods.geometric.edits import mirroring_and_rotation, shared_boxes
from vcd.methods.geometric.judge import best_reading
from vcd.methods.geometric.line import Line
from vcd.methods.geometric.pairing import Pairing, Sighting
from vcd.methods.geometric.reel import Reel
from vcd.methods.geometric.retrace import retraced
from vcd.methods.geometric.scenes import Moment, moments
from vcd.methods.geometric.walk import Walk
from vcd.spans import within

SEED_LIKENESS = 0.33
TRIES_IN_A_SCENE = 4
BEYOND = 0.3  # seconds


class Verifier:
    def __init__(self, evidence: Evidence, query: Video, video: Video) -> None:
        self.query = Reel(query, evidence.query_span, bool(evidence.anchors["negative"][0]))
        self.video = Reel(video, evidence.video_span)
        # Each frame of the side with fewer frames has a true partner; the reverse is not so.
        self.query_leads = self.query.period > 1.3 * self.video.period
        self.lead, self.follow = (self.video, self.query)[:: -1 if self.query_leads else 1]
        self.agenda = Agenda(evidence.anchors, self.query_leads)
        self._seeds_beyond: list[tuple[Pairing, Sighting, float]] = []  # each with its speed
        self._judged: list[Copy] = []
        self.copies: list[Copy] = []

    def matches(self) -> list[Match]:
        for anchor in self.agenda:
            self._examine(anchor)
            while self._seeds_beyond:
                pairing, seed, speed = self._seeds_beyond.pop()
                if not self._is_explained(seed.time, seed.partner.time):
                    self._walk_from(pairing, seed, speed)
        return [self._match(copy) for copy in self.copies]

    def _examine(self, anchor: int) -> None:
        time, other = self.agenda.times[anchor].tolist()
        transform = self.agenda.transforms[anchor]
        pairing = Pairing(self.lead, self.follow, transform)
        seed = pairing.sight(time, other, 0.3, transform, afresh=True)
        if seed is None or seed.likeness < SEED_LIKENESS:
            return
        if self._is_explained(seed.time, seed.partner.time):
            return
        if not self._is_echo(seed) and self._walk_from(pairing, seed):
            return
        # Beside a still there may be other stills, which no search by motion would find.
        is_still = self._is_explained(seed.time, seed.partner.time, by_stills=True)
        if scene := self.agenda.take_scene(anchor, is_spent=not is_still):
            self._try_moments(pairing, moments(pairing, seed, *scene, steadied=False))
            if not any(copy.agreement and copy.meets(*scene) for copy in self.copies):
                self._try_moments(pairing, moments(pairing, seed, *scene, steadied=True))

    def _is_explained(self, time: float, other: float, by_stills: bool = False) -> bool:
        return any(
            within(time, copy.lead) and within(other, copy.follow)
            for copy in self.copies
            if copy.agreement or by_stills
        )

    def _is_echo(self, seed: Sighting) -> bool:
        """Whether one of its frames has a plainly better partner, framed alike, in a known copy."""
        return any(
            copy.agreement > 0.8
            and (within(seed.time, copy.lead) or within(seed.partner.time, copy.follow))
            and copy.outshines(seed.transform, seed.likeness, margin=0.02)
            for copy in self.copies
        )

    def _walk_from(self, pairing: Pairing, seed: Sighting, speed: float | None = None) -> bool:
        """Walk from the seed, and say whether motion proved a copy not yet known."""
        line = Line(seed.time, seed.partner.time, speed)
        walk = retraced(Walk(pairing, seed, line, self.agenda.times))
        copy = best_reading(walk)
        if copy:
            copy = reduce(Copy.short_of, self.copies, copy)
            self._judged = [*(known.short_of(copy) for known in self._judged), copy]
            self.copies = distinct(self._judged)
        if copy is None or not any(known is copy for known in self.copies):
            if walk.usual_likeness > 0.6:
                start, end = walk.span
                self.agenda.strike_echoes(walk.span, (line.at(start), line.at(end)))
            return False
        self.agenda.explain(copy)
        self._seeds_beyond += [(pairing, seed, walk.line.speed) for seed in _sequels(walk, copy)]
        return copy.agreement > 0

    def _try_moments(self, pairing: Pairing, found: Iterator[Moment]) -> None:
        failures: list[tuple[float, float]] = []
        for time, other, speed, transform in found:
            if len(failures) == TRIES_IN_A_SCENE:
                break
            was_tried = any(
                abs(time - t) < 5 and abs(other - o - speed * (time - t)) < 0.35
                for t, o in failures
            )
            if was_tried or self._is_explained(time, other):
                continue
            seed = pairing.sight(time, other, 0.1, transform)
            if not (
                seed and seed.likeness >= SEED_LIKENESS and self._walk_from(pairing, seed, speed)
            ):
                failures.append((time, other))

    def _match(self, copy: Copy) -> Match:
        spans = (*copy.lead, *copy.follow) if self.query_leads else (*copy.follow, *copy.lead)
        transform = copy.transform if self.query_leads else inverse(copy.transform)
        query_start, query_end, video_start, video_end = (
            round(max(0.0, float(time)), 3) for time in spans
        )
        return Match(
            query_start,
            query_end,
            video_start,
            video_end,
            round(float(copy.score), 4),
            *mirroring_and_rotation(transform, self.query.aspect, self.video.aspect),
            *shared_boxes(transform),
            copy.still,
        )


def _sequels(walk: Walk, copy: Copy) -> Iterator[Sighting]:
    """Where the two still look alike just past an end, the walk may only have stumbled."""
    if copy.agreement < 0.6:
        return
    reach = 0.1 if walk.line.sightings > 8 else 0.6
    for time, edge in zip(np.add(copy.lead, (-BEYOND, BEYOND)), copy.follow, strict=True):
        seed = walk.pairing.sight(time, walk.line.at(time), reach, copy.transform)
        if seed is None or seed.is_blank or seed.likeness < max(0.7 * copy.likeness, SEED_LIKENESS):
            continue
        # A shot that runs on is bound to look like the copy's last frame.
        if abs(seed.partner.time - edge) > BEYOND / 2:
            yield seed
