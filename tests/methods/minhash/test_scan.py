from itertools import pairwise

import numpy as np
import pytest

from vcd.methods.minhash.heap import NO_WORD
from vcd.methods.minhash.movement import UNITS, centroids, movement
from vcd.methods.minhash.scan import Rules, scan
from vcd.methods.minhash.signatures import as_query, as_target
from vcd.settings.minhash import MinhashSettings


def frames(rng, count, pace):
    words = rng.integers(64, size=(count, 8)).astype(np.uint16)
    words[np.arange(8) >= rng.integers(1, 9, (count, 1))] = NO_WORD
    steps = rng.random((count, 4)) * pace * rng.choice([0, 1, 5], (count, 1))
    return {"words": words, "centroids": steps.cumsum(axis=0).astype(np.float16)}


def signature(words, g, k):
    return set(sorted({w for row in words for w in sorted(set(row) - {NO_WORD})[:g]})[:k])


@pytest.mark.parametrize("estimate", [False, True])
@pytest.mark.parametrize("transform", [False, True])
@pytest.mark.parametrize("pace", [0, 0.01])
def test_the_scan_passes_the_windows_that_the_equations_pass(estimate, transform, pace):
    rng = np.random.default_rng(1)
    settings = MinhashSettings(words=64, frame_signature=3, sequence_signature=12)
    query, videos = frames(rng, 12, pace), frames(rng, 300, 0.01)
    threshold = 0.7001 if transform else 0.5501
    cuts = list(pairwise([0, 150, 150, 154, 300]))
    target = as_target([{n: rows[a:b] for n, rows in videos.items()} for a, b in cuts], settings)
    passed = scan(as_query(query, settings), target, Rules(12, threshold, estimate, transform))

    expected = np.zeros(300, int)
    for start, stop in (cut for cut in cuts if cut[0] < cut[1]):
        moved = movement(videos["centroids"][start:stop])
        for first in range(start, max(start, stop - 6) + 1):
            beyond = moved[first - start :].cumsum() > movement(query["centroids"]).sum()
            equation_12 = beyond.argmax() + 1 if beyond.any() else 24
            end = min(stop, first + (np.clip(equation_12, 6, 24) if estimate else 12))
            pair = query["words"], videos["words"][first:end]
            ours, theirs = (signature(words, 3, 12) for words in pair)
            m = len(ours & theirs) / max(len(ours), len(theirs))
            sizes = [np.sum(words != NO_WORD) for words in pair]
            equation_16 = sum(sizes) / min(sizes) * m / (1 + m)
            expected[first] = end * ((equation_16 if transform else m) >= threshold)
    assert 5 < np.count_nonzero(expected) < 280
    assert passed.tolist() == expected.tolist()


def test_movement_follows_the_light_and_dark_patches_of_the_centre_alone():
    pictures = np.full((2, 100, 100), 128, np.uint8)
    pictures[:, 60:72, 60:75] = 10  # 5% of the central 60 x 60
    pictures[0, 20:32, 20:35] = pictures[1, 20:32, 50:65] = 200
    pictures[1, :15] = 255
    places = np.array([centroids(picture, 0.6) for picture in pictures])
    assert movement(places) / UNITS == pytest.approx([30 / 60, 0], abs=1e-4)
