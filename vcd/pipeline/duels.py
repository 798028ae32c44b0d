"""Looking closely at rival queries that match one stretch equally well, once for each stretch."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass

from vcd.match import SIDES, TIMES, Match, box_of, programme_id
from vcd.pipeline.answers import Answers
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.opening import Target, check_unchanged, open_target
from vcd.pipeline.run import Run
from vcd.results.compare_variants import leaning
from vcd.spark.step import Step
from vcd.storage.folder import Folder
from vcd.storage.schemas import Row
from vcd.storage.shelf import digest

_LONGEST = 180.0  # seconds; longer rivals are versions of a work, and dear to decode again
_PER_SECOND = 0.1  # rough seconds on one core


@dataclass
class Duelling(Step):
    """An item is the files of the video and of two queries, and the queries' matches."""

    store: Folder

    def work(self, item: tuple[list[Target], list[Match]], heartbeat: Callable[[], None]) -> float:
        targets, matches = item
        for target in targets:
            check_unchanged(target)
        with ExitStack() as stack:
            video, *queries = (
                stack.enter_context(open_target(self.store, t, heartbeat)) for t in targets
            )
            return leaning(video, *zip(queries, matches, strict=True))


def leanings(
    run: Run, contents: Mapping[str, Content], pairs: list[tuple[Row, Row]]
) -> list[float]:
    """For each pair of rows. One that cannot be read just now gets 0, and is tried next time."""
    answers = Answers(run, "duels", "compare rivals")
    names = [digest([_named(row) for row in pair]) for pair in pairs]
    probes = {(each.id, each.programme): each.facts.probe for each in contents.values()}
    work = {}
    for name, (a, b) in zip(names, pairs, strict=True):
        if (seconds := a["video_end"] - a["video_start"]) <= _LONGEST:
            sides = (a, "video"), (a, "query"), (b, "query")
            targets = [
                Target(r[s], r[f"{s}_id"], probes[r[f"{s}_id"], r[f"{s}_programme"]])
                for r, s in sides
            ]
            work[name] = (targets, [_match(a), _match(b)]), _PER_SECOND * seconds
    answers.work_out(Duelling(run.folders["store"]), work)
    answers.forget_unasked()
    return [answers.get(name) or 0.0 for name in names]


def _named(row: Row) -> list:
    return [*(programme_id(row, side) for side in SIDES), *(row[name] for name in TIMES)]


def _match(row: Row) -> Match:
    plain = {name: row[name] for name in (*TIMES, "score", "mirrored", "rotation")}
    return Match(**plain, query_box=box_of(row, "query"), video_box=box_of(row, "video"))
