"""Each kind of evidence looks where the other has found a copy."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from vcd.match import Match
from vcd.media.video import Video
from vcd.methods.protocol import Method
from vcd.results.evidence import joined_evidence, unexplained
from vcd.results.merge import merge_matches
lazy from vcd.methods.sound.listening import Listener


class Openers(NamedTuple):
    """For one file. None stands for what it lacks, or what cannot be searched."""

    picture: Callable[[], Video] | None
    sound: Callable[[], Video] | None
    has_sound: bool


def cross_checked(
    method: Method,
    query: Openers,
    video: Openers,
    pictures: Sequence[Match],
    sounds: Sequence[Match],
) -> list[Match]:
    """All the rows of a pair, from the merged matches of each kind. `method` is the picture's."""
    if query.picture and video.picture and (lines := unexplained(sounds, pictures)):
        found = method.verify_along(lines, query.picture(), video.picture())
        pictures = merge_matches([*pictures, *found], method.exact_ends)
    if pictures and query.sound and (video.sound or not video.has_sound):
        listener = Listener(query.sound(), video.sound() if video.sound else None, sounds)
        pictures = list(map(listener.judged, pictures))
        sounds = merge_matches(listener.matches)
    return joined_evidence(pictures, sounds)
