"""What each of two matched videos holds in its sound, subtitles and data that the other lacks."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest

import numpy as np
from babel import Locale
from babel.core import get_global

from vcd.differences.extras import extras_of
from vcd.differences.sound import IN_STEP, Findings, compare_sound
from vcd.differences.spectra import SILENCE
from vcd.differences.subtitles import Script, is_held, script_of
from vcd.match import Match
from vcd.media.side_track import timed_packets
from vcd.media.sound import Sound
from vcd.media.streams import Stream
from vcd.media.subtitles import closed_captions, cues
from vcd.media.video import Video
from vcd.spans import Span, length
from vcd.wording import clock

_ENOUGH = 10.0  # seconds of differences on both sides, after which the rest cannot matter
_ANOTHER_TRACK = 0.3  # the share of a track that differs, from which it is no mere passage
_DAMAGED_SHARE, _DAMAGED_SECONDS = 0.25, 10.0  # more may be sound that a player can still read
_MISPLACED = 1.0  # seconds of sound, at another time or in another channel
_LACKING = 10 ** (-15 / 10)  # how much weaker a band or a component is where it has been lost
_FAINTEST_COMPONENT, _FAINTEST_BAND = 10 ** (-35 / 10), 10 ** (-65 / 10)  # of the whole
_SPEECH_BANDS, _FULLER_BANDS = slice(1, 6), 3  # of 500 Hz
_SAME_SAMPLES, _PLAIN_NOISE = 10 ** (-40 / 10), 10 ** (-11 / 10)
_FAR_MORE_BITS = 2.0
_FAR_QUIETER = 10 ** (-25 / 10)  # more than levelling does, and than a player makes up for

Ignored = tuple[Sequence[Span], Sequence[Span]]


def unique_tracks(
    query: Video,
    video: Video,
    matches: Sequence[Match],
    ignored: Ignored,
    heartbeat: Callable[[], None],
) -> tuple[list[str], list[str]]:
    """What only the query has, and what only the video has, in words to follow "only one with".

    An empty list means that the other file is shown to hold all those tracks, at least as well.
    """
    sound = _unique_sound((query, video), matches, ignored, heartbeat)
    text = _unique_cues((query, video), matches, ignored, heartbeat)
    extras = _unique_extras((query, video), matches, ignored, heartbeat)
    sides = zip(sound, text, extras, strict=True)
    ours, theirs = (list(dict.fromkeys(chain(*phrases))) for phrases in sides)
    return ours, theirs


def _unique_sound(
    videos: tuple[Video, Video],
    matches: Sequence[Match],
    ignored: Ignored,
    heartbeat: Callable[[], None],
) -> Iterator[list[str]]:
    @cache
    def compared(first: Stream | None, second: Stream | None) -> tuple[str | None, str | None]:
        if first and second and _same_packets(videos, (first, second), matches[0], heartbeat):
            return None, None
        ours = first and Sound(videos[0], first.number, heartbeat)
        theirs = second and Sound(videos[1], second.number, heartbeat)
        found = compare_sound((ours, theirs), matches, ignored, heartbeat, _ENOUGH)
        return (
            _advantage(first, ours, theirs, *found) if first and ours else None,
            _advantage(second, theirs, ours, *found[::-1]) if second and theirs else None,
        )

    for side in 0, 1:
        tracks, others, unique = videos[side].streams.sound, videos[1 - side].streams.sound, []
        for place, track in enumerate(tracks):
            phrases = []
            for other in _likeliest_first(others, place, track) or [None]:
                phrase = (compared(other, track) if side else compared(track, other))[side]
                if phrase is None:
                    break
                phrases.append(phrase)
            else:
                unique.append(min(phrases, key=lambda phrase: phrase.startswith("this ")))
        yield unique


def _likeliest_first(others: Sequence[Stream], place: int, track: Stream) -> list[Stream | None]:
    def unlikeness(other: Stream) -> tuple[bool, bool]:
        return _language(other) != _language(track), others.index(other) != place

    return [*sorted(others, key=unlikeness)]


def _same_packets(
    videos: tuple[Video, Video],
    tracks: tuple[Stream, Stream],
    match: Match,
    heartbeat: Callable[[], None],
) -> bool:
    if tracks[0].codec != tracks[1].codec:
        return False
    packets = (timed_packets(v, t.number, heartbeat) for v, t in zip(videos, tracks, strict=True))
    return all(
        ours
        and theirs
        and abs(match.video_time(ours[1]) - theirs[1]) < IN_STEP
        and (bytes(ours[0]), ours[0].is_discard) == (bytes(theirs[0]), theirs[0].is_discard)
        for ours, theirs in zip_longest(*packets)
    )


def _advantage(
    track: Stream, sound: Sound, other: Sound | None, ours: Findings, theirs: Findings
) -> str | None:
    """The chief thing that speaks for keeping this track beside the other."""
    if length(sound.damage) > min(_DAMAGED_SHARE * ours.sounding, _DAMAGED_SECONDS):
        return "sound that cannot be decoded"
    if ours.differences and not theirs.sounding:
        return "sound"
    if all(
        length(d[:2] for d in f.differences) > _ANOTHER_TRACK * f.sounding for f in (ours, theirs)
    ):
        return f"this {_language(track)}sound track"
    if _has_more_channels(ours, theirs):
        return "stereo sound" if ours.channels == 2 else f"{ours.channels} channels of sound"
    if _is_fuller(ours, theirs):
        return "fuller sound"
    if ours.together and theirs.wide_bands.sum() < _FAR_QUIETER * ours.wide_bands.sum():
        return "sound that is loud enough"
    if ours.undamaged:
        return f"undamaged sound at {clock(ours.undamaged[0][0])}"
    if ours.differences:
        return f"sound at {clock(ours.differences[0].start)} that the other lacks"
    # Nothing tells which of the two is right, so these speak for both.
    if max(ours.out_of_step, theirs.out_of_step) > _MISPLACED:
        return "this timing of sound and picture"
    if max(ours.swapped, theirs.swapped) > _MISPLACED:
        return "its sound channels this way round"
    # Noise between the two does not show whose it is, so the encodings must tell.
    if other and not other.is_lossless:
        if sound.is_lossless and ours.noise > _SAME_SAMPLES:
            return "lossless sound"
        if sound.bit_rate > _FAR_MORE_BITS * other.bit_rate and ours.noise > _PLAIN_NOISE:
            return "cleaner sound"
    return None


def _has_more_channels(ours: Findings, theirs: Findings) -> bool:
    if not ours.together:
        return False
    shares = (f.components / f.components.sum() for f in (ours, theirs))
    return any(
        own > _FAINTEST_COMPONENT and other < _LACKING * own
        for own, other in zip_longest(*shares, fillvalue=0.0)
    )


def _is_fuller(ours: Findings, theirs: Findings) -> bool:
    if not ours.together:
        return False
    own, other = ours.wide_bands, theirs.wide_bands
    gain = other[_SPEECH_BANDS].sum() / own[_SPEECH_BANDS].sum()
    audible = own > max(_FAINTEST_BAND * own.sum(), SILENCE * ours.together)
    return bool(np.count_nonzero(audible & (other < _LACKING * gain * own)) >= _FULLER_BANDS)


def _unique_cues(
    videos: tuple[Video, Video],
    matches: Sequence[Match],
    ignored: Ignored,
    heartbeat: Callable[[], None],
) -> Iterator[list[str]]:
    scripts = [list(_scripts(video, heartbeat)) for video in videos]
    for side in 0, 1:
        others = [script for _, script in scripts[1 - side]] or [{}]
        yield [
            name
            for name, ours in scripts[side]
            if not any(is_held(ours, o, side, matches, ignored[side], heartbeat) for o in others)
        ]


def _unique_extras(
    videos: tuple[Video, Video],
    matches: Sequence[Match],
    ignored: Ignored,
    heartbeat: Callable[[], None],
) -> Iterator[list[str]]:
    extras = [extras_of(video, heartbeat) for video in videos]
    for side, (ours, theirs) in enumerate([extras, extras[::-1]]):
        chapters = script_of(ours.chapters), script_of(theirs.chapters)
        unique = []
        if not is_held(*chapters, side, matches, ignored[side], heartbeat):
            unique.append("these chapters")
        if ours.attachments - theirs.attachments:
            unique.append("this cover or attachment")
        yield unique


def _scripts(video: Video, heartbeat: Callable[[], None]) -> Iterator[tuple[str, Script]]:
    for track in video.streams.subtitles:
        name = f"{_language(track) or 'these '}subtitles"
        yield name, script_of(cues(video, track.number, heartbeat))
    if video.streams.has_captions:
        yield "closed captions", script_of(closed_captions(video, heartbeat))
    for track in video.streams.data:
        yield "GPS or other data", script_of(cues(video, track.number, heartbeat))


def _language(track: Stream) -> str:
    """Its English name and a space, or nothing. A tag is never shown as it stands."""
    code = (track.language or "und").lower().replace("_", "-").split("-")[0]
    code = get_global("language_aliases").get(code, code).split("_")[0]
    name = None if code in ("und", "mis", "mul", "zxx") else Locale("en").languages.get(code)
    return f"{name} " if name else ""
