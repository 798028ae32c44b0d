"""Printing that leaves file names as text: no markup, and no control over the terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table

# Controls, line and direction marks, and the stand-ins for bytes that are not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ROOMY, _NEVER_WRAP = 100, 10_000  # columns


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def console(file: TextIO) -> Console:
    width = None if file.isatty() else _NEVER_WRAP
    return Console(file=file, width=width, markup=False, emoji=False, highlight=False)


def say(line: str = "", style: str | None = None, file: TextIO | None = None) -> None:
    console(file or sys.stdout).print(printable(line), style=style, soft_wrap=True)


def complain(message: str) -> None:
    say(f"vcd: {message}", "red", sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], words: set[str]) -> None:
    """The columns named in `words` may wrap. The rest hold figures, and stay whole."""
    screen = console(sys.stdout)
    gap = 1 if screen.width >= _ROOMY else 0
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, gap, 0, 0))
    for heading in headings:
        if heading in words:
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(printable, row))
    screen.print(table)
