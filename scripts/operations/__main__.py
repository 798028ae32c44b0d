"""Run one check in a scratch folder. The exit code says whether it held."""

import argparse
import inspect
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from scripts.operations import cluster, growth, kills, scale, sizing

CHECKS: dict[str, Callable[..., bool]] = {
    "kills": kills.check,
    "cluster": cluster.check,
    "rescan": growth.rescan,
    "tenfold": growth.tenfold,
    "cores": growth.cores,
    "long-file": growth.long_file,
    "many-queries": growth.many_queries,
    "matches": scale.matches,
    "files": scale.files,
    "queries": scale.queries,
    "sizing": sizing.measure,
}

parser = argparse.ArgumentParser("python -m scripts.operations", description=__doc__)
commands = parser.add_subparsers(dest="check", required=True)
for name, check in CHECKS.items():
    command = commands.add_parser(name, help=check.__doc__ or sys.modules[check.__module__].__doc__)
    command.add_argument("--method", default="geometric")
    for size in list(inspect.signature(check).parameters.values())[2:]:
        flag, shown = f"--{size.name}", f"default: {size.default}"
        if size.default is size.empty:
            command.add_argument(size.name)
        elif size.annotation is bool:
            command.add_argument(flag, action=argparse.BooleanOptionalAction, default=size.default)
        else:
            command.add_argument(flag, type=size.annotation, default=size.default, help=shown)
options = vars(parser.parse_args())
with tempfile.TemporaryDirectory(prefix="vcd-check-") as work:
    sys.exit(not CHECKS[options.pop("check")](Path(work), **options))
