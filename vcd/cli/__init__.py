"""Commands, progress and printed tables. Holds no logic."""

from vcd.cli.commands import main

__all__ = ["main"]
