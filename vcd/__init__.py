"""Video copy detection on Apache Spark."""

# Lazy, so that `vcd --help` waits for no library.
lazy from vcd.api import compare, dedup, index, prune, scan
lazy from vcd.clips import clip
lazy from vcd.errors import VcdError
lazy from vcd.exporting import export
lazy from vcd.match import Match
lazy from vcd.settings import Settings
lazy from vcd.summary import Summary

__all__ = [
    "Match",
    "Settings",
    "Summary",
    "VcdError",
    "clip",
    "compare",
    "dedup",
    "export",
    "index",
    "prune",
    "scan",
]
