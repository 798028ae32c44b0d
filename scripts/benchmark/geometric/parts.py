"""The experiments by name. Each renders what it lacks; a `render` part does only that."""

from collections.abc import Callable
from functools import partial

from scripts.benchmark.footage import Bench
from scripts.benchmark.geometric import commands, formats, waste
from scripts.benchmark.geometric.accuracy import accuracy
from scripts.benchmark.geometric.harder import HARDER
from scripts.benchmark.geometric.kinds import KNOWN
from scripts.benchmark.geometric.search import search
from scripts.benchmark.geometric.shots import SHOTS
from scripts.benchmark.geometric.suite import build_suite
from scripts.benchmark.geometric.unseen import UNSEEN


def _render_for_speed(bench: Bench) -> None:
    for kind in (formats.INDEXED | formats.FORMATS).values():
        formats.sample_of(kind, bench)
    commands.short_pair(bench)
    commands.tiny_sources(bench)


Parts = dict[str, Callable[[Bench], object]]
RENDER: Parts = {
    "edits": partial(build_suite, kinds=KNOWN),
    "harder": partial(build_suite, kinds=HARDER),
    "unseen": partial(build_suite, kinds=UNSEEN),
    "shots": partial(build_suite, kinds=SHOTS),
    "logo": waste.branded,
    "speed": _render_for_speed,
}
GEOMETRIC: Parts = {
    "edits": partial(accuracy, kinds=KNOWN),
    "harder": partial(accuracy, kinds=HARDER),
    "unseen": partial(accuracy, kinds=UNSEEN),
    "shots": partial(accuracy, kinds=SHOTS),
    "search": search,
    "candidates": waste.candidates,
    "logo": waste.logo,
}
SPEED: Parts = {
    "index": formats.index,
    "formats": formats.formats,
    "interfaces": commands.interfaces,
    "tiny": commands.tiny,
    "long": commands.long,
}
