"""An inverted file of the queries' points, and the scan of archive frames against it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcd.methods.geometric.codes import ODD_BITS, WORDS
from vcd.methods.geometric.compiled import compiled, count_ones
from vcd.methods.geometric.consensus import consensus
from vcd.methods.geometric.fingerprint import ANGLE_STEPS, SIZE_STEPS
from vcd.methods.geometric.thumbnails import likeness, unpack
from vcd.methods.protocol import Fingerprint

MOST_BITS = 13  # in which two codes may differ
FEWEST_POINTS = 3
NEIGHBOURS = 3  # query frames on each side, of which only the best is looked at
TURNS = np.exp(2j * np.pi * np.arange(ANGLE_STEPS) / ANGLE_STEPS)
GROWTHS = 2 ** (np.arange(-128, 128) / SIZE_STEPS)

#: Two frames that look like copies. `affine` maps the video to the query, in picture fractions.
ANCHOR = np.dtype(
    [
        ("query", "i4"),
        ("video", "i4"),
        ("query_time", "f8"),
        ("video_time", "f8"),
        ("points", "i4"),
        ("inner_points", "i4"),  # those away from the rim, where logos and captions go
        ("negative", "?"),
        ("cells", "f8"),
        ("shared", "f8"),
        ("likeness", "f8"),
        ("beside", "f8"),
        ("affine", "f8", (2, 3)),
    ]
)


class Frames(NamedTuple):
    """Many fingerprints end to end. Frame n owns the points from `first[n]` to `first[n + 1]`."""

    owner: np.ndarray
    first: np.ndarray
    time: np.ndarray
    shape: np.ndarray
    thumbnail: np.ndarray
    x: np.ndarray
    y: np.ndarray
    size: np.ndarray
    angle: np.ndarray


class Codes(NamedTuple):
    word: np.ndarray
    side: np.ndarray
    code: np.ndarray


class Index(NamedTuple):
    """Word w owns the postings from `first[w]` to `first[w + 1]`."""

    spans: np.ndarray  # each query's start and end
    frames: Frames
    first: np.ndarray
    code: np.ndarray
    source: np.ndarray  # frame << 10 | point within the frame << 1 | side


def gather(fingerprints: Sequence[Fingerprint]) -> tuple[Frames, Codes]:
    def joined(name: str) -> np.ndarray:
        return np.concatenate([fingerprint.arrays[name] for fingerprint in fingerprints])

    lengths = [len(fingerprint.arrays["time"]) for fingerprint in fingerprints]
    owner = np.repeat(np.arange(len(fingerprints)), lengths)
    first = np.concatenate([[0], np.cumsum(joined("count"), dtype=np.int64)])
    return Frames(owner, first, *map(joined, Frames._fields[2:])), Codes(
        *map(joined, Codes._fields)
    )


@compiled
def _facing(code: np.uint64, side: int) -> np.uint64:
    return code ^ (ODD_BITS * np.uint64(side))


@compiled
def _post(points: np.ndarray, codes: Codes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first = np.zeros(WORDS + 1, np.int64)
    for word in codes.word.ravel():
        first[word + 1] += 1
    first = np.cumsum(first)
    free = first.copy()
    code, source = np.empty(first[-1], np.uint64), np.empty(first[-1], np.uint32)
    for frame in range(len(points) - 1):
        for point in range(points[frame], points[frame + 1]):
            for rank in range(codes.word.shape[1]):
                word, side = codes.word[point, rank], codes.side[point] >> rank & 1
                code[free[word]] = _facing(codes.code[point], side)
                source[free[word]] = frame << 10 | (point - points[frame]) << 1 | side
                free[word] += 1
    return first, code, source


def build_index(queries: Sequence[Fingerprint]) -> Index:
    frames, codes = gather(queries)
    spans = np.array([(query.start, query.end) for query in queries])
    return Index(spans, frames, *_post(frames.first, codes))


@compiled
def _hits(
    index: Index, codes: Codes, start: int, stop: int, hits: np.ndarray
) -> tuple[np.ndarray, int]:
    """Near codes for one frame's points, as query frame, query point, mirrored, video point."""
    count = 0
    for point in range(start, stop):
        word, side = codes.word[point, 0], codes.side[point]
        code = _facing(codes.code[point], side)
        postings = index.code[index.first[word] : index.first[word + 1]]
        nearest = 64
        for n in range(len(postings)):
            nearest = min(nearest, count_ones(postings[n] ^ code))
        if nearest > MOST_BITS:
            continue
        sources = index.source[index.first[word] :]
        if count + len(postings) > len(hits):
            hits = np.concatenate((hits, np.empty(count + len(postings), np.int64)))
        for n in range(len(postings)):
            hits[count] = (np.int64(sources[n]) ^ side) << 9 | point - start
            count += count_ones(postings[n] ^ code) <= MOST_BITS
    return hits, count


@compiled
def _place(frames: Frames, frame: int, point: int) -> complex:
    width, height = frames.shape[frame]
    return complex((frames.x[point] + 0.5) * width, (frames.y[point] + 0.5) * height) / 256


@compiled
def _is_inner(frames: Frames, point: int) -> bool:
    return abs(frames.x[point] - 127.5) < 0.38 * 256 and abs(frames.y[point] - 127.5) < 0.3 * 256


