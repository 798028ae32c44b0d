"""A scan's accuracy, overall and by label."""

from dataclasses import dataclass, replace
from pathlib import Path

from vcd.evaluate.curve import draw_curves
from vcd.evaluate.metrics import Accuracy, Copy, grouped, measure, overlap, top_k_hit_rate
from vcd.evaluate.truth import Truth, read_truth
from vcd.match import TIMES
from vcd.storage.output import beside_tables, read_rows


@dataclass(frozen=True)
class Evaluation:
    k: int
    overall: Accuracy
    by_label: dict[str, Accuracy]
    curve: Path


def evaluate_scan(out: str, truth_file: Path, k: int = 3, curve: Path | None = None) -> Evaluation:
    truth = read_truth(truth_file, read_rows(out, "files"))
    columns = ["query", "video", *TIMES, "score"]
    matches = [Copy(**row) for row in read_rows(out, "matches", columns)]
    curve = curve or beside_tables(out, "precision-recall.png")
    draw_curves(truth.copies, matches, curve)
    return Evaluation(k, measure(truth.copies, matches, k), by_label(truth, matches, k), curve)


def by_label(truth: Truth, matches: list[Copy], k: int) -> dict[str, Accuracy]:
    """A match counts under the label of the copy it overlaps, or else the label of its files."""
    labels = set().union(*truth.labels.values())
    if labels == {""}:
        return {}
    of_pair = grouped(truth.copies, lambda copy: copy.pair)

    def label_of(match: Copy) -> str:
        if touched := [copy for copy in of_pair[match.pair] if overlap(copy, match)]:
            return max(touched, key=lambda copy: _seconds_shared(copy, match)).label
        choices = (
            {copy.label for copy in of_pair[match.pair]},
            truth.labels.get(("query", match.query), set()),
            truth.labels.get(("video", match.video), set()),
        )
        return next((min(choice) for choice in choices if len(choice) == 1), "")

    copies_of, matches_of = (
        grouped(truth.copies, lambda copy: copy.label),
        grouped(matches, label_of),
    )
    return {
        # A video's rank is among all of its query's matches, whatever their label.
        label: replace(
            measure(copies_of[label], matches_of[label], k),
            top_k=top_k_hit_rate(copies_of[label], matches, k),
        )
        for label in sorted(labels | set(map(str, matches_of)))
    }


def _seconds_shared(a: Copy, b: Copy) -> float:
    return min(a.video_end, b.video_end) - max(a.video_start, b.video_start)
