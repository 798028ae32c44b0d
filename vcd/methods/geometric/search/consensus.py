"""Find the matched points of two frames that agree on one transform.

A pair is a row of complex numbers: the point's place in the video's frame, its place in the
query's, and the turn and growth from the one to the other that its own angle and size suggest.
For a mirrored pair, the video's place is conjugated first.
"""

import numpy as np

from vcd.methods.compiled import leaf

FEWEST_POINTS = 3
HYPOTHESES = 10
PLACE_ERROR = 1.5  # pixels
VIDEO, QUERY, TURN = range(3)


@leaf
def _square(number: complex) -> float:
    return number.real**2 + number.imag**2


@leaf
def _is_like(turn: complex, other: complex, slack: float) -> bool:
    return _square(turn - 1.1 * other) < slack * _square(other)


@leaf
def _loosely_agreeing(pairs: np.ndarray, seed: int, used: np.ndarray) -> int:
    count = 0
    for n in range(len(pairs)):
        apart = pairs[n, VIDEO] - pairs[seed, VIDEO]
        expected = apart * (pairs[seed, TURN] + pairs[n, TURN]) * 0.5
        miss = pairs[n, QUERY] - pairs[seed, QUERY] - expected
        used[n] = _is_like(pairs[n, TURN], pairs[seed, TURN], 0.3) & (
            _square(miss) < 0.09 * _square(expected) + 16
        )
        count += used[n] & (_square(apart) > 9)
    return count + 1


@leaf
def _fit(pairs: np.ndarray, used: np.ndarray) -> tuple[complex, complex, complex]:
    """query = turn * video + skew * conj(video) + shift, with skew held back unless well shown."""
    count, video, query, hint = 0, 0j, 0j, 0j
    for n in range(len(pairs)):
        if used[n]:
            count, hint = count + 1, hint + pairs[n, TURN]
            video, query = video + pairs[n, VIDEO], query + pairs[n, QUERY]
    video, query = video * (1 / count), query * (1 / count)
    lever = 60.0  # a point's own angle and size are worth a second point eight pixels away
    spread, oblong, along, against = lever * count, 0j, lever * hint, 0j
    for n in range(len(pairs)):
        if used[n]:
            v, q = pairs[n, VIDEO] - video, pairs[n, QUERY] - query
            spread, oblong = spread + _square(v), oblong + v * v
            along, against = along + q * v.conjugate(), against + q * v
    stiff = spread + 400
    scale = 1 / (spread * stiff - _square(oblong))
    turn = (along * stiff - against * oblong.conjugate()) * scale
    skew = (against * spread - along * oblong) * scale
    return turn, skew, query - turn * video - skew * video.conjugate()


@leaf
def _keep_distinct(pairs: np.ndarray, used: np.ndarray) -> int:
    """Pairs that share a place, on either side, count once."""
    count = 0
    for n in range(len(pairs)):
        for other in range(n if used[n] else 0):
            v, q = pairs[n, VIDEO] - pairs[other, VIDEO], pairs[n, QUERY] - pairs[other, QUERY]
            if used[other] and min(_square(v), _square(q)) <= 9:
                used[n] = False
                break
        count += used[n]
    return count


@leaf
def consensus(pairs: np.ndarray, used: np.ndarray) -> tuple[int, complex, complex, complex]:
    """How many points agree, marked in `used`, and their turn, skew and shift."""
    most, best = 0, 0
    for seed in range(0, len(pairs), 1 + len(pairs) // HYPOTHESES):
        count = _loosely_agreeing(pairs, seed, used)
        if count > most:
            most, best = count, seed
    if most < FEWEST_POINTS:
        return 0, 0j, 0j, 0j
    _loosely_agreeing(pairs, best, used)
    turn, skew, shift = _fit(pairs, used)
    for slack in (6.0, 3.5, 2.2):
        reach, count = (slack * PLACE_ERROR) ** 2 * max(1.0, _square(turn)), 0
        for n in range(len(pairs)):
            video = pairs[n, VIDEO]
            miss = turn * video + skew * video.conjugate() + shift - pairs[n, QUERY]
            used[n] = _square(miss) < reach and _is_like(pairs[n, TURN], turn, 0.4)
            count += used[n]
        if count < FEWEST_POINTS:
            return 0, 0j, 0j, 0j
        turn, skew, shift = _fit(pairs, used)
    is_plausible = _square(skew) < 0.16 * _square(turn)
    return _keep_distinct(pairs, used) * is_plausible, turn, skew, shift
