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
_SAME_SHOT = 6.0  # seconds within which a video is bound to look like itself
_REPEAT_FACTOR, _REPEAT_MARGIN = 1.5, 3.0  # by which a repeat outscores the offsets short of it

#: Whose a key is. Stretches and videos go by hashes of their names.
OWNER = np.dtype([("stretch", "<i8"), ("video", "<i8"), ("is_new", "?")])
_SIDES = [("stretch", "<i8"), ("other", "<i8"), ("time", "<f4"), ("other_time", "<f4")]
HIT = np.dtype([*_SIDES, ("region", "u1"), ("weight", "<f4"), ("is_repeat", "?")])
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
    """Keys that agree, as seen from each video that is new; and how many were compared.

    Two keys of one video are seen from the earlier.
    """
    order = np.lexsort((keys["time"], owners["stretch"], keys["key"]))
    keys, owners = keys[order], owners[order]
    bucket, video, is_new = (
        keys["key"] >> _BUCKET_SHIFT,
        owners["video"].copy(),
        owners["is_new"].copy(),
    )
    time = keys["time"].copy()
    pairs, compared = [], 0
    for step in range(1, REACH + 1):
        are_apart = (video[step:] != video[:-step]) | (
            abs(time[step:] - time[:-step]) >= _SAME_SHOT
        )
        meets = (bucket[step:] == bucket[:-step]) & are_apart
        first = np.flatnonzero(meets & (is_new[step:] | is_new[:-step]))
        compared += len(first)
        first = first[agree(keys.take(first), keys.take(first + step))]
        pairs += [(first, first + step), (first + step, first)]
    own, other = (np.concatenate(side) for side in zip(*pairs, strict=True))
    # A point that many videos show, as in a logo or a set, says little about any one of them.
    # Repeats are counted apart, so that they take nothing from the hits of a duplicate.
    is_repeat = video[own] == video[other]
    tally = 2 * own + is_repeat
    crowd = np.bincount(tally)[tally]
    columns = (
        *(owners["stretch"][side] for side in (own, other)),
        *(keys["time"][side] for side in (own, other)),
        keys["region"][own],
        1 / crowd,
        is_repeat,
    )
    is_wanted = is_new[own] & ~(is_repeat & (time[other] < time[own]))
    return np.rec.fromarrays(columns, HIT).view(HIT, np.ndarray)[is_wanted], compared


def nominations(hits: np.ndarray, partners: int) -> np.ndarray:
    """For each window, the stretches whose hits agree best on one offset, all over the picture.

    Its own video's stretches have `partners` places of their own, and so crowd out no duplicate.
    """
    copies, _, is_broad = _lines(hits[~hits["is_repeat"]])
    repeats, bins, is_broad_repeat = _lines(hits[hits["is_repeat"]])
    found = copies[is_broad], repeats[is_broad_repeat & _stand_out(repeats, bins)]
    return np.concatenate([_best_partners(each, partners) for each in found])


def _lines(hits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A nomination for each offset; its bin, in half bins; and whether it has hits enough."""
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
    is_broad = (sizes >= _FEWEST_HITS) & (np.diff(lines, append=len(regions)) >= _FEWEST_REGIONS)
    return found, by[3][starts], is_broad


def _stand_out(repeats: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """A long shot or a fixed camera is as like itself at every shorter offset. A repeat is not."""
    by = [repeats["stretch"], repeats["time"] // WINDOW]
    order = np.lexsort((bins, *by[::-1]))
    bins, scores = bins[order], repeats["score"][order].astype(float)
    starts = _starts([column[order] for column in by])
    firsts = np.repeat(starts, np.diff(starts, append=len(order)))
    # A bin shares half its hits with the one before it, so that one is left out.
    places = firsts * (bins.max(initial=0) + 2) + bins
    sums = np.append(0, np.cumsum(scores))
    shorter = sums[np.searchsorted(places, places - 1)] - sums[firsts]
    count = bins - 2 * _SAME_SHOT / _OFFSET_BIN
    stands_out = np.empty(len(order), bool)
    usual = shorter / np.maximum(count, 1)
    stands_out[order] = (count > 1) & (scores >= _REPEAT_FACTOR * usual + _REPEAT_MARGIN)
    return stands_out


def _best_partners(found: np.ndarray, partners: int) -> np.ndarray:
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