@compiled
def _agreement(
    queries: Frames, query: int, videos: Frames, video: int, hits: np.ndarray, mirrored: int
) -> tuple[int, int, np.ndarray]:
    """How many of a frame pair's hits agree, how many of those are inner, and on which transform."""
    pairs, count = np.empty((len(hits), 3), np.complex128), 0
    is_inner, used = np.empty(len(hits), np.bool_), np.zeros(len(hits), np.bool_)
    for hit in hits:
        if hit >> 9 & 1 == mirrored:
            q, v = queries.first[query] + (hit >> 10 & 511), videos.first[video] + (hit & 511)
            place, turn = _place(videos, video, v), TURNS[videos.angle[v]]
            growth = GROWTHS[128 + np.int64(queries.size[q]) - np.int64(videos.size[v])]
            pairs[count, 0] = place.conjugate() if mirrored else place
            pairs[count, 1] = _place(queries, query, q)
            pairs[count, 2] = growth * TURNS[queries.angle[q]] * (turn if mirrored else 1 / turn)
            is_inner[count] = _is_inner(queries, q) or _is_inner(videos, v)
            count += 1
    points, turn, skew, shift = consensus(pairs[:count], FEWEST_POINTS, used[:count])
    across = (turn + skew) * videos.shape[video, 0]
    down = (turn - skew) * videos.shape[video, 1] * (-1j if mirrored else 1j)
    affine = np.empty((2, 3))
    for n, column in enumerate((across, down, shift)):
        affine[0, n] = column.real / queries.shape[query, 0]
        affine[1, n] = column.imag / queries.shape[query, 1]
    return points if abs(skew) < 0.4 * abs(turn) else 0, (used & is_inner).sum(), affine


@compiled
def _likeness_beside(
    queries: Frames,
    query: int,
    videos: Frames,
    video: int,
    affine: np.ndarray,
    step: int,
    sign: int,
) -> float:
    """The likeness of the video's next (or last) sample to the query, at any allowed speed."""
    beside, best = video + step, -1.0
    if not 0 <= beside < len(videos.time) or videos.owner[beside] != videos.owner[video]:
        return best
    gap, picture = abs(videos.time[beside] - videos.time[video]), unpack(videos.thumbnail[beside])
    other = query + step
    while 0 <= other < len(queries.time) and queries.owner[other] == queries.owner[query]:
        apart = abs(queries.time[other] - queries.time[query])
        if apart > 2 * gap + 0.3:
            break
        if apart >= gap / 2 - 0.3:
            best = max(best, sign * likeness(picture, unpack(queries.thumbnail[other]), affine)[0])
        other += step
    return best


@compiled
def _is_peak(queries: Frames, tally: np.ndarray, frame: int) -> bool:
    for other in range(max(0, frame - NEIGHBOURS), min(len(tally), frame + NEIGHBOURS + 1)):
        if queries.owner[other] == queries.owner[frame] and tally[other] > 1.5 * tally[frame]:
            return False
    return True


@compiled
def _scan(index: Index, videos: Frames, codes: Codes) -> np.ndarray:
    queries = index.frames
    anchors, found = np.empty(256, ANCHOR), 0
    hits, tally = np.empty(1 << 14, np.int64), np.zeros(len(queries.time), np.int32)
    for video in range(len(videos.time)):
        hits, count = _hits(index, codes, videos.first[video], videos.first[video + 1], hits)
        for hit in hits[:count]:
            tally[hit >> 19] += 1
        touched, kept = hits[:count] >> 19, 0
        for n, query in enumerate(touched):
            if tally[query] >= FEWEST_POINTS and _is_peak(queries, tally, query):
                hits[kept], kept = hits[n], kept + 1
        if kept:
            hits[:kept].sort()
        start = 0
        while start < kept:
            query = hits[start] >> 19
            own, start = hits[start : start + tally[query]], start + tally[query]
            mirrored = (own >> 9 & 1).sum()
            for side, number in enumerate((len(own) - mirrored, mirrored)):
                if number < max(FEWEST_POINTS, len(own) // 4):
                    continue
                points, inner_points, affine = _agreement(queries, query, videos, video, own, side)
                if not points:
                    continue
                alike, cells, shared = likeness(
                    unpack(videos.thumbnail[video]), unpack(queries.thumbnail[query]), affine
                )
                sign = -1 if alike < 0 else 1
                alike *= sign
                if alike < 0.2 or cells < 12 or shared < 0.15:
                    continue
                if found == len(anchors):
                    anchors = np.concatenate((anchors, anchors))
                anchor, found = anchors[found], found + 1
                anchor.query, anchor.query_time = queries.owner[query], queries.time[query]
                anchor.video, anchor.video_time = videos.owner[video], videos.time[video]
                anchor.points, anchor.likeness, anchor.cells = points, alike, cells
                anchor.beside = alike
                if alike < 0.6 or cells < 120 or points < 6:  # otherwise it needs no witness
                    anchor.beside = max(
                        _likeness_beside(queries, query, videos, video, affine, -1, sign),
                        _likeness_beside(queries, query, videos, video, affine, 1, sign),
                    )
                anchor.shared, anchor.inner_points, anchor.negative = shared, inner_points, sign < 0
                anchor.affine[:] = affine
        for query in touched:
            tally[query] = 0
    return anchors[:found]


def find_anchors(index: Index, videos: Sequence[Fingerprint]) -> np.ndarray:
    return _scan(index, *gather(videos))
