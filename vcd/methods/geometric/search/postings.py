"""The inverted file of the queries' points, and the near codes that it holds for a frame.

A hit is one integer. From the top: the query's frame, whether the two points are mirror images,
the query's point within its frame, and the video's point within its frame.
"""

from typing import NamedTuple

import numpy as np

from vcd.methods.compiled import compiled, count_ones, leaf, lowest_one
from vcd.methods.geometric.features.codes import ODD_BITS, WORDS
from vcd.methods.geometric.search.samples import Codes

MOST_BITS = 13  # in which two codes may differ
POINT_BITS = 8
POINT = (1 << POINT_BITS) - 1
RUN = 64  # postings compared at a time, with vector instructions
CACHED_POSTINGS = 500_000  # about as many as a processor's cache holds


class Postings(NamedTuple):
    """Word w owns the postings from `first[w]` to `first[w + 1]`."""

    first: np.ndarray
    code: np.ndarray
    source: np.ndarray  # the query's part of a hit


@leaf
def _facing(code: np.uint64, side: int) -> np.uint64:
    return code ^ (ODD_BITS * np.uint64(side))


@compiled
def post(points: np.ndarray, codes: Codes, crowded_words: np.ndarray) -> Postings:
    """Plain edges and corners crowd a few words; there, only a point's nearest word is posted."""
    words, sides = codes.word, codes.side
    first = np.zeros(WORDS + 1, np.int64)
    ranks = np.full(WORDS, words.shape[1], np.uint8)
    ranks[crowded_words] = 1
    for point in range(len(words)):
        for rank in range(words.shape[1]):
            first[words[point, rank] + 1] += rank < ranks[words[point, rank]]
    first = np.cumsum(first)
    free = first.copy()
    code, source = np.zeros(first[-1] + RUN, np.uint64), np.empty(first[-1], np.uint32)
    for frame in range(len(points) - 1):
        for point in range(points[frame], points[frame + 1]):
            for rank in range(words.shape[1]):
                word, side = words[point, rank], sides[point] >> rank & 1
                if rank >= ranks[word]:
                    continue
                code[free[word]] = _facing(codes.code[point], side)
                source[free[word]] = (2 * frame + side) << POINT_BITS | point - points[frame]
                free[word] += 1
    return Postings(first, code, source)


@leaf
def _near(codes: np.ndarray, start: np.uint64, code: np.uint64) -> np.uint64:
    """One bit for each of a run of codes."""
    near = np.uint64(0)
    for n in range(np.uint64(RUN)):
        near |= np.uint64(count_ones(codes[start + n] ^ code) <= MOST_BITS) << n
    return near


@compiled
def _by_word(words: np.ndarray) -> np.ndarray:
    free = np.zeros(WORDS + 1, np.int32)
    for word in words:
        free[word + 1] += 1
    for n in range(WORDS):
        free[n + 1] += free[n]
    order = np.empty(len(words), np.int32)
    for point, word in enumerate(words):
        order[free[word]] = point
        free[word] += 1
    return order


@compiled
def look_up(
    postings: Postings, codes: Codes, start: int, stop: int, hits: np.ndarray, spans: np.ndarray
) -> bool:
    """Whether the hits of the points from `start` to `stop` fit in `hits`.

    Each point's row of `spans` then says where its own lie. They lack the video's point.
    """
    count, order = 0, np.empty(0, np.int32)
    if len(postings.code) > CACHED_POSTINGS:  # so read each word's postings only once
        order = _by_word(codes.word[start:stop, 0])
    for turn in range(stop - start):
        point = start + (order[turn] if len(order) else turn)
        word, side = codes.word[point, 0], np.int64(codes.side[point])
        code = _facing(codes.code[point], side)
        first, last = postings.first[word], postings.first[word + 1]
        if count + last - first > len(hits):
            return False
        own, spans[point, 0] = side << 2 * POINT_BITS, count
        while last - first >= RUN // 4:
            near = _near(postings.code, np.uint64(first), code)
            while near and first + lowest_one(near) < last:
                hits[count] = (
                    np.int64(postings.source[first + lowest_one(near)]) << POINT_BITS ^ own
                )
                count, near = count + 1, near & (near - np.uint64(1))
            first += RUN
        for n in range(first, last):
            if count_ones(postings.code[n] ^ code) <= MOST_BITS:
                hits[count] = np.int64(postings.source[n]) << POINT_BITS ^ own
                count += 1
        spans[point, 1] = count
    return True


@leaf
def hits_of_frame(hits: np.ndarray, spans: np.ndarray, out: np.ndarray) -> int:
    """Gather the whole hits of the points that have these spans. Gives their number."""
    count = 0
    for point in range(len(spans)):
        for n in range(spans[point, 0], spans[point, 1]):
            out[count], count = hits[n] | point, count + 1
    return count
