"""Figures 6, 7 and 8, what each departure from the paper is worth, and the default method."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scripts.benchmark.footage import Bench
from scripts.benchmark.output import plot, print_table
from scripts.benchmark.runner import Runner
from scripts.benchmark.trajectory.measures import Outcome, in_top, outcomes, precision_recall
from scripts.benchmark.trajectory.queries import EDITS, make_protocol
from scripts.benchmark.trajectory.tracked import Variant
from scripts.benchmark.trajectory.watershed import watershed_matches
from vcd.settings import Settings

_WORDS, _RANKS = (50, 100, 150, 200, 250), (1, 2, 3, 5, 10)
_EVIDENCE = (0.2, 0.3, 0.45, 0.9)
_DEPARTURES: dict[str, dict[str, Any]] = {
    "Shots as units": {"unit": "shot"},
    "Plain counts": {"count_power": 1},
    "Free skips": {"skip_cost": 0},
    "The path's own mean": {"lowest_mean": 0, "highest_mean": 1},
    "Plain mean similarity": {"padding_units": 0},
}


def _ranked(bench: Bench, **changes: Any) -> list[Outcome]:
    """As in the paper, every video gets a rank, however weak its best segment."""
    variant = Variant(bench, **{"min_evidence": 0} | changes)
    return outcomes(variant.queries, variant.scan())


def _reported(bench: Bench) -> list[Outcome]:
    variant = Variant(bench)
    return outcomes(variant.queries, variant.scan())


def figure_6(bench: Bench) -> None:
    results = {words: _ranked(bench, words=words) for words in _WORDS}
    rates = {words: [in_top(result, k) for k in _RANKS] for words, result in results.items()}
    header = ["Words", *(f"Top {k}" for k in _RANKS)]
    print_table("Figure 6", header, ([words, *row] for words, row in rates.items()))
    with plot(bench.work / "trajectory-words.png") as (axes,):
        for words, row in rates.items():
            axes.plot(_RANKS, row, marker="o", label=f"{words} words")
        axes.plot(3, 0.7, "k*", markersize=10, label="the paper, 100 words")
        axes.set(xlabel="k", ylabel="Queries with the copy in the top k", xticks=_RANKS)
        axes.set(ylim=(0, 1))
        axes.legend(ncols=2, fontsize="small", loc="lower right")


def figure_7(bench: Bench) -> None:
    columns = {"Every video ranked": _ranked(bench), "Default settings": _reported(bench)}
    _print_ranks(columns)
    with plot(bench.work / "trajectory-edits.png") as (axes,):
        groups = list(_by_edit(columns["Every video ranked"]).values())
        _bars(axes, {f"Top {k}": [in_top(group, k) for group in groups] for k in (1, 2)})
        axes.set(ylabel="Queries with the copy in the top k")


def figure_8(bench: Bench) -> None:
    variant = Variant(bench)
    columns = {
        "Every video ranked": _ranked(bench),
        "Default settings": _reported(bench),
        "Watershed": outcomes(variant.queries, watershed_matches(variant)),
    }
    _print_frames(columns)
    with plot(bench.work / "trajectory-frames.png", panels=2) as panels:
        for number, (axes, measure) in enumerate(zip(panels, ("precision", "recall"), strict=True)):
            heights = {
                name: [precision_recall(group)[number] for group in _by_edit(results).values()]
                for name, results in columns.items()
            }
            _bars(axes, heights)
            axes.set(ylabel=f"Frame {measure}")


def departures(bench: Bench) -> None:
    everything = {name: value for undo in _DEPARTURES.values() for name, value in undo.items()}
    rows = []
    for name, changes in {"None": {}, **_DEPARTURES, "All five": everything}.items():
        results = _ranked(bench, **changes)
        rows.append([name, in_top(results, 1), in_top(results, 3), *precision_recall(results)])
    header = ["Put back as in the paper", "Top 1", "Top 3", "Frame precision", "Frame recall"]
    print_table("Departures", header, rows)


def evidence(bench: Bench) -> None:
    rows = []
    for least in _EVIDENCE:
        results = _ranked(bench, min_evidence=least)
        false_rows = sum(result.false_rows for result in results)
        rows.append([least, in_top(results, 3), *precision_recall(results), false_rows])
    header = ["min_evidence", "Top 3", "Frame precision", "Frame recall", "Rows that are no copy"]
    print_table("What is reported", header, rows)


def geometric(bench: Bench) -> None:
    queries, archive = make_protocol(bench)
    runner = Runner(Settings(method="geometric"), archive, bench.work)
    columns = {"geometric": outcomes(queries, runner.scan([query.path for query in queries]))}
    _print_ranks(columns)
    _print_frames(columns)


def _by_edit(results: Sequence[Outcome]) -> dict[str, Sequence[Outcome]]:
    return {edit: [r for r in results if r.edit == edit] for edit in EDITS} | {"All": results}


def _print_ranks(columns: Mapping[str, Sequence[Outcome]]) -> None:
    groups = [_by_edit(results) for results in columns.values()]
    rows = [
        [edit, *(" / ".join(f"{in_top(by[edit], k):.2f}" for k in (1, 2, 3)) for by in groups)]
        for edit in groups[0]
    ]
    false = [str(sum(result.false_rows for result in results)) for results in columns.values()]
    title = f"Figure 7: top 1 / 2 / 3, {len(groups[0]['All'])} queries"
    print_table(title, ["Edit", *columns], [*rows, ["Rows that are no copy", *false]])


def _print_frames(columns: Mapping[str, Sequence[Outcome]]) -> None:
    groups = [_by_edit(results) for results in columns.values()]
    rows = (
        [edit, *("{:.2f} / {:.2f}".format(*precision_recall(by[edit])) for by in groups)]
        for edit in groups[0]
    )
    print_table("Figure 8: frame precision / recall", ["Edit", *columns], rows)


def _bars(axes: Any, heights: Mapping[str, Sequence[float]]) -> None:
    places, width = np.arange(len(EDITS) + 1), 0.8 / len(heights)
    for number, (name, row) in enumerate(heights.items()):
        axes.bar(places - 0.4 + (number + 0.5) * width, row, width, label=name)
    axes.set_xticks(places, [edit.replace(" in ", " in\n") for edit in (*EDITS, "All")], size=8)
    axes.set(ylim=(0, 1.15), yticks=np.linspace(0, 1, 6))
    axes.legend(ncols=len(heights), fontsize="x-small", loc="upper center")


PARTS = {
    "figure6": figure_6,
    "figure7": figure_7,
    "figure8": figure_8,
    "departures": departures,
    "evidence": evidence,
    "geometric": geometric,
}
