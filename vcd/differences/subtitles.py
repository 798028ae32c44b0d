"""Whether all that one track of subtitles or data says is said by another, at the same time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from vcd.differences.line import across, reach
from vcd.match import Match
from vcd.media.subtitles import Cue
from vcd.spans import Span, gap_between, united, within

_SLACK = 1.0  # seconds by which a cue may be early or late

Script = dict[str | bytes, list[Span]]  # when each thing is said, in order


def script_of(cues: Iterable[Cue]) -> Script:
    spans = defaultdict(list)
    for start, end, content in cues:
        spans[content].append((start, end))
    return {content: united(when) for content, when in spans.items()}


def is_held(
    ours: Script,
    theirs: Script,
    side: int,
    matches: Sequence[Match],
    ignored: Sequence[Span],
    heartbeat: Callable[[], None],
) -> bool:
    """`side` is 0 if ours is the query's, and 1 if it is the video's."""
    pieces = [(match, reach(match, matches, side)) for match in matches]
    for content, spans in ours.items():
        for span in spans:
            heartbeat()
            if any(within(span[0], hole) and within(span[1], hole) for hole in ignored):
                continue
            near = (match for match, extent in pieces if gap_between(span, extent) <= _SLACK)
            if not any(_meets(theirs.get(content, []), across(m, side, span)) for m in near):
                return False
    return True


def _meets(spans: list[Span], span: Span) -> bool:
    after = bisect_right(spans, (span[1] + _SLACK,))
    return after > 0 and gap_between(spans[after - 1], span) <= _SLACK
