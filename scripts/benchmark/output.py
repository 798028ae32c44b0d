"""Tables as Markdown, ready for the docs, and small plots."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


@contextmanager
def plot(path: Path, panels: int = 1) -> Iterator[Any]:
    """Gives a row of Matplotlib axes, and saves what was drawn on them."""
    figure = Figure(figsize=(4.8 * panels, 3.4), layout="constrained")
    yield figure.subplots(1, panels, squeeze=False)[0]
    figure.savefig(path, dpi=90)
    print(f"\nPlot: {path}", flush=True)
