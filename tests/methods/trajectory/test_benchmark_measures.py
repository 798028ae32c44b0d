from math import inf
from pathlib import Path

import numpy as np

from scripts.benchmark.footage import Stretch
from scripts.benchmark.runner import Found
from scripts.benchmark.trajectory.measures import outcomes
from scripts.benchmark.trajectory.queries import Query
from scripts.benchmark.trajectory.watershed import brightest_basin
from vcd.match import Match

QUERY = Query(Path("query"), "Gamma", Stretch(Path("source"), 10, 20))


def outcome(*rows):
    found = [Found(QUERY.path, Path(video), Match(0, 1, *rest)) for video, *rest in rows]
    return outcomes([QUERY], found)[0][1:]


def test_rank_counts_videos_and_frames_count_in_the_source():
    rows = [("a", 0, 5, 0.9), ("a", 6, 9, 0.8), ("source", 15, 35, 0.7), ("b", 10, 20, 0.1)]
    assert outcome(*rows) == (2, 0.25, 0.5, 3)


def test_the_right_video_at_the_wrong_time_is_a_miss():
    assert outcome(("source", 30, 40, 0.9), ("source", 10, 20, 0.5)) == (inf, 0, 0, 1)
    assert outcome() == (inf, 0, 0, 0)


def test_watershed_finds_the_bright_block():
    similarity = np.random.default_rng(0).random((40, 300)) * 0.3
    similarity[10:30, 140:160] += 0.6
    rows, columns = brightest_basin(similarity)
    assert {(10, 140), (29, 159)} <= set(zip(rows, columns, strict=True))
    assert columns.min() > 100
    assert columns.max() < 200
