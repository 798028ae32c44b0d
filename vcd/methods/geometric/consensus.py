"""Find the matched points of two frames that agree on one transform.

A pair is a row of complex numbers: the point's place in the video's frame, its place in the
query's, and the turn and growth from the one to the other that its own angle and size suggest.
For a mirrored pair, the video's place is conjugated first.
"""

import numpy as np

from vcd.methods.geometric.compiled import compiled

HYPOTHESES = 10
PLACE_ERROR = 1.5  # pixels


@compiled
def _loosely_agreeing(pairs: np.ndarray, seed: int, out: np.ndarray) -> int:
    video, query, turn = pairs[seed]
    count = 0
    for n in range(len(pairs)):
        ratio = pairs[n, 2] / turn - 1.1
        expected = (pairs[n, 0] - video) * (turn + pairs[n, 2]) / 2
        miss = pairs[n, 1] - query - expected
        out[n] = ratio.real**2 + ratio.imag**2 < 0.3 and (
            miss.real**2 + miss.imag**2 < 0.09 * (expected.real**2 + expected.imag**2) + 16
        )
        count += out[n]
    return count


@compiled
def _fit(pairs: np.ndarray, used: np.ndarray) -> tuple[complex, complex, complex]:
    """query = turn * video + skew * conj(video) + shift, with skew held back unless well shown."""
    count, video, query, hint = 0, 0j, 0j, 0j
    for n in np.flatnonzero(used):
        count, video, query = count + 1, video + pairs[n, 0], query + pairs[n, 1]
        hint += pairs[n, 2]
    video, query = video / count, query / count
    lever = 60.0  # a point's own angle and size are worth a second point eight pixels away
    spread, oblong, along, against = lever * count, 0j, lever * hint, 0j
    for n in np.flatnonzero(used):
        v, q = pairs[n, 0] - video, pairs[n, 1] - query
        spread += v.real**2 + v.imag**2
        oblong, along, against = oblong + v * v, along + q * v.conjugate(), against + q * v
    stiff = spread + 400
    determinant = spread * stiff - oblong.real**2 - oblong.imag**2
    turn = (along * stiff - against * oblong.conjugate()) / determinant
    skew = (against * spread - along * oblong) / determinant
    return turn, skew, query - turn * video - skew * video.conjugate()


@compiled
def _distinct(pairs: np.ndarray, used: np.ndarray) -> int:
    """Pairs that share a place, on either side, count once."""
    count = 0
    kept = np.flatnonzero(used)
    for position, n in enumerate(kept):
        is_new = True
        for other in kept[:position]:
            v, q = pairs[n, 0] - pairs[other, 0], pairs[n, 1] - pairs[other, 1]
            is_new &= min(v.real**2 + v.imag**2, q.real**2 + q.imag**2) > 9
        count += is_new
    return count


@compiled
def consensus(
    pairs: np.ndarray, fewest: int, used: np.ndarray
) -> tuple[int, complex, complex, complex]:
    """How many points agree, or 0 if under `fewest`, and their turn, skew and shift.

    Those that agree are marked in `used`.
    """
    most, best = 0, 0
    for seed in range(0, len(pairs), 1 + len(pairs) // HYPOTHESES):
        count = _loosely_agreeing(pairs, seed, used)
        if count > most:
            most, best = count, seed
    if most < fewest:
        return 0, 0j, 0j, 0j
    _loosely_agreeing(pairs, best, used)
    turn, skew, shift = _fit(pairs, used)
    for slack in (6.0, 3.5, 2.2):
        reach = slack * PLACE_ERROR * max(1.0, abs(turn))
        for n, (video, query, own_turn) in enumerate(pairs):
            miss = turn * video + skew * video.conjugate() + shift - query
            ratio = own_turn / turn - 1.1
            used[n] = miss.real**2 + miss.imag**2 < reach**2 and ratio.real**2 + ratio.imag**2 < 0.4
        if used.sum() < fewest:
            return 0, 0j, 0j, 0j
        turn, skew, shift = _fit(pairs, used)
    count = _distinct(pairs, used)
    return count if count >= fewest else 0, turn, skew, shift
