"""The slower scans of Figure 6. All else, from window lengths to the check, is the method's."""

import numpy as np
from numba import njit

from vcd.methods.minhash.heap import NO_WORD
from vcd.methods.minhash.method import Minhash
from vcd.methods.minhash.scan import Query, Rules, Target, last_window, threshold_for, window_end
from vcd.methods.minhash.signatures import as_query, frame_signatures
from vcd.methods.protocol import Arrays


class Histograms(Minhash):
    """SH. Needs `frame_signature` = `signature_points`, so that frames keep all their words."""

    def windows(self, query: Arrays, target: Target) -> np.ndarray:
        own = self.settings.minhash
        words = frame_signatures(query["words"][:, : own.signature_points], own.frame_signature)
        histogram = np.bincount(words[words != NO_WORD], minlength=own.words).astype(np.int32)
        return _scan_histograms(histogram, as_query(query, own), target, self.rules)


class Rebuilt(Minhash):
    """MH: each window's signature is made from nothing."""

    prunes = False

    def windows(self, query: Arrays, target: Target) -> np.ndarray:
        own = self.settings.minhash
        return _scan_rebuilding(as_query(query, own), target, self.rules, self.prunes)


class Pruned(Rebuilt):
    """MH+HP: Kashino's histogram pruning skips the more windows, the less alike the last was."""

    prunes = True


@njit
def _end(query: Query, target: Target, rules: Rules, first: int, end: int, stop: int) -> int:
    if rules.estimate_length:
        return window_end(query, target.distance_before, first, end, stop)
    return min(stop, first + query.frames)


@njit
def _scan_histograms(wanted: np.ndarray, query: Query, target: Target, rules: Rules) -> np.ndarray:
    passed = np.zeros(len(target.signatures), np.int64)
    histogram, query_points = np.zeros(NO_WORD + 1, np.int32), wanted.sum()
    held_first = held_end = 0
    for start, stop in zip(target.bounds[:-1], target.bounds[1:]):  # noqa: B905
        for first in range(start, min(stop, last_window(query, start, stop) + 1)):
            end = _end(query, target, rules, first, held_end, stop)
            changes = (held_end, end, 1), (held_first, first, -1), (end, held_end, -1)
            for left, right, sign in changes:  # eq. 4
                for word in target.signatures[left:right].flat:
                    histogram[word] += sign
            held_first, held_end = first, end
            shared = points = 0
            for word in range(len(wanted)):
                shared += min(wanted[word], histogram[word])
                points += histogram[word]
            jaccard = shared / max(1, query_points + points - shared)  # eq. 3
            if jaccard >= threshold_for(rules, query_points, points):
                passed[first] = end
    return passed


@njit
def _scan_rebuilding(query: Query, target: Target, rules: Rules, prunes: bool) -> np.ndarray:
    passed = np.zeros(len(target.signatures), np.int64)
    seen_from = np.full(NO_WORD + 1, -1, np.int32)
    query_size, g = query.in_signature.sum(), target.signatures.shape[1]
    for start, stop in zip(target.bounds[:-1], target.bounds[1:]):  # noqa: B905
        first = end = start
        while first < min(stop, last_window(query, start, stop) + 1):
            end = _end(query, target, rules, first, end, stop)
            for word in target.signatures[first:end].flat:
                seen_from[word] = first
            size = shared = 0
            for word in range(len(query.in_signature)):
                if seen_from[word] == first:
                    size, shared = size + 1, shared + query.in_signature[word]
                    if size == rules.k:
                        break
            points = target.points_before[end] - target.points_before[first]
            threshold = threshold_for(rules, query.points, points)
            shortfall = threshold - shared / max(size, query_size, 1)
            if shortfall <= 0:
                passed[first] = end
            # A frame brings at most g new words, each worth 1 / k.
            first += max(1, int(np.ceil(shortfall * rules.k / g))) if prunes else 1
    return passed
