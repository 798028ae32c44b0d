"""One query against many hours of fingerprints (section V.D, Figure 6)."""

import time
from collections.abc import Callable
from itertools import cycle
from statistics import median

import numpy as np

from scripts.benchmark.footage import Bench
from scripts.benchmark.minhash.queries import G_FOR_K, make_queries, minhash_with
from scripts.benchmark.minhash.scans import Histograms, Pruned, Rebuilt
from scripts.benchmark.output import plot, print_table
from scripts.benchmark.runner import Runner
from vcd.methods.minhash.method import Minhash
from vcd.methods.minhash.signatures import as_target
from vcd.methods.protocol import Fingerprint
from vcd.methods.stretches import joined

Prints = list[Fingerprint]
_FIGURE_QUERIES = 5


def timing(bench: Bench) -> None:
    runner, queries, videos = _workload(bench)
    method, rows = Minhash(runner.settings, runner.method.codebook), []
    for archive in (videos, _as_one(videos, runner)):
        seconds = _search_seconds(method, queries, archive)
        rows.append([len(archive), len(queries), min(seconds), median(seconds), max(seconds)])
    title = f"Seconds for one query against {bench.hours:g} hours"
    print_table(title, ["Videos", "Queries", "Fastest", "Median", "Slowest"], rows)


def figure_6(bench: Bench) -> None:
    runner, queries, videos = _workload(bench)
    codebook, queries = runner.method.codebook, queries[:_FIGURE_QUERIES]
    videos = _as_one(videos, runner)
    whole_frames = minhash_with(frame_signature=runner.settings.minhash.signature_points)
    settings = [minhash_with(sequence_signature=k, frame_signature=g) for k, g in G_FOR_K.items()]
    methods: dict[str, list[Minhash]] = {"SH": [Histograms(whole_frames, codebook)]}  # it has no k
    for name, kind in {"MH": Rebuilt, "MH+HP": Pruned, "MH+HM": Minhash}.items():
        methods[name] = [kind(one, codebook) for one in settings]
    panels = {"whole search": _search_seconds, "scan alone": _scan_seconds}
    with plot(bench.work / "minhash-figure-6.png", len(panels)) as row:
        for axes, (title, measure) in zip(row, panels.items(), strict=True):
            rows = []
            for name, variants in methods.items():
                seconds = [median(measure(method, queries, videos)) for method in variants]
                curve = np.broadcast_to(seconds, len(G_FOR_K))
                axes.plot(list(G_FOR_K), curve, marker=".", label=name)
                rows.append([name, *(f"{one:.3f}" for one in curve)])
            axes.set(title=title, xlabel="k", ylabel="seconds", ylim=0)
            axes.legend()
            heading = f"Figure 6, {title}: seconds for one query against {bench.hours:g} hours"
            print_table(heading, ["k", *map(str, G_FOR_K)], rows)


def _workload(bench: Bench) -> tuple[Runner, Prints, Prints]:
    """One 30 s query for each stretch, and the archive repeated until it fills the hours."""
    runner = Runner(minhash_with(), bench.archive, bench.work)
    paths = [query.path for query in make_queries(bench) if query.edit == "Compression"]
    videos, seconds, supply = [], 0.0, cycle(runner.videos)
    while seconds < 3600 * bench.hours:
        videos.append(video := next(supply))
        seconds += video.end - video.start
    return runner, [runner.fingerprint(path, "query") for path in paths], videos


def _as_one(videos: Prints, runner: Runner) -> Prints:
    """The paper's target is a single sequence."""
    arrays = joined(videos).arrays
    return [Fingerprint(0, len(arrays["words"]) / runner.settings.minhash.frame_rate, arrays)]


def _search_seconds(method: Minhash, queries: Prints, videos: Prints) -> list[float]:
    """From fingerprints in memory to matches."""
    return _cpu_seconds(lambda query: list(method.search(method.index([query]), videos)), queries)


def _scan_seconds(method: Minhash, queries: Prints, videos: Prints) -> list[float]:
    target = as_target([video.arrays for video in videos], method.settings.minhash)
    return _cpu_seconds(lambda query: method.windows(query.arrays, target), queries)


def _cpu_seconds(run: Callable[[Fingerprint], object], queries: Prints) -> list[float]:
    seconds = []
    for query in [queries[0], *queries]:  # the first run compiles
        started = time.process_time()
        run(query)
        seconds.append(time.process_time() - started)
    return seconds[1:]
