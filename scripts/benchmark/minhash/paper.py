"""Tables II to IV and Figure 5."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from scripts.benchmark.footage import Bench
from scripts.benchmark.minhash import chum, hoad_zobel, speed
from scripts.benchmark.minhash.queries import (
    EDITS,
    G_FOR_K,
    Accuracy,
    accuracy,
    make_queries,
    minhash_with,
    print_errors,
)
from scripts.benchmark.output import plot, print_table
from scripts.benchmark.runner import Runner
from vcd.methods.minhash.movement import movement
from vcd.methods.minhash.signatures import frame_signatures, sequence_signature
from vcd.settings import Settings

_FIGURE_K, _FIGURE_G = (10, 30, 50, 100), range(1, 11)


def table_2(bench: Bench) -> None:
    runner = Runner(minhash_with(), bench.archive, bench.work)
    lengths = defaultdict(list)
    for query in make_queries(bench):
        pair = query.path, query.source.path
        first = round(query.source.start * runner.settings.minhash.frame_rate)
        whole = [hoad_zobel.changes(path, bench.work)[:, 1] for path in pair]
        prints = runner.fingerprint(pair[0], "query"), runner.fingerprint(pair[1], "archive")
        central = [movement(one.arrays["centroids"]) for one in prints]
        lengths[query.edit].append([_window_length(q, t, first) for q, t in (whole, central)])
    print_table(
        "Table II: estimated window length in frames, mean ± standard deviation (60 is right)",
        ["Edit", "Whole region", "Central region"],
        [
            [edit, *(f"{column.mean():.1f} ± {column.std():.1f}" for column in np.transpose(rows))]
            for edit, rows in lengths.items()
        ],
    )


def _window_length(query: np.ndarray, target: np.ndarray, first: int) -> int:
    """Eq. 12, unbounded. The target loops, so that its end cannot cut a long estimate short."""
    laps, rest = divmod(query.sum(), target.sum() or 1)
    within = np.searchsorted(np.roll(target, -first).cumsum(), rest, side="right")
    return int(laps * len(target) + within + 1)


def table_3(bench: Bench) -> None:
    runner, queries = Runner(minhash_with(), bench.archive, bench.work), make_queries(bench)
    paths, columns = [query.path for query in queries], {}
    for k, g in G_FOR_K.items():
        settings = minhash_with(sequence_signature=k, frame_signature=g)
        columns[f"k={k}"] = accuracy(queries, runner.scan(paths, settings))
    _print_accuracy("Table III", columns)


def table_4(bench: Bench) -> None:
    runner, queries = Runner(minhash_with(), bench.archive, bench.work), make_queries(bench)
    paths = [query.path for query in queries]
    found = {
        name: runner.scan(paths, minhash_with(estimate_length=we, transform_threshold=tt))
        for name, we, tt in [
            ("MH", False, False),
            ("MH+WE", True, False),
            ("MH+TT", False, True),
            ("ALL", True, True),
        ]
    }
    found |= {"HZ": hoad_zobel.search(paths, bench), "CHUM": chum.search(paths, runner)}
    _print_accuracy("Table IV", {name: accuracy(queries, one) for name, one in found.items()})
    print_errors("ALL", queries, found["ALL"])


def default_column(bench: Bench) -> None:
    settings, queries = Settings(), make_queries(bench)
    found = Runner(settings, bench.archive, bench.work).scan([query.path for query in queries])
    _print_accuracy("Table IV, the default method", {settings.method: accuracy(queries, found)})
    print_errors(settings.method, queries, found)


def figure_5(bench: Bench) -> None:
    runner, queries = Runner(minhash_with(), bench.archive, bench.work), make_queries(bench)
    paths, points = [query.path for query in queries], runner.settings.minhash.signature_points
    words = [runner.fingerprint(path, "query").arrays["words"][:, :points] for path in paths]
    rates, variations = {}, {}
    for k in _FIGURE_K:
        rates[k] = [float(np.mean([_approximation(w, k, g) for w in words])) for g in _FIGURE_G]
        settings = (minhash_with(sequence_signature=k, frame_signature=g) for g in _FIGURE_G)
        means = [accuracy(queries, runner.scan(paths, one))["Mean"] for one in settings]
        variations[k] = [float(abs(np.subtract(a, b)).sum()) for a, b in pairwise(means)]  # eq. 21
    panels = [
        ("(a) approximation rate", _FIGURE_G, rates),
        ("(b) accuracy variation", _FIGURE_G[1:], variations),
    ]
    with plot(bench.work / "minhash-figure-5.png", len(panels)) as row:
        for axes, (title, gs, curves) in zip(row, panels, strict=True):
            rows = [[k, *curve] for k, curve in curves.items()]
            print_table(f"Figure 5{title}", ["k", *(f"g={g}" for g in gs)], rows)
            for k, curve in curves.items():
                axes.plot(gs, curve, marker=".", label=f"k = {k}")
            axes.set(title=title, xlabel="g")
            axes.legend()


def _approximation(words: np.ndarray, k: int, g: int) -> float:
    """The Jaccard coefficient of the signatures of eq. 5 and eq. 8."""
    exact, quick = (set(sequence_signature(w, k)) for w in (words, frame_signatures(words, g)))
    return len(exact & quick) / len(exact | quick) if exact else 1.0


def _print_accuracy(title: str, columns: Mapping[str, Mapping[str, Accuracy]]) -> None:
    rows = [[edit, *(column[edit] for column in columns.values())] for edit in [*EDITS, "Mean"]]
    print_table(f"{title}: recall / precision", ["Edit", *columns], rows)


PARTS = {
    "table2": table_2,
    "table3": table_3,
    "table4": table_4,
    "figure5": figure_5,
    "figure6": speed.figure_6,
    "timing": speed.timing,
    "default": default_column,
}
