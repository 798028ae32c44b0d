"""The users' tables as files for a spreadsheet."""

from vcd.exporting.command import export

__all__ = ["export"]
