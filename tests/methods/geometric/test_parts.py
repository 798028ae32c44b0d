"""Seeded property tests of the method's algorithms."""

from functools import cache
from itertools import product

import cv2
import numpy as np
import pytest

from vcd.demo.scenes import film
from vcd.media.encoding import write_video
from vcd.media.video import Video
from vcd.methods.geometric.align.edits import mirroring_and_rotation, shared_boxes
from vcd.methods.geometric.align.pictures import detail, overlap, slid, warp
from vcd.methods.geometric.align.template import Template
from vcd.methods.geometric.features import blobs, codes, sift
from vcd.methods.geometric.features.thumbnails import GREY_STEP, thumbnail, unpack
from vcd.methods.geometric.method import Geometric
from vcd.methods.geometric.search import postings
from vcd.methods.geometric.search.consensus import consensus
from vcd.methods.geometric.search.samples import Codes
from vcd.methods.paths import Costs, best_runs
from vcd.settings import Settings

SEEDS = range(8)


@pytest.fixture(scope="module")
def method():
    return Geometric(Settings(), Geometric.make_codebook(Settings(), list))


def picture(seed):
    grey = cv2.cvtColor(next(film(seed, 1)), cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (257, 145), interpolation=cv2.INTER_AREA)


def descriptors(image, count=100):
    space = blobs.scale_space(image)
    found = blobs.find_blobs(*space)
    return sift.describe(*space, found[blobs.best_spread(found, image.shape, count)])[1]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_blob_is_found_at_its_place_and_size(seed):
    x, y, size = np.random.default_rng(seed).uniform((60, 50, 2), (190, 100, 8))
    rows, columns = np.mgrid[:150, :250]
    image = 40 + 180 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * size**2))
    found = blobs.find_blobs(*blobs.scale_space(image.round().astype(np.uint8)))
    best = found[found[:, blobs.CONTRAST].argmax()]
    assert best[:2] == pytest.approx((x, y), abs=0.15 * size)
    assert best[blobs.SIZE] == pytest.approx(size, rel=0.2)


def test_mirroring_a_picture_permutes_its_descriptors():
    image = picture(0)
    plain, mirrored = descriptors(image), descriptors(image[:, ::-1].copy(), 200)
    assert np.median((plain[:, sift.MIRRORED] @ mirrored.T).max(axis=1)) > 0.995


def test_a_mirror_image_has_the_same_word_on_the_other_side(method):
    plain = descriptors(picture(1))
    a, b = (codes.encode(d, method.codebook, 1) for d in (plain, plain[:, sift.MIRRORED]))
    assert np.array_equal(a["word"], b["word"])
    assert np.all(a["side"] != b["side"])
    assert np.all(a["code"] ^ b["code"] == codes.ODD_BITS)


