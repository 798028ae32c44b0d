"""One query against many hours of fingerprints (section V.D, Figure 6)."""

import time
from itertools import cycle
from statistics import median

from scripts.benchmark.footage import Bench
from scripts.benchmark.minhash.queries import G_FOR_K, make_queries, minhash_with
from scripts.benchmark.minhash.scans import Histograms, Pruned, Rebuilt
from scripts.benchmark.output import plot, print_table
from scripts.benchmark.runner import Runner
from vcd.methods.minhash.method import Minhash
from vcd.methods.protocol import Fingerprint

_FIGURE_QUERIES = 3


def timing(bench: Bench) -> None:
    runner, queries, videos = _workload(bench)
    seconds = _seconds(Minhash(runner.settings, runner.method.codebook), queries, videos)
    print_table(
        f"Seconds for one query against {bench.hours:g} hours",
        ["Queries", "Videos", "Fastest", "Median", "Slowest"],
        [[len(queries), len(videos), min(seconds), median(seconds), max(seconds)]],
    )


def figure_6(bench: Bench) -> None:
    runner, queries, videos = _workload(bench)
    codebook, queries = runner.method.codebook, queries[:_FIGURE_QUERIES]
    whole_frames = minhash_with(frame_signature=runner.settings.minhash.signature_points)
    histograms = median(_seconds(Histograms(whole_frames, codebook), queries, videos))
    curves = {"SH": [histograms] * len(G_FOR_K)}  # it has no k
    settings = [minhash_with(sequence_signature=k, frame_signature=g) for k, g in G_FOR_K.items()]
    for name, kind in {"MH": Rebuilt, "MH+HP": Pruned, "MH+HM": Minhash}.items():
        curves[name] = [median(_seconds(kind(s, codebook), queries, videos)) for s in settings]
    print_table(
        f"Figure 6: seconds for one query against {bench.hours:g} hours",
        ["k", *map(str, G_FOR_K)],
        [[name, *curve] for name, curve in curves.items()],
    )
    with plot(bench.work / "minhash-figure-6.png") as (axes,):
        for name, curve in curves.items():
            axes.plot(list(G_FOR_K), curve, marker=".", label=name)
        axes.set(xlabel="k", ylabel="seconds", ylim=0)
        axes.legend()


def _workload(bench: Bench) -> tuple[Runner, list[Fingerprint], list[Fingerprint]]:
    """One 30 s query for each stretch, and the archive repeated until it fills the hours."""
    runner = Runner(minhash_with(), bench.archive, bench.work)
    paths = [query.path for query in make_queries(bench) if query.edit == "Compression"]
    videos, seconds, supply = [], 0.0, cycle(runner.videos)
    while seconds < 3600 * bench.hours:
        videos.append(video := next(supply))
        seconds += video.end - video.start
    return runner, [runner.fingerprint(path, "query") for path in paths], videos


def _seconds(method: Minhash, queries: list[Fingerprint], videos: list[Fingerprint]) -> list[float]:
    """CPU time for each query alone, from fingerprints to matches."""
    seconds = []
    for query in [queries[0], *queries]:  # the first run compiles
        started = time.process_time()
        list(method.search(method.index([query]), videos))
        seconds.append(time.process_time() - started)
    return seconds[1:]
