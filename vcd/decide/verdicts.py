"""Reviewers' verdicts, as the review page exports them. They follow content, not file names."""

from collections import defaultdict
from collections.abc import Mapping
from os import PathLike
from typing import Any

from vcd.evaluate.metrics import Copy, is_covered
from vcd.match import TIMES
from vcd.sheets import read_sheet
from vcd.store.paths import sampled_id

VERDICTS = ("confirmed", "not a copy", "licensed")
COLUMNS = ("query_id", "video_id", *TIMES, "verdict")

#: For each pair of content ids, the stretches judged, with the verdict as their label.
Verdicts = dict[tuple[str, str], list[Copy]]


def read_verdicts(*paths: str | PathLike[str]) -> Verdicts:
    """Rows without a verdict are passed over."""
    verdicts = defaultdict(list)
    for row in (row for path in paths for row in read_sheet(path, COLUMNS) if row["verdict"]):
        verdict = " ".join(row["verdict"].lower().split())
        if verdict not in VERDICTS:
            raise row.error(f"verdict should be one of {', '.join(VERDICTS)}, not {verdict!r}")
        query, video = sampled_id(row["query_id"].lower()), sampled_id(row["video_id"].lower())
        if not (query.isalnum() and video.isalnum()):
            raise row.error("query_id and video_id should be as the review page exported them")
        in_query, in_video = row.span("query"), row.span("video")
        verdicts[query, video].append(Copy(query, video, *in_query, *in_video, label=verdict))
        verdicts[video, query].append(Copy(video, query, *in_video, *in_query, label=verdict))
    return dict(verdicts)


def verdict_for(verdicts: Verdicts, row: Mapping[str, Any]) -> str | None:
    """The last verdict that covers at least half of a row of `matches`, in both videos."""
    # A file that is touched, or gains a twin, has a digest added to its id.
    query, video = sampled_id(row["query_id"]), sampled_id(row["video_id"])
    match = Copy(query, video, *(row[name] for name in TIMES))
    judged = reversed(verdicts.get(match.pair, []))
    return next((stretch.label for stretch in judged if is_covered(match, [stretch])), None)