def test_words_are_the_nearest_by_brute_force(method):
    book, found = method.codebook, descriptors(picture(2), 30)
    vectors = codes.project(found, book["mean"], book["projection"])
    even = ((vectors[:, None, :8] - book["even_centres"]) ** 2).sum(2)
    odd = [((vectors[:, None, 32:40] - s * book["odd_centres"]) ** 2).sum(2) for s in (1, -1)]
    distances = (even[:, :, None] + np.minimum(*odd)[:, None]).reshape(len(found), -1)
    chosen = np.take_along_axis(distances, codes.encode(found, book, 4)["word"].astype(int), 1)
    assert chosen == pytest.approx(np.sort(distances)[:, :4], abs=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("padding", [0, postings.CACHED_POSTINGS])
def test_the_inverted_file_agrees_with_brute_force(seed, padding):
    rng = np.random.default_rng(seed)

    def points(count):
        sides = rng.integers(2, size=count, dtype=np.uint8)
        facing = np.packbits(rng.random((count, 64)) < 0.12, axis=1).view("<u8").ravel()
        words = rng.geometric(0.4, (count, 1)).astype(np.uint16)
        return Codes(words, sides, facing ^ (codes.ODD_BITS * sides)), facing

    (query, query_facing), (video, video_facing) = points(400), points(50)
    index = postings.post(np.arange(0, 401, 100), query, np.empty(0, np.uint16))
    index = index._replace(code=np.pad(index.code, (0, padding)))
    (batch, hits), spans = np.empty((2, 20_000), np.int64), np.empty((50, 2), np.int32)
    assert not postings.look_up(index, video, 0, 50, batch[:100], spans)
    assert postings.look_up(index, video, 0, 50, batch, spans)
    count = postings.hits_of_frame(batch, spans, hits)
    is_near = np.bitwise_count(query_facing[:, None] ^ video_facing) <= postings.MOST_BITS
    q, v = np.nonzero(is_near & (query.word == video.word.T))
    wanted = (2 * (q // 100) + (query.side[q] ^ video.side[v])) << 16 | q % 100 << 8 | v
    assert len(wanted) > 100
    assert sorted(hits[:count]) == sorted(wanted)


@pytest.mark.parametrize("seed", SEEDS)
def test_consensus_finds_a_transform_among_outliers(seed):
    rng = np.random.default_rng(seed)
    turn, shift = rng.uniform(0.5, 2) * np.exp(1j * rng.uniform(0, 6.3)), 30 - 20j
    video, query = rng.uniform(0, 250, (2, 18)) + 1j * rng.uniform(0, 150, (2, 18))
    turns = np.exp(1j * rng.uniform(0, 6.3, 18))
    query[::2], turns[::2] = (turn * video + shift)[::2], turn * rng.normal(1, 0.08, 9)
    used = np.zeros(18, bool)
    count, fitted, _, _ = consensus(np.column_stack([video, query, turns]), used)
    assert count == 9
    assert used[::2].all()
    assert fitted == pytest.approx(turn, rel=0.02)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_best_path_is_as_good_as_any_by_brute_force(seed):
    gains = np.random.default_rng(seed).uniform(-1, 1, (5, 4))
    slopes, costs = (
        np.array([0, 1, -1]),
        Costs(*np.array([[0.5, 0.3, 0.4], [0.2, 0, 0], [0.3] * 3])),
    )
    states = [None, *product(range(len(slopes)), range(4))]

    def worth(row, before, state):
        if state is None:
            return 0
        slope, column = state
        cost = costs.entry[slope]
        if before and before[0] == slope and (slip := abs(column - before[1] - slopes[slope])) < 2:
            cost = min(cost, slip * costs.slip[slope])
        return gains[row, column] - costs.row[slope] - cost

    def best(row, before):
        if row == len(gains):
            return 0
        return max(worth(row, before, state) + best(row + 1, state) for state in states)

    best, path = cache(best), [None] * len(gains)
    for run in best_runs(gains, slopes, costs):
        for row, column in zip(run.rows, run.columns, strict=True):
            path[row] = slopes.tolist().index(run.slope), column
    assert sum(map(worth, range(5), [None, *path], path, strict=False)) == pytest.approx(
        best(0, None), abs=1e-5
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_alignment_recovers_a_warp(seed):
    change = np.random.default_rng(seed).normal(0, 0.008, (3, 3))
    truth = np.eye(3) + change * (1 - np.diag([0, 0, 1]))
    image, size = picture(seed), (96, 56)
    template = Template.of(
        detail(warp(image, truth, (257, 145)), size), overlap(np.eye(3), size, size)
    )
    likeness, fitted = template.fit(detail(image, size), np.eye(3), rounds=20)
    assert likeness > 0.85
    assert (fitted - truth) @ (0.5, 0.5, 1) == pytest.approx(0, abs=0.012)


@pytest.mark.parametrize("across", [-2, -0.97, -0.95, -0.93, 0.9, 0.93, 0.95, 2])
def test_a_sliver_of_another_picture_is_no_likeness(across):
    image, other = (detail(picture(seed), (64, 40)) for seed in (0, 1))
    for transform in ([[1, 0, across], [0, 1, 0]], [[1, 0, 0], [0, 1, across]]):
        transform = np.array([*transform, [0, 0, 1]])
        template = Template.of(image, overlap(transform, (64, 40), (64, 40)))
        likeness, _ = template.fit(other, slid(image, other, transform), 3)
        assert likeness == 0 if abs(across) > 1 else likeness < 0.85  # as a true copy has above


def test_a_plain_copy_shares_the_whole_picture():
    rng = np.random.default_rng(0)
    for size in np.logspace(-9, -3, 200):
        for box in shared_boxes(np.eye(3) + rng.normal(0, size, (3, 3))):
            assert box == pytest.approx((0, 0, 1, 1), abs=0.01)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 20, 90, -90, 180])
def test_mirroring_and_rotation_are_read_back(mirrored, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    on_screen = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    transform = np.diag([1 / 0.6, 1, 1]) @ on_screen @ np.diag([-1.8 if mirrored else 1.8, 1, 1])
    assert mirroring_and_rotation(transform, 1.8, 0.6) == (mirrored, degrees)


def test_a_thumbnail_unpacks_to_the_picture():
    image = np.random.default_rng(0).integers(256, size=(24, 24), dtype=np.uint8)
    large = image.repeat(4, axis=0).repeat(4, axis=1)
    assert np.array_equal(unpack(thumbnail(large, 24)), image // GREY_STEP)


def described(method, path, frames, role):
    with Video(write_video(path, frames, fps=1)) as video:
        return method.fingerprint(video, 0, video.probe.seconds, role)


@pytest.mark.parametrize("shape", [(4, 4000), (2000, 12), (14, 14)])
def test_a_picture_of_any_shape_can_be_described(method, tmp_path, shape):
    image = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    arrays = described(method, tmp_path / "a.mp4", [image, ~image, image], "query").arrays
    assert len(arrays["time"]) >= 15
    assert arrays["count"].sum() == len(arrays["code"])


def test_what_is_found_for_a_pair_does_not_depend_on_the_rest(method, tmp_path):
    def fingerprint(seed, role):
        frames = [next(film(seed + n, 1)) for n in range(3)]
        return described(method, tmp_path / "a.mp4", frames, role)

    def anchors(queries, videos, query, video):
        index = method.index([fingerprint(seed, "query") for seed in queries])
        found = method.search(index, [fingerprint(seed, "archive") for seed in videos])
        (pair,) = [c for c in found if (queries[c.query], videos[c.video]) == (query, video)]
        fields = ["query_time", "video_time", "points", "likeness", "beside"]
        return pair.evidence.anchors[fields].tolist()

    assert anchors([2], [3], 2, 3) == anchors([0, 2, 4], [1, 3, 4], 2, 3)
