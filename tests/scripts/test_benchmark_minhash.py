from pathlib import Path

import numpy as np

from scripts.benchmark.footage import Clip, Stretch, choose_stretches
from scripts.benchmark.minhash.queries import EDITS, Query, accuracy, minhash_with
from scripts.benchmark.minhash.scans import Pruned, Rebuilt
from scripts.benchmark.runner import Found
from vcd.match import Match
from vcd.methods.minhash.method import Minhash
from vcd.methods.minhash.signatures import as_target


def test_stretches_come_from_every_long_clip_before_any_gives_two():
    clips = [Clip(Path("long"), 500), Clip(Path("short"), 20), Clip(Path("enough"), 31)]
    enough, first, second = choose_stretches(clips, 3, 30, seed=0)
    assert [one.path.name for one in (enough, first, second)] == ["enough", "long", "long"]
    assert enough.end <= 31
    assert first.end <= second.start


def test_repeats_and_matches_that_miss_the_source_are_false_positives():
    source = Stretch(Path("video"), 100, 130)
    queries = [Query(Path(edit), edit, source) for edit in EDITS]
    spans = {"Noise": [(101, 129), (100, 130)], "Cropping": [(100, 110), (0, 500)]}
    found = [
        Found(Path(edit), source.path, Match(0, 30, start, end, 1))
        for edit in spans
        for start, end in spans[edit]
    ]
    table = accuracy(queries, found)
    assert (table["Noise"], table["Cropping"], table["Mean"].recall) == ((1, 0.5), (0, 0), 1 / 8)


def test_rebuilding_signatures_passes_the_same_windows_as_the_heap():
    rng = np.random.default_rng(0)
    words = rng.integers(1024, size=(900, 64)).astype(np.uint16)
    video = {"words": words, "centroids": rng.random((900, 4)).astype(np.float16)}
    query = {name: rows[400:420] for name, rows in video.items()}
    settings = minhash_with()
    target = as_target([video], settings.minhash)
    heap, rebuilt, pruned = (
        kind(settings, {}).windows(query, target) for kind in (Minhash, Rebuilt, Pruned)
    )
    assert heap[400] == pruned[400] > 0
    assert np.array_equal(heap, rebuilt)
