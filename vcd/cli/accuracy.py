"""What `vcd evaluate` prints."""

from math import isnan

from pydantic_core import to_json

from vcd.cli.text import print_table, say
from vcd.evaluate.scan import Evaluation


def print_evaluation(evaluation: Evaluation, as_json: bool) -> None:
    if as_json:
        print(to_json(evaluation, inf_nan_mode="null").decode())
        return
    named = [(label or "(no label)", accuracy) for label, accuracy in evaluation.by_label.items()]
    rows = [
        (
            label,
            f"{a.found}/{a.copies}",
            str(a.false_alarms),
            *(_figure(share, 3) for share in (a.recall, a.precision, a.top_k)),
            *(_figure(share, 3) for share in (a.frame_precision, a.frame_recall, a.micro_ap)),
            *(_figure(seconds, 2) for seconds in (a.boundary_median, a.boundary_p90)),
        )
        for label, a in [*named, ("Overall", evaluation.overall)]
    ]
    headings = (
        *("Label", "Found", "False", "Recall", "Prec.", f"Top {evaluation.k}"),
        *("Frame\nprec.", "Frame\nrecall", "Micro\nAP", "Ends\nmedian", "Ends\n90%"),
    )
    print_table(headings, rows, words={"Label"})
    say()
    say("Ends: the boundary error, in seconds.")
    say(f"Precision-recall curve: {evaluation.curve}")


def _figure(value: float, digits: int) -> str:
    return "-" if isnan(value) else f"{value:.{digits}f}"
