"""The precision-recall plot."""

from pathlib import Path

from matplotlib.figure import Figure

from vcd.errors import UsageError
from vcd.evaluate.metrics import Copies, copy_curve, segment_curve


def draw_curves(truths: Copies, matches: Copies, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError(f"the curve's file should end in .png, .svg or .pdf, not be {path.name}")
    figure = Figure(figsize=(5.5, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    for name, curve in (("Whole copies", copy_curve), ("Seconds", segment_curve)):
        if points := list(curve(truths, matches)):
            _, precision, recall = zip(*points, strict=True)
            axes.step((0, *recall), (precision[0], *precision), "o-", markevery=[-1], label=name)
            axes.legend(loc="lower left", frameon=False)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)
