"""From the hits between two frames to an anchor: a pair of frames that look like copies."""

import numpy as np

from vcd.methods.compiled import compiled, leaf
from vcd.methods.geometric.features.fingerprint import ANGLE_STEPS, SIZE_STEPS
from vcd.methods.geometric.features.thumbnails import likeness, unpack
from vcd.methods.geometric.search.consensus import QUERY, TURN, VIDEO, consensus
from vcd.methods.geometric.search.postings import POINT, POINT_BITS
from vcd.methods.geometric.search.samples import Samples

TURNS = np.exp(2j * np.pi * np.arange(ANGLE_STEPS) / ANGLE_STEPS)
GROWTHS = 2 ** (np.arange(-128, 128) / SIZE_STEPS)

ANCHOR = np.dtype(
    [
        ("query", "i4"),
        ("video", "i4"),
        ("query_time", "f8"),
        ("video_time", "f8"),
        ("affine", "f8", (2, 3)),  # from the video to the query, in fractions of each picture
        ("points", "i4"),
        ("inner_points", "i4"),  # those away from the rim, where logos and captions go
        ("negative", "?"),
        ("likeness", "f8"),  # these three are as `thumbnails.likeness` gives them
        ("cells", "f8"),
        ("shared", "f8"),
        ("beside", "f8"),  # the likeness of the video's sample before or after
    ],
    align=True,
)


@leaf
def _place(frames: Samples, frame: int, point: int) -> complex:
    width, height = frames.shape[frame, 0] / 256, frames.shape[frame, 1] / 256
    return complex((frames.x[point] + 0.5) * width, (frames.y[point] + 0.5) * height)


@leaf
def _is_inner(frames: Samples, point: int) -> bool:
    return abs(frames.x[point] - 127.5) < 0.38 * 256 and abs(frames.y[point] - 127.5) < 0.3 * 256


@leaf
def agree_in_place(
    queries: Samples,
    videos: Samples,
    video: int,
    hits: np.ndarray,
    pairs: np.ndarray,
    used: np.ndarray,
    anchor: np.void,
) -> int:
    """How many hits agree on one transform, which `anchor` then holds. The rest is work space."""
    query, mirrored = divmod(hits[0] >> 2 * POINT_BITS, 2)
    for n, hit in enumerate(hits):
        q, v = (
            queries.first[query] + (hit >> POINT_BITS & POINT),
            videos.first[video] + (hit & POINT),
        )
        place, turn = _place(videos, video, v), TURNS[videos.angle[v]]
        growth = GROWTHS[128 + np.int64(queries.size[q]) - np.int64(videos.size[v])]
        pairs[n, VIDEO] = place.conjugate() if mirrored else place
        pairs[n, QUERY] = _place(queries, query, q)
        pairs[n, TURN] = growth * TURNS[queries.angle[q]] * (turn if mirrored else turn.conjugate())
    points, turn, skew, shift = consensus(pairs[: len(hits)], used)
    if not points:
        return 0
    across = (turn + skew) * videos.shape[video, 0]
    down = (turn - skew) * videos.shape[video, 1] * (-1j if mirrored else 1j)
    for n, column in enumerate((across, down, shift)):
        anchor["affine"][0, n] = column.real / queries.shape[query, 0]
        anchor["affine"][1, n] = column.imag / queries.shape[query, 1]
    anchor["points"], anchor["inner_points"] = points, 0
    for n, hit in enumerate(hits):
        q, v = (
            queries.first[query] + (hit >> POINT_BITS & POINT),
            videos.first[video] + (hit & POINT),
        )
        anchor["inner_points"] += used[n] and (_is_inner(queries, q) or _is_inner(videos, v))
    return points


@leaf
def _is_same_view(frames: Samples, frame: int, other: int) -> bool:
    if not 0 <= frame < len(frames.time) or frames.owner[frame] != frames.owner[other]:
        return False
    for side in range(4):
        if abs(np.int64(frames.box[frame, side]) - np.int64(frames.box[other, side])) > 4:
            return False
    return True


@compiled
def _likeness_beside(
    queries: Samples, query: int, videos: Samples, video: int, anchor: np.void
) -> float:
    """The likeness of the video's last or next sample to the query, at any allowed speed.

    One that is about as alike as the anchor itself is witness enough.
    """
    best, sign = -1.0, -1 if anchor["negative"] else 1
    for step in (-1, 1):
        beside, other = video + step, query + step
        if not _is_same_view(videos, beside, video):
            continue
        gap = abs(videos.time[beside] - videos.time[video])
        picture = unpack(videos.thumbnail[beside])
        while _is_same_view(queries, other, query):
            apart = abs(queries.time[other] - queries.time[query])
            if apart > 2 * gap + 0.3:
                break
            if apart >= gap / 2 - 0.3:
                alike = likeness(picture, unpack(queries.thumbnail[other]), anchor["affine"])[0]
                best = max(best, sign * alike)
                if best > max(0.55, 0.85 * anchor["likeness"]):
                    return best
            other += step
    return best


@compiled
def agree_in_looks(
    queries: Samples, query: int, videos: Samples, video: int, anchor: np.void
) -> bool:
    """Whether the thumbnails agree under the anchor's transform. If so, it is filled in."""
    alike, cells, shared = likeness(
        unpack(videos.thumbnail[video]), unpack(queries.thumbnail[query]), anchor["affine"]
    )
    anchor["negative"], alike = alike < 0, abs(alike)
    if alike * cells / (cells + 40) < (0.2 if anchor["points"] > 4 else 0.28) or shared < 0.15:
        return False
    anchor["query"], anchor["query_time"] = queries.owner[query], queries.time[query]
    anchor["video"], anchor["video_time"] = videos.owner[video], videos.time[video]
    anchor["likeness"], anchor["cells"], anchor["shared"] = alike, cells, shared
    anchor["beside"] = alike
    if alike < 0.6 or cells < 120 or anchor["points"] < 6:  # otherwise it needs no witness
        anchor["beside"] = _likeness_beside(queries, query, videos, video, anchor)
    _to_whole_pictures(anchor["affine"], queries.box[query], videos.box[video])
    return True


@leaf
def _to_whole_pictures(affine: np.ndarray, query: np.ndarray, video: np.ndarray) -> None:
    """From a transform between two boxes, either of which may be an inset."""
    for row in range(2):
        for column in range(2):
            affine[row, column] *= 255 / (video[column + 2] - video[column])
            affine[row, 2] -= affine[row, column] * video[column] / 255
        for column in range(3):
            affine[row, column] *= (query[row + 2] - query[row]) / 255
        affine[row, 2] += query[row] / 255
