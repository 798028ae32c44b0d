"""Video copy detection on Apache Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vcd.api import compare, dedup, index, prune, scan
    from vcd.errors import VcdError
    from vcd.match import Match
    from vcd.settings import Settings
    from vcd.summary import Summary

__all__ = ["Match", "Settings", "Summary", "VcdError", "compare", "dedup", "index", "prune", "scan"]

_MODULES = {"Match": "match", "Settings": "settings", "Summary": "summary", "VcdError": "errors"}


def __getattr__(name: str) -> Any:
    """Load each name on first use, so that `vcd --help` waits for no library."""
    if name not in __all__:
        raise AttributeError(f"module 'vcd' has no attribute {name!r}")
    return getattr(import_module(f"vcd.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
