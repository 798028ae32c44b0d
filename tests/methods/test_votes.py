import numpy as np
import pytest

from vcd.methods import votes
from vcd.methods.geometric.features.fingerprint import WHOLE
from vcd.methods.geometric.search.keys import agree, keys_of


def points(seed, count=300, words=65536, reach=256, delay=0):
    rng = np.random.default_rng(seed)
    drawn = {"x": reach, "y": reach, "size": 24, "angle": 64, "side": 2}
    return keys_of(
        {name: rng.integers(top, size=count).astype("u1") for name, top in drawn.items()}
        | {
            "word": rng.integers(words, size=(count, 1)),
            "code": rng.integers(2**63, size=count, dtype="u8"),
        }
        | {"time": 2.0 * np.arange(10) + delay, "count": np.full(10, count // 10)}
        | {"box": np.tile(WHOLE, (10, 1))}
    )


def joined(videos, new=None, partners=8):
    owners = np.array([(n, n, new is None or n in new) for n in range(len(videos))], votes.OWNER)
    hits, compared = votes.hits_among(
        np.concatenate(videos), owners.repeat(list(map(len, videos))), agree
    )
    found = votes.nominations(hits, partners)
    return set(zip(found["stretch"].tolist(), found["other"].tolist(), strict=True)), compared


@pytest.mark.parametrize("others", [10, 1000])
def test_a_copy_is_nominated_from_crowded_buckets_in_linear_work(others):
    videos = [points(0, words=8), points(0, words=8, delay=3)]
    videos += [points(seed, words=8) for seed in range(1, others)]
    pairs, compared = joined(videos)
    assert pairs == {(0, 1), (1, 0)}
    assert compared <= votes.REACH * sum(map(len, videos))


def test_old_videos_do_not_meet_again():
    assert joined([points(0)] * 3, new={2})[0] == {(2, 0), (2, 1)}
    assert joined([points(0)] * 3, new=set()) == (set(), 0)


def test_a_logo_nominates_nothing():
    logo = points(9, reach=60)
    assert joined([np.concatenate([points(seed), logo]) for seed in range(2)])[0] == set()


def test_a_duplicate_stands_out_among_the_many_that_share_its_intro():
    videos = [np.concatenate([points(99), points(seed)]) for seed in [*range(60), 0]]
    pairs, _ = joined(videos, partners=2)
    assert {(0, 60), (60, 0)} <= pairs
    assert len(pairs) <= 2 * len(videos)


def test_a_video_nominates_itself_for_a_repeat_and_crowds_out_no_duplicate():
    recording = np.concatenate([points(0), points(1, delay=20), points(0, delay=90)])
    assert joined([recording, points(2)])[0] == {(0, 0)}
    assert joined([recording, points(0)[::4]], partners=1)[0] == {(0, 0), (0, 1), (1, 0)}
    assert joined([recording], new=set()) == (set(), 0)


@pytest.mark.parametrize("seconds", [10, 60, 3600])
@pytest.mark.parametrize("share_seen", [1, 0.3])
def test_a_fixed_camera_does_not_nominate_itself(seconds, share_seen):
    keys = np.tile(points(0)[:30], seconds // 2)
    keys["time"] = np.arange(0, seconds, 2).repeat(30)
    rng = np.random.default_rng(0)
    keys["key"] ^= rng.integers(256, size=len(keys), dtype="u8")  # noise shuffles their order
    assert joined([keys[rng.random(len(keys)) < share_seen]])[0] == set()
