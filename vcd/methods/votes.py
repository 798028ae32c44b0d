"""The two reduce steps of the archive's join with itself: keys to hits, and hits to nominations."""

from collections.abc import Callable, Iterator

import numpy as np

#: A key meets only this many on each side in sorted order. A crowded bucket is thus cut down to
#: the keys that share the most further bits, and the work is linear in the keys.
REACH = 16
_BUCKET_SHIFT = 47
WINDOW = 30.0  # seconds of a video that choose their partners together
_OFFSET_BIN = 6.0  # seconds; two sparse samplings put a true offset out by over a second each way
_FEWEST_HITS, _FEWEST_REGIONS = 3, 3  # a logo fills a region or two

#: Whose a key is. Stretches and videos go by hashes of their names.
OWNER = np.dtype([("stretch", "<i8"), ("video", "<i8"), ("is_new", "?")])
_SIDES = [("stretch", "<i8"), ("other", "<i8"), ("time", "<f4"), ("other_time", "<f4")]
HIT = np.dtype([*_SIDES, ("region", "u1"), ("weight", "<f4")])
#: A window of a stretch, and another stretch that may show it, with a moment in each that agreed.
NOMINATION = np.dtype([*_SIDES, ("score", "<f4")])

Agree = Callable[[np.ndarray, np.ndarray], np.ndarray]


def dealt(numbers: np.ndarray, parts: int, *arrays: np.ndarray) -> Iterator[tuple[int, list]]:
    """The arrays' rows, shared out among the parts by their numbers."""
    part_of = numbers % parts
    order = np.argsort(part_of, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(part_of[order])) + 1):
        if len(rows):
            yield int(part_of[rows[0]]), [array[rows] for array in arrays]


def agreeing(keys: np.ndarray, others: np.ndarray, agree: Agree) -> np.ndarray:
    """Which keys agree with one of the others that they would meet. The others are sorted."""
    found = np.zeros(len(keys), bool)
    sorted_keys = np.ascontiguousarray(others["key"])
    buckets = keys["key"] >> _BUCKET_SHIFT
    is_used = np.zeros(1 << (64 - _BUCKET_SHIFT), bool)
    is_used[sorted_keys >> _BUCKET_SHIFT] = True
    near = np.flatnonzero(is_used[buckets])
    places = np.searchsorted(sorted_keys, keys["key"][near])
    for step in range(-REACH, REACH):
        other = (places + step).clip(0, len(others) - 1)
        meets = sorted_keys[other] >> _BUCKET_SHIFT == buckets[near]
        found[near[meets]] |= agree(keys.take(near[meets]), others.take(other[meets]))
    return found


def hits_among(keys: np.ndarray, owners: np.ndarray, agree: Agree) -> tuple[np.ndarray, int]:
    """Keys of two videos that agree, as seen from each that is new; and how many were compared."""
    order = np.lexsort((keys["time"], owners["stretch"], keys["key"]))
    keys, owners = keys[order], owners[order]
    bucket, video, is_new = (
        keys["key"] >> _BUCKET_SHIFT,
        owners["video"].copy(),
        owners["is_new"].copy(),
    )
    pairs, compared = [], 0
    for step in range(1, REACH + 1):
        meets = (bucket[step:] == bucket[:-step]) & (video[step:] != video[:-step])
        first = np.flatnonzero(meets & (is_new[step:] | is_new[:-step]))
        compared += len(first)
        first = first[agree(keys.take(first), keys.take(first + step))]
        pairs += [(first, first + step), (first + step, first)]
    own, other = (np.concatenate(side) for side in zip(*pairs, strict=True))
    # A point that many videos show, as in a logo or a set, says little about any one of them.
    crowd = np.bincount(own)[own]
    columns = (
        *(owners["stretch"][side] for side in (own, other)),
        *(keys["time"][side] for side in (own, other)),
        keys["region"][own],
        1 / crowd,
    )
    return np.rec.fromarrays(columns, HIT).view(HIT, np.ndarray)[is_new[own]], compared


def nominations(hits: np.ndarray, partners: int) -> np.ndarray:
    """For each window, the stretches whose hits agree best on one offset, all over the picture."""
    offsets = (hits["other_time"] - hits["time"]) / _OFFSET_BIN
    bins = np.concatenate([2 * np.floor(offsets), 2 * np.floor(offsets + 0.5) - 1])
    hits = np.concatenate([hits, hits])
    window = hits["time"] // WINDOW
    by = [hits["stretch"], window, hits["other"], bins, hits["region"]]
    order = np.lexsort((hits["other_time"], hits["time"], *by[::-1]))
    hits, by = hits[order], [column[order] for column in by]

    regions = _starts(by)
    weights = np.sqrt(np.add.reduceat(hits["weight"], regions))
    lines = _starts([column[regions] for column in by[:-1]])
    starts, sizes = regions[lines], np.diff(regions[lines], append=len(hits))
    found = np.empty(len(lines), NOMINATION)
    for name, _ in _SIDES:
        found[name] = hits[name][starts + sizes // 2]
    found["score"] = np.add.reduceat(weights, lines)
    found = found[
        (sizes >= _FEWEST_HITS) & (np.diff(lines, append=len(regions)) >= _FEWEST_REGIONS)
    ]

    best = _best_of_each(found, [found["stretch"], found["time"] // WINDOW, found["other"]], 1)
    return _best_of_each(best, [best["stretch"], best["time"] // WINDOW], partners)


def _starts(columns: list[np.ndarray]) -> np.ndarray:
    """Where each run of equal rows begins."""
    begins = np.arange(len(columns[0])) == 0
    for column in columns:
        begins[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(begins)


def _best_of_each(found: np.ndarray, by: list[np.ndarray], count: int) -> np.ndarray:
    order = np.lexsort((-found["score"], *by[::-1]))
    starts = _starts([column[order] for column in by])
    ranks = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
    return found[order[ranks < count]]
