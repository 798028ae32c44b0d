"""What each of two matched videos has that the other lacks, so what deleting it would cost."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vcd.differences.footage import own_footage, shows_more
from vcd.differences.framing import Framing
from vcd.differences.line import whole_lines
from vcd.differences.pictures import Difference, compared_steps
from vcd.differences.quality import Quality
from vcd.differences.tracks import unique_tracks
from vcd.match import Match
from vcd.media.exact import ExactFrames
from vcd.media.streams import Streams
from vcd.media.video import Video
from vcd.spans import Span, duration, share_of
from vcd.wording import clock, place_in_words

_SAME_SHAPE = 1.03  # sizes are rounded, and the conventions for 4:3 PAL differ by 2.5%


class Merits(NamedTuple):
    """In words. A video with none is shown to be held by the other, whole and at least as well."""

    query: list[str]
    video: list[str]


def compare_versions(
    query: Video,
    video: Video,
    matches: Sequence[Match],
    ignored: tuple[Sequence[Span], Sequence[Span]],
    heartbeat: Callable[[], None],
) -> Merits:
    """Stops as soon as both have a merit. Until then, it decodes every frame of both."""
    videos = query, video
    lines = whole_lines(matches, (query.probe.seconds, video.probe.seconds))
    merits = Merits(*(list(_stated(a.streams, b.streams)) for a, b in (videos, videos[::-1])))
    tracks = unique_tracks(query, video, lines, ignored, heartbeat)
    for own, unique in zip(merits, tracks, strict=True):
        own += [f"only one with {what}" for what in unique]
    if not all(merits):
        _compare_pictures((ExactFrames(query), ExactFrames(video)), lines, ignored, merits)
    for side, other in enumerate(videos[::-1]):
        if other.damage:
            merits[side].append(f"the other is damaged at {clock(other.damage[0][0])}")
    return merits


def _stated(ours: Streams, theirs: Streams) -> Iterator[str]:
    """What the comparison, which sees 8 bits of opaque colour, cannot see."""
    if ours.is_hdr and not theirs.is_hdr:
        yield "only one in HDR"
    elif ours.bit_depth > max(theirs.bit_depth, 8):
        yield f"{ours.bit_depth} bits deep"
    if theirs.has_palette and not ours.has_palette:
        yield "more colours"
    if ours.has_transparency:
        yield "has transparency"


def _compare_pictures(
    sides: tuple[ExactFrames, ExactFrames],
    lines: list[Match],
    ignored: tuple[Sequence[Span], Sequence[Span]],
    merits: Merits,
) -> None:
    quality = Quality(*sides)
    shared: tuple[list[Span], list[Span]] = [], []
    wider = [False, False]
    for step in (step for line in lines for step in compared_steps(*sides, line)):
        spans, difference = step.paired.spans, step.difference
        if any(share_of(s, i) > 0 for s, each in zip(spans, ignored, strict=True) for i in each):
            continue
        quality.motion.look_for_freeze(step.paired)  # a part of which passes for other footage
        if difference and difference.kind == "footage":
            continue
        if difference:
            for side, own in enumerate(merits):
                own.append(_in_words(difference, side))
            return
        if words := _shapes_in_words(sides, step.framing):
            for own, shape in zip(merits, words, strict=True):
                own.append(shape)
            return
        quality.add(step)
        for side in 0, 1:
            shared[side].append(spans[side])
            wider[side] = wider[side] or shows_more(step.greys[side], step.framing[side])
    for side, own in enumerate(merits):
        own += quality.merits(side)
        if footage := own_footage(sides[side], shared[side], ignored[side]):
            seconds, at = duration(footage[0]), clock(footage[0][0])
            own.append(f"only one with the {seconds:.1f} s from {at}")
        if wider[side]:
            own.append("shows more of the picture")


def _shapes_in_words(sides: tuple[ExactFrames, ExactFrames], framing: Framing) -> list[str]:
    """For each side, if a player shows the shared part in two shapes. Either may be right."""
    shapes = [
        side.probe.width * (box.right - box.left) / (side.probe.height * (box.bottom - box.top))
        for side, box in zip(sides, framing, strict=True)
    ]
    if max(shapes) <= _SAME_SHAPE * min(shapes):
        return []
    return [f"shows the picture {'wider' if s == max(shapes) else 'narrower'}" for s in shapes]


def _in_words(difference: Difference, side: int) -> str:
    at = clock(difference.spans[side][0])
    if difference.kind == "colour":
        return f"differs in colour or brightness at {at}"
    briefly = " for a moment" * (difference.kind == "flash")
    return f"differs{briefly} at {at}, {place_in_words(difference.box)}"
