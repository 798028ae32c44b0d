"""The detection methods, each behind the protocol in `vcd.methods.protocol`."""

from importlib import import_module

from vcd.methods.numba_cache import ensure_numba_cache
lazy from vcd.methods.protocol import Method

ensure_numba_cache()  # before any method is imported


def method_named(name: str) -> type[Method]:
    """Import only the method asked for: each brings its own heavy libraries."""
    return getattr(import_module(f"vcd.methods.{name}.method"), name.title())
