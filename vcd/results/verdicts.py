"""Reviewers' verdicts, as the review page exports them. They follow content, not file names."""

import re
from collections import defaultdict
from collections.abc import Mapping
from os import PathLike
from typing import Any

from vcd.evaluate.metrics import Copy, is_covered
from vcd.match import SIDES, TIMES, programme_id
from vcd.sheets import read_sheet

REJECTED = "not a copy"
VERDICTS = ("confirmed", REJECTED, "licensed")
COLUMNS = ("query_id", "video_id", *TIMES, "verdict")

_ID = re.compile(r"(\w+)(?:-(\w+))?(?:#(\d+))?")  # a sample, the whole and a programme

#: For each pair of samples, the stretches judged, with the verdict as their label.
Verdicts = dict[tuple[str, str], list[Copy]]


def read_verdicts(*paths: str | PathLike[str]) -> Verdicts:
    """Rows without a verdict are passed over."""
    verdicts = defaultdict(list)
    for row in (row for path in paths for row in read_sheet(path, COLUMNS) if row["verdict"]):
        verdict = " ".join(row["verdict"].lower().split())
        if verdict not in VERDICTS:
            raise row.error(f"verdict should be one of {', '.join(VERDICTS)}, not {verdict!r}")
        query, video = row["query_id"].lower(), row["video_id"].lower()
        if not (_ID.fullmatch(query) and _ID.fullmatch(video)):
            raise row.error("query_id and video_id should be as the review page exported them")
        in_query, in_video = row.span("query"), row.span("video")
        for stretch in (
            Copy(query, video, *in_query, *in_video, label=verdict),
            Copy(video, query, *in_video, *in_query, label=verdict),
        ):
            verdicts[_samples(stretch)].append(stretch)
    return dict(verdicts)


def verdict_for(verdicts: Verdicts, row: Mapping[str, Any]) -> str | None:
    """The last verdict that covers at least half of a row of `matches`, in both videos."""
    query, video = (programme_id(row, side) for side in SIDES)
    match = Copy(query, video, *(row[name] for name in TIMES))
    for stretch in reversed(verdicts.get(_samples(match), [])):
        if all(map(_may_be_one, stretch.pair, match.pair)) and is_covered(match, [stretch]):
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
