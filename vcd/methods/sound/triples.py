"""Keys made of three peaks, which a change of pitch or of tempo leaves as they are.

A key holds the two intervals from the first peak, where the second lies between the others in
time, and roughly how high the first is.
"""

import numpy as np

from vcd.methods.compiled import compiled, leaf
from vcd.methods.sound.peaks import OCTAVE, TICKS

MOST_CHANGE = 1.3  # of pitch and of tempo, either way
MOST_SHIFT = int(OCTAVE * np.log2(MOST_CHANGE))
PARTNERS = 3  # of an archive's peak; each two of them make a triple with it
LONGEST, WIDEST = int(0.8 * TICKS), OCTAVE  # from a triple's first peak to the others
SHORTEST, NEAREST = int(0.2 * TICKS), 4  # from the first to the last, and to the second

_INTERVAL_BIN, _TIME_BINS, _REGISTER = 4, 10, OCTAVE // 2
_INTERVALS, _REGISTERS = 2 * WIDEST // _INTERVAL_BIN + 1, 13
KEYS = _INTERVALS**2 * _TIME_BINS * _REGISTERS
#: A query's triple: the time of its first peak, the ticks to its last, and its pitches' sum.
POSTING = np.dtype([("tick", "<i4"), ("ticks", "<i2"), ("pitches", "<i2")])
#: An archive's triple, with the range of its key's postings, and the number of its middle peak.
TRIPLE = np.dtype([*POSTING.descr, ("first", "<u4"), ("beyond", "<u4"), ("middle", "<i4")])


@leaf
def shape_of(first: int, whole: int, up: int, on: int) -> int:
    """The key without its register, from the ticks and the intervals between the first peak and
    the other two. It is -1 if they make no triple.
    """
    middle = WIDEST + _INTERVAL_BIN // 2
    intervals = (up + middle) // _INTERVAL_BIN * _INTERVALS + (on + middle) // _INTERVAL_BIN
    place = int(np.float32(first * _TIME_BINS) / np.float32(whole + 1))
    is_triple = (whole >= SHORTEST) & (max(abs(up), abs(on)) >= _INTERVAL_BIN)  # unlike beeps
    return (intervals * _TIME_BINS + place) * _REGISTERS if is_triple else -1


@leaf
def register_of(pitch: int) -> int:
    return min(max(pitch, 0) // _REGISTER, _REGISTERS - 1)


@compiled
def choose_partners(peaks: np.ndarray, most: float) -> np.ndarray:
    """For each of the best so many peaks a second: how many peaks on its best followers lie."""
    partners = np.zeros((len(peaks), PARTNERS), np.uint8)
    ticks, pitches, ranks = peaks["tick"], peaks["pitch"], peaks["rank"]
    for own in range(len(peaks)):
        beyond, count = min(own + 256, len(peaks)), 0
        while count < PARTNERS and ranks[own] < most:
            best = -1
            for other in range(own + 1, beyond):
                if ticks[other] - ticks[own] > LONGEST / 1.15:  # leaves room for a slower copy
                    break
                is_free = abs(pitches[other] - pitches[own]) < WIDEST
                for n in range(count + 1):  # peaks of one moment could change places
                    is_free &= abs(ticks[other] - ticks[own + partners[own, n]]) >= 2 * NEAREST
                if is_free and (best < 0 or ranks[other] < ranks[best]):
                    best = other
            if best < 0:
                break
            place = count
            while place and partners[own, place - 1] > best - own:
                partners[own, place] = partners[own, place - 1]
                place -= 1
            partners[own, place], count = best - own, count + 1
    return partners


@compiled
def triples_met(
    ticks: np.ndarray, pitches: np.ndarray, partners: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Those of an archive's triples whose keys have postings."""
    triples, count = np.empty(len(ticks) * PARTNERS * (PARTNERS - 1) // 2, TRIPLE), 0
    for a in range(np.uint64(len(ticks))):  # unsigned, so that no index is checked for its sign
        if not partners[a, 1]:
            continue
        tick, pitch, register = ticks[a], pitches[a], register_of(pitches[a])
        for third in range(1, PARTNERS):
            c = a + partners[a, third]  # or a itself, which makes no triple
            whole, on = ticks[c] - tick, pitches[c] - pitch
            for second in range(third):
                b = a + partners[a, second]
                up = pitches[b] - pitch
                shape = shape_of(ticks[b] - tick, whole, up, on)
                key = np.uint64(shape + register)
                if shape >= 0 and starts[key] < starts[key + np.uint64(1)]:
                    triple = triples[count]
                    triple.tick, triple.ticks, triple.pitches = tick, whole, 3 * pitch + up + on
                    triple.first, triple.beyond = starts[key], starts[key + np.uint64(1)]
                    triple.middle, count = (a + c) // 2, count + 1
    return triples[:count]


@compiled
def post_triples(ticks: np.ndarray, pitches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every triple of these peaks, by key, under each register that it may have moved to.

    Gives where each key's postings begin, and the postings.
    """
    starts, postings = np.zeros(KEYS + 2, np.int32), np.empty(0, POSTING)
    near = np.empty(256, np.int64)
    for is_counted in (False, True):
        for a in range(len(ticks)):
            count = 0
            for b in range(a + 1, min(a + len(near), len(ticks))):
                if ticks[b] - ticks[a] > LONGEST:
                    break
                near[count] = b
                count += abs(pitches[b] - pitches[a]) <= WIDEST and ticks[b] - ticks[a] >= NEAREST
            lowest = register_of(pitches[a] - MOST_SHIFT)
            highest = register_of(pitches[a] + MOST_SHIFT)
            for second in range(count):
                for third in range(second + 1, count):
                    b, c = near[second], near[third]
                    up, on = pitches[b] - pitches[a], pitches[c] - pitches[a]
                    shape = shape_of(ticks[b] - ticks[a], ticks[c] - ticks[a], up, on)
                    if shape < 0 or ticks[c] - ticks[b] < NEAREST:
                        continue
                    for key in range(shape + lowest, shape + highest + 1):
                        if is_counted:
                            posting = postings[starts[key + 1]]
                            posting.tick, posting.ticks = ticks[a], ticks[c] - ticks[a]
                            posting.pitches = pitches[a] + pitches[b] + pitches[c]
                        starts[key + 2 - is_counted] += 1
        if not is_counted:
            for key in range(1, len(starts)):
                starts[key] += starts[key - 1]
            postings = np.empty(starts[-1], POSTING)
    return starts, postings
