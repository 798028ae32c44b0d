"""Run archive frames past the queries' index, and collect the anchors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vcd.methods.compiled import compiled, leaf
from vcd.methods.geometric.search.anchors import ANCHOR, agree_in_looks, agree_in_place
from vcd.methods.geometric.search.consensus import FEWEST_POINTS
from vcd.methods.geometric.search.postings import (
    POINT,
    POINT_BITS,
    Postings,
    hits_of_frame,
    look_up,
    post,
)
from vcd.methods.geometric.search.samples import Codes, Samples, gather
from vcd.methods.protocol import Fingerprint

NEIGHBOURS = 3  # query frames on each side; one that has far fewer votes than they is passed over
MOST_HITS = 400  # between two frames; a pattern that repeats gives thousands, and tells no more
BLOCK_FRAMES = 4000  # archive frames gathered at a time, so that they stay in the cache
BATCH_HITS = 1 << 22  # fewer frames are looked up together if they have more


class Index(NamedTuple):
    spans: np.ndarray  # each query's start and end
    frames: Samples
    postings: Postings


def build_index(queries: Sequence[Fingerprint], crowded_words: np.ndarray) -> Index:
    frames, codes = gather(queries)
    spans = np.array([(query.start, query.end) for query in queries])
    return Index(spans, frames, post(frames.first, codes, crowded_words))


@leaf
def _is_peak(owners: np.ndarray, votes: np.ndarray, ballot: int) -> bool:
    frame = ballot // 2
    for other in range(max(0, frame - NEIGHBOURS), min(len(owners), frame + NEIGHBOURS + 1)):
        rival = max(votes[2 * other], votes[2 * other + 1])
        if owners[other] == owners[frame] and 2 * rival > 3 * votes[ballot] + 2:
            return False
    return True


@leaf
def _vote(
    hits: np.ndarray, votes: np.ndarray, latest: np.ndarray, earlier: np.ndarray, out: np.ndarray
) -> int:
    """Each of the video's points votes once for a query frame, plain or mirrored: a ballot.

    A ballot's hits are chained from `latest` through `earlier`. Those with enough go in `out`.
    """
    count = 0
    for n, hit in enumerate(hits):
        ballot = np.uint64(hit >> 2 * POINT_BITS)
        before = latest[ballot]
        is_new = (before < 0) | ((hits[max(before, 0)] ^ hit) & POINT != 0)
        earlier[n], latest[ballot] = before, n
        votes[ballot] += is_new
        out[count] = ballot
        count += is_new & (votes[ballot] == FEWEST_POINTS)
    return count


@compiled
def _scan(queries: Samples, postings: Postings, videos: Samples, codes: Codes) -> np.ndarray:
    anchors, found = np.empty(256, ANCHOR), 0
    votes = np.zeros(2 * len(queries.time), np.int16)
    latest = np.full(len(votes), -1, np.int32)
    spans, looked_up = np.empty((len(codes.code), 2), np.int32), 0
    batch, hits, earlier, ballots = np.empty((4, BATCH_HITS), np.int64)
    stride = len(videos.time)
    own, used = np.empty(MOST_HITS, np.int64), np.empty(MOST_HITS, np.bool_)
    pairs = np.empty((MOST_HITS, 3), np.complex128)
    for video in range(len(videos.time)):
        while looked_up <= video:
            stop = min(video + stride, len(videos.time))
            if look_up(postings, codes, videos.first[video], videos.first[stop], batch, spans):
                looked_up = stop
            elif stride > 1:
                stride //= 2
            else:
                batch, hits, earlier, ballots = np.empty((4, 2 * len(batch)), np.int64)
        count = hits_of_frame(batch, spans[videos.first[video] : videos.first[video + 1]], hits)
        for ballot in ballots[: _vote(hits[:count], votes, latest, earlier, ballots)]:
            if not _is_peak(queries.owner, votes, ballot):
                continue
            length, link = 0, np.int64(latest[ballot])
            while link >= 0 and length < MOST_HITS:
                own[length], length, link = hits[link], length + 1, earlier[link]
            anchor = anchors[found]
            points = agree_in_place(queries, videos, video, own[:length], pairs, used, anchor)
            if points >= FEWEST_POINTS and agree_in_looks(
                queries, ballot // 2, videos, video, anchor
            ):
                found += 1
                if found == len(anchors):
                    anchors = np.concatenate((anchors, anchors))
        for n in range(count):
            votes[hits[n] >> 2 * POINT_BITS], latest[hits[n] >> 2 * POINT_BITS] = 0, -1
    return anchors[:found]


def find_anchors(index: Index, videos: Sequence[Fingerprint]) -> np.ndarray:
    found, start, frames = [np.empty(0, ANCHOR)], 0, 0
    for stop, video in enumerate(videos, 1):
        frames += len(video.arrays["time"])
        if frames >= BLOCK_FRAMES or stop == len(videos):
            found.append(_scan(index.frames, index.postings, *gather(videos[start:stop])))
            found[-1]["video"] += start
            start, frames = stop, 0
    return np.concatenate(found)
