"""From triples that meet to seeds: short lines along which many more peaks agree."""

from typing import Any

import numpy as np

from vcd.methods.compiled import compiled, leaf
from vcd.methods.sound.peaks import OCTAVE, TICKS
from vcd.methods.sound.triples import MOST_CHANGE, MOST_SHIFT

#: Times are in ticks. `speed` is the query's to one of the video's, and `shift` the video's pitch
#: less the query's. `first` and `last` are on the video's clock.
SEED = np.dtype(
    [(name, "<f8") for name in ("query", "video", "first", "last", "speed", "shift", "score")]
)
Record = Any  # of a structured array, whose fields Numba gives as attributes
_CELL, _LATE, _OFF_PITCH = 2, 6, 1  # ticks in a row of the map; and what a peak may be off by
_PITCHES = 1024
_JITTER = 9.0  # ticks by which a triple's length may be off
#: So many peaks on each side of a triple must hold so many hits, its own among them.
_NEAR, _NEAR_HITS, _FAR, _FAR_HITS = 12, 5, 34, 12
_WALK = 8 * TICKS  # each way
_HIT, _MISS, _GIVE_UP = 1.3, 0.2, 8.0  # log likelihood ratios
_WORTH_REFINING, LEAST_SCORE = 12.0, 22.0


@compiled
def map_peaks(ticks: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """A bit for each time and pitch, which is set near a peak."""
    bits = np.zeros((ticks[-1] // _CELL + _LATE, _PITCHES // 8), np.uint8)
    for n in range(len(ticks)):
        for row in range(
            max(ticks[n] - _LATE + 1, 0) // _CELL, (ticks[n] + _LATE - 1) // _CELL + 1
        ):
            for pitch in range(max(pitches[n] - _OFF_PITCH, 0), pitches[n] + _OFF_PITCH + 1):
                bits[row, pitch >> 3] |= 1 << (pitch & 7)
    return bits


@leaf
def _is_hit(bits: np.ndarray, tick: float, pitch: int) -> int:
    row = min(np.uint64(np.int64(tick * (1 / _CELL))), np.uint64(len(bits) - 1))
    pitch &= _PITCHES - 1
    return (bits[row, np.uint64(pitch >> 3)] >> (pitch & 7)) & 1


@leaf
def _hits(
    bits: np.ndarray,
    ticks: np.ndarray,
    pitches: np.ndarray,
    line: tuple[float, float, int],
    first: int,
    beyond: int,
) -> int:
    origin, speed, shift = line
    hits = 0
    for n in range(np.uint64(max(first, 0)), np.uint64(min(beyond, len(ticks)))):
        hits += _is_hit(bits, origin + speed * ticks[n], pitches[n] - shift)
    return hits


@leaf
def _walk(
    bits: np.ndarray,
    ticks: np.ndarray,
    pitches: np.ndarray,
    line: tuple[float, float, int],
    start: int,
    direction: int,
) -> tuple[float, int]:
    """The best sum of evidence from a peak outwards, and the peak at which it ends."""
    origin, speed, shift = line
    total, best, end, n = 0.0, 0.0, start, start + direction
    while 0 <= n < len(ticks) and abs(ticks[n] - ticks[start]) < _WALK and total > best - _GIVE_UP:
        total += _HIT if _is_hit(bits, origin + speed * ticks[n], pitches[n] - shift) else -_MISS
        if total > best:
            best, end = total, n
        n += direction
    return best, end


@leaf
def _likely_speed(own: int, other: int, shift: float) -> float:
    """Most copies keep their tempo, or change it with their pitch."""
    with_pitch = 2 ** (shift / OCTAVE) if abs(shift) > 1 else 1.0
    usual = with_pitch if abs(other - own * with_pitch) <= abs(other - own) else 1.0
    return usual if abs(other - own * usual) <= _JITTER else other / own


@leaf
def _grow(
    bits: np.ndarray,
    ticks: np.ndarray,
    pitches: np.ndarray,
    middle: int,
    guess: tuple[float, float, int],
    seed: Record,
) -> None:
    """Fill in the best line near a guess, which is surest at the middle peak."""
    origin, speed, shift = guess
    at, seed.score = origin + speed * ticks[middle], 0.0
    for step in (0.04, 0.02, 0.01, 0.005, 0.0025):
        centre, usual = at, speed
        for tried, late in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)):
            own, moved = usual * (1 + tried * step), centre + 2 * late
            line = moved - own * ticks[middle], own, shift
            (back, first), (on, last) = (
                _walk(bits, ticks, pitches, line, middle, -1),
                _walk(bits, ticks, pitches, line, middle, 1),
            )
            if back + on > seed.score:
                at, speed = moved, own
                seed.score, seed.first, seed.last = back + on, ticks[first], ticks[last]
            if seed.score < _WORTH_REFINING:
                return
    seed.query, seed.video, seed.speed, seed.shift = at, ticks[middle], speed, shift


@leaf
def _is_known(seeds: np.ndarray, video: float, query: float) -> bool:
    for seed in seeds:
        on_line = seed.query + seed.speed * (video - seed.video)
        if video <= seed.last and abs(query - on_line) < 3 * _LATE:
            return True
    return False


@leaf
def _line_through(triple: Record, posting: Record) -> tuple[float, float, int]:
    """The query's tick at the video's start, the speed and the shift."""
    shift = (triple.pitches - posting.pitches) * (1 / 3)
    speed = _likely_speed(triple.ticks, posting.ticks, shift)
    origin = posting.tick + posting.ticks / 2 - speed * (triple.tick + triple.ticks / 2)
    return origin, speed, round(shift)


@leaf
def _may_be_one(triple: Record, posting: Record) -> bool:
    longer, shorter = max(triple.ticks, posting.ticks), min(triple.ticks, posting.ticks)
    is_near = abs(triple.pitches - posting.pitches) <= 3 * MOST_SHIFT
    return is_near & (longer <= MOST_CHANGE * shorter)


@compiled
def find_seeds(
    postings: np.ndarray,
    bits: np.ndarray,
    ticks: np.ndarray,
    pitches: np.ndarray,
    triples: np.ndarray,
) -> np.ndarray:
    """Between the posted and mapped peaks of some queries, and one track of the archive."""
    seeds, count, live = np.empty(16, SEED), 0, 0
    for triple in triples:
        for n in range(triple.first, triple.beyond):
            if not _may_be_one(triple, postings[n]):
                continue
            line, middle = _line_through(triple, postings[n]), triple.middle
            if _hits(bits, ticks, pitches, line, middle - _NEAR, middle + _NEAR) < _NEAR_HITS:
                continue
            if _hits(bits, ticks, pitches, line, middle - _FAR, middle + _FAR) < _FAR_HITS:
                continue
            while live < count and seeds[live].last < triple.tick:
                live += 1
            if not _is_known(seeds[live:count], triple.tick, line[0] + line[1] * triple.tick):
                if count == len(seeds):
                    seeds = np.concatenate((seeds, seeds))
                _grow(bits, ticks, pitches, middle, line, seeds[count])
                count += seeds[count].score >= LEAST_SCORE
    return seeds[:count]
