"""Comparing duplicates closely, on the executors, once for each pair."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from typing import NamedTuple

from vcd.match import Match
from vcd.pipeline.answers import Answers
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.opening import Target, check_unchanged, open_target
from vcd.pipeline.run import Run
from vcd.results.groups import Groups
from vcd.spans import Span
from vcd.spark.step import Step
from vcd.storage.folder import Folder
from vcd.storage.ledger import Pair
from vcd.storage.shelf import digest

#: Raised whenever `compare_versions` would answer otherwise, so that it is asked again.
_VERSION = 1
_PER_PAIR, _PER_PIXEL_SECOND = 0.2, 1.5e-7  # rough seconds on one core


class Versions(NamedTuple):
    targets: list[Target]
    matches: list[Match]
    ignored: list[list[Span]]


@dataclass
class ComparingVersions(Step):
    store: Folder

    def work(self, item: Versions, heartbeat: Callable[[], None]) -> list[list[str]]:
        from vcd.differences.versions import compare_versions  # which the driver need not load

        with ExitStack() as stack:
            query, video = (
                stack.enter_context(open_target(self.store, t, heartbeat)) for t in item.targets
            )
            ours, theirs = item.ignored
            merits = compare_versions(query, video, item.matches, (ours, theirs), heartbeat)
        for target in item.targets:
            check_unchanged(target)
        return list(merits)


class Comparisons:
    """Of each content's first file, which is the one that may be kept."""

    def __init__(self, run: Run, videos: Mapping[str, Content]) -> None:
        self._videos, self._step = videos, ComparingVersions(run.folders["store"])
        self.answers = Answers(run, "versions", "compare versions")

    def merits(self, groups: Groups) -> dict[str, dict[str, list[str]]]:
        """Of all the pairs that have been compared. Where that failed, both have one."""
        merits: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for a, b in groups.plain:
            name = _name(groups, (a, b))
            if trouble := self.answers.troubles.get(name):
                merits[a][b] = merits[b][a] = [f"could not be compared ({trouble.reason})"]
            elif answer := self.answers.get(name):
                merits[a][b], merits[b][a] = answer
        return merits

    def compare(self, groups: Groups, pairs: Iterable[Pair]) -> None:
        work = {}
        for pair in (pair if pair in groups.plain else (pair[1], pair[0]) for pair in pairs):
            contents = [self._videos[key] for key in pair]
            targets = [each.target(each.files[0]) for each in contents]
            volume = sum(c.facts.seconds * c.facts.width * c.facts.height for c in contents)
            item = Versions(targets, groups.plain[pair], _ignored(groups, pair))
            work[_name(groups, pair)] = item, _PER_PAIR + _PER_PIXEL_SECOND * volume
        self.answers.work_out(self._step, work)


def _ignored(groups: Groups, pair: Pair) -> list[list[Span]]:
    return [sorted(set(groups.members[key].ignored)) for key in pair]


def _name(groups: Groups, pair: Pair) -> str:
    lines = sorted([*map(float, astuple(m)[:4]), m.is_unproven] for m in groups.plain[pair])
    # Long enough for no two pairs of any archive to share a name.
    return digest(pair) + digest([_VERSION, pair, lines, _ignored(groups, pair)])
