"""Search the archive's peaks for the queries', a few minutes of queries at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vcd.chunks import chunked
from vcd.methods.protocol import Fingerprint
from vcd.methods.sound.peaks import TICKS
from vcd.methods.sound.seeds import find_seeds, map_peaks
from vcd.methods.sound.triples import post_triples, triples_met
from vcd.methods.sound.verify import Seeds

_POSTED_PEAKS = 30_000  # at a time; their triples take about 25 MB
_APART = 12 * TICKS  # between two queries on one clock, so that no seed takes in both


class _Track(NamedTuple):
    owner: int  # the fingerprint's position
    number: int
    peaks: dict[str, np.ndarray]


def seeds_by_pair(
    queries: Sequence[Fingerprint], videos: Sequence[Fingerprint]
) -> dict[tuple[int, int], list[Seeds]]:
    found: dict[tuple[int, int], list[Seeds]] = defaultdict(list)
    for chunk in chunked(_tracks(queries), lambda own: len(own.peaks["tick"]), _POSTED_PEAKS):
        firsts, lasts = (np.array([own.peaks["tick"][n] for own in chunk], int) for n in (0, -1))
        edges = np.append(0, np.cumsum(lasts - firsts + 2 * _APART))
        moves = edges[:-1] + _APART - firsts
        ticks = np.concatenate(
            [own.peaks["tick"] + by for own, by in zip(chunk, moves, strict=True)]
        )
        pitches, is_posted = (
            np.concatenate([own.peaks[name] for own in chunk]) for name in ("pitch", "is_posted")
        )
        starts, postings = post_triples(ticks[is_posted], pitches[is_posted])
        bits = map_peaks(ticks, pitches)
        for video in _tracks(videos):
            peaks = video.peaks["tick"], video.peaks["pitch"]
            triples = triples_met(*peaks, video.peaks["partners"], starts)
            seeds = find_seeds(postings, bits, *peaks, triples)
            places = np.searchsorted(edges, seeds["query"], "right") - 1
            for place in set(places.tolist()):
                query, own = chunk[place], seeds[places == place]
                own["query"] -= moves[place]
                found[query.owner, video.owner].append(Seeds((query.number, video.number), own))
    return found


def _tracks(fingerprints: Sequence[Fingerprint]) -> Iterator[_Track]:
    for owner, fingerprint in enumerate(fingerprints):
        arrays, first = dict(fingerprint.arrays), 0
        for number, count in arrays.pop("tracks").tolist():
            if count:
                yield _Track(
                    owner, number, {k: v[first : first + count] for k, v in arrays.items()}
                )
            first += count
