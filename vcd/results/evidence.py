"""One row where the picture and the sound of a pair lie on one line."""

from collections.abc import Sequence
from dataclasses import replace

from vcd.match import TIMES, Match
from vcd.results.ignoring import without
from vcd.spans import duration, gap_between, length, outside, share_of

OUT_OF_STEP = 0.6  # seconds between the picture's line and the sound's
_SHORTEST_REST = 2.0  # seconds of sound beyond a match of the pictures that make a row


def are_in_step(sound: Match, picture: Match) -> bool:
    """Any line fits a picture that is held, so there the sound need only lie within it."""
    if picture.still:
        return min(map(share_of, sound.spans, picture.spans, strict=True)) > 0.5
    if gap_between(sound.spans[1], picture.spans[1]) >= 0:
        return False
    shared = max(sound.video_start, picture.video_start), min(sound.video_end, picture.video_end)
    return all(abs(sound.query_time(t) - picture.query_time(t)) <= OUT_OF_STEP for t in shared)


def unexplained(sounds: Sequence[Match], pictures: Sequence[Match]) -> list[Match]:
    """The parts of the sound's matches that no match of the pictures stands for."""
    rests = []
    for sound in sounds:
        in_step = [picture for picture in pictures if are_in_step(sound, picture)]
        for rest in without(sound, (), [picture.spans[1] for picture in in_step]):
            is_long = rest is sound or duration(rest.spans[1]) >= _SHORTEST_REST
            if is_long and not any(_is_refrain(rest, picture) for picture in pictures):
                rests.append(rest)
    return rests


def joined_evidence(pictures: Sequence[Match], sounds: Sequence[Match]) -> list[Match]:
    """The pictures have been listened to. Their times are the more exact, unless they are still."""
    rows, left = [], list(sounds)
    for picture in pictures:
        own = [sound for sound in left if are_in_step(sound, picture)]
        if picture.still and any(_fills(sound, picture) for sound in own):
            left = [sound for sound in left if not _fills(sound, picture) or sound not in own]
            rows += [_timed_by(picture, sound) for sound in own if _fills(sound, picture)]
            continue
        span = picture.spans[1]
        if (
            not picture.still
            and length(outside(span, (sound.spans[1] for sound in own))) <= duration(span) / 2
        ):
            picture = replace(picture, evidence="both", pitch=own[0].pitch)
        rows.append(picture)
    return [*rows, *unexplained(left, [row for row in rows if not row.still])]


def _fills(sound: Match, still: Match) -> bool:
    """Unlike a jingle that two slates share."""
    return any(
        length(outside(shown, [heard])) < max(_SHORTEST_REST / 2, duration(shown) / 10)
        for shown, heard in zip(still.spans, sound.spans, strict=True)
    )


def _timed_by(still: Match, sound: Match) -> Match:
    names = *TIMES, "score", "sound", "sound_differences", "pitch"
    return replace(still, **{n: getattr(sound, n) for n in names}, evidence="both", still=False)


def _is_refrain(sound: Match, picture: Match) -> bool:
    """Within a copy, a theme that returns also matches its other showings."""
    return (
        picture.sound == "same"
        and min(map(share_of, sound.spans, picture.spans, strict=True)) > 0.5
    )
