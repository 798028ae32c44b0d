"""Reviewers' verdicts, as the review page exports them. They follow content, not file names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from os import PathLike

from vcd.evaluate.metrics import Copy, is_covered
from vcd.match import TIMES, Match
from vcd.sheets import read_sheet

REJECTED = "not a copy"
VERDICTS = ("confirmed", REJECTED, "licensed")
COLUMNS = ("query_id", "video_id", *TIMES, "verdict")

_ID = re.compile(r"(\w+)(?:-(\w+))?(?:#(\d+))?")  # a sample, the whole and a programme


def read_verdicts(*paths: str | PathLike[str]) -> list[Copy]:
    """The stretches judged, with the verdict as their label. Rows without one are passed over."""
    judged = []
    for row in (row for path in paths for row in read_sheet(path, COLUMNS) if row["verdict"]):
        verdict = " ".join(row["verdict"].lower().split())
        if verdict not in VERDICTS:
            raise row.error(f"verdict should be one of {', '.join(VERDICTS)}, not {verdict!r}")
        query, video = row["query_id"].lower(), row["video_id"].lower()
        if not (_ID.fullmatch(query) and _ID.fullmatch(video)):
            raise row.error("query_id and video_id should be as the review page exported them")
        judged.append(Copy(query, video, *row.span("query"), *row.span("video"), label=verdict))
    return judged


def overall_verdict(verdicts: Iterable[str | None]) -> str | None:
    """Of several matches: none until all are judged, and then the gravest."""
    given = set(verdicts)
    return None if None in given else next(each for each in VERDICTS if each in given)


class Verdicts:
    def __init__(self, judged: Iterable[Copy]) -> None:
        self._by_samples: dict[tuple[str, str], list[Copy]] = defaultdict(list)
        for each in judged:
            swapped = Copy(each.video, each.query, *each.span(1), *each.span(0), label=each.label)
            for stretch in each, swapped:
                self._by_samples[_samples(stretch)].append(stretch)

    def on(self, query: str, video: str, match: Match) -> str | None:
        """The last that covers half of the match in both videos, named as by `programme_id`."""
        found = Copy(query, video, *match.spans[0], *match.spans[1])
        for stretch in reversed(self._by_samples.get(_samples(found), [])):
            if all(map(_may_be_one, stretch.pair, found.pair, strict=True)) and is_covered(
                found, [stretch]
            ):
                return stretch.label
        return None


def _parts(name: str) -> tuple[str, ...]:
    found = _ID.fullmatch(name)
    return found.groups("") if found else (name, "", "")


def _samples(stretch: Copy) -> tuple[str, str]:
    return _parts(stretch.query)[0], _parts(stretch.video)[0]


def _may_be_one(a: str, b: str) -> bool:
    """Whether two ids agree in all that both state. Those of format 1 state only the sample."""
    return all(x == y or not (x and y) for x, y in zip(_parts(a), _parts(b), strict=True))
