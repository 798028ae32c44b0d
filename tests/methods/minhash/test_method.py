"""The search, on made-up words: each frame keeps most of the words of the one before."""

import numpy as np
import pytest

from vcd.methods.minhash.method import Minhash
from vcd.methods.protocol import Fingerprint, Pair
from vcd.settings import Settings

METHOD = Minhash(Settings(), {})


def footage(seed, seconds):
    rng = np.random.default_rng(seed)
    words = rng.integers(1024, size=(2 * seconds, 64)).astype(np.uint16)
    for frame in range(1, len(words)):
        words[frame] = np.where(rng.random(64) < 0.8, words[frame - 1], words[frame])
    return words


def fingerprint(words):
    places = np.zeros((len(words), 4), np.float16)
    places[:, 0] = np.arange(len(words)) % 2
    return Fingerprint(0, len(words) / 2, {"words": words, "centroids": places})


def search(query, *videos):
    candidates = METHOD.search(METHOD.index([fingerprint(query)]), [*map(fingerprint, videos)])
    return sorted(
        (one.video, m.video_start, m.video_end, m.query_start, m.query_end)
        for one in candidates
        for m in METHOD.verify(one.evidence, Pair(None, None, None, False))
    )


def test_every_airing_is_one_match_even_back_to_back_or_across_a_block():
    advert = footage(1, 20)
    video = np.concatenate([footage(2, 10), *[advert] * 110, footage(3, 10)])
    assert search(advert, video) == [(0, t, t + 20, 0, 20) for t in range(10, 2210, 20)]


@pytest.mark.parametrize("speed", [0.5, 0.8, 1.3, 2])
def test_finds_any_speed_within_the_limit(speed):
    video = footage(1, 100)
    (found,) = search(video[np.arange(80, 140, speed).astype(int)], video)
    assert found == pytest.approx((0, 40, 70, 0, 30 / speed), abs=0.7)


def test_a_long_query_is_one_match_and_may_be_longer_than_the_video():
    query = footage(1, 400)
    assert search(query, query[300:320], query[100:700]) == [
        (0, 0, 10, 150, 160),
        (1, 0, 300, 50, 350),
    ]


def test_neither_order_nor_background_alone_makes_a_copy():
    query, other = footage(1, 30), footage(2, 300)
    query[:, :40] = other[:, :40] = query[0, :40].copy()
    assert search(query, other, query[::-1], np.random.default_rng(0).permutation(query)) == []


def test_a_copy_cut_over_two_videos_is_found_in_each_by_itself():
    query = footage(1, 30)
    videos = query[:30], query[:0], query[30:]
    assert search(query, *videos) == [(0, 0, 15, 0, 15), (2, 0, 15, 15, 30)]
