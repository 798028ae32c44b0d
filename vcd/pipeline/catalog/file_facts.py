"""The status, picture and tracks that `files` shows for a content."""

from vcd.media.kinds import SOUND_ONLY
from vcd.media.streams import Stream, Streams
from vcd.pipeline.catalog.rows import POSTPONED, Copies, FileFacts, Fingerprinted, Searched
from vcd.storage.readings import LatestReading
from vcd.wording import counted

#: By programme, with None for the largest, which comes first.
Readings = dict[int | None, LatestReading | None]


def file_facts(
    first: Copies,
    copies: Copies,
    readings: Readings,
    usable: dict[int | None, Fingerprinted],
) -> FileFacts:
    searched = [
        Searched(
            each.key, each.programme.number, position is None, round(each.programme.seconds, 4)
        )
        for position, each in usable.items()
    ]
    names = copies.side, copies.content_id, copies.extension, first.first.path
    row = FileFacts(*names, searched, *_status(readings))
    if (largest := next(iter(readings.values()))) and largest.facts:
        facts = largest.facts.description
        shown = {name: getattr(facts, name) for name in ("width", "height", "codec", "recorded_at")}
        shown = {name: value or None for name, value in shown.items()}
        row = row._replace(**shown, seconds=round(facts.seconds or 0.0, 4))
        row = row._replace(timing=largest.timing, is_dated=bool(facts.recorded_at))
    streams = [each.streams for each in readings.values() if each and each.streams]
    return _with_streams(row, streams)._replace(programmes=len(readings)) if streams else row


def with_sound(picture: FileFacts, sound: FileFacts) -> FileFacts:
    """A file whose picture is searched keeps that status, whatever is wrong with its sound."""
    if picture.searched:
        fault = f"its sound: {sound.reason}" if sound.status in ("partial", "failed") else None
        searched = [*picture.searched, *sound.searched]
        return picture._replace(searched=searched, reason=picture.reason or fault)
    has_lost_picture = picture.status == "failed" and picture.reason != SOUND_ONLY
    if sound.searched and has_lost_picture:
        return sound._replace(status="partial", reason=f"only its sound was read: {picture.reason}")
    is_meant_as_sound = picture.status == "skipped" and sound.status == "failed"
    if sound.searched or picture.reason == SOUND_ONLY or is_meant_as_sound:
        return sound
    return picture


def _status(readings: Readings) -> tuple[str, str | None]:
    """With its reason. Of several programmes, the first that has a fault is named."""
    unread = "failed", POSTPONED + "other files with the same bytes could not be read"
    each = {n: r.status() if r and r.is_complete else unread for n, r in readings.items()}
    largest, first = next(iter(readings.values())), next(iter(each.values()))
    if len(each) == 1 or not (largest and largest.streams):
        return first
    is_read = any(status in ("ok", "partial") for status, _ in each.values())
    for number, (status, reason) in each.items():
        if status in ("partial", "failed"):
            number = number or largest.streams.programme
            return "partial" if is_read else "failed", f"programme {number}: {reason}"
    return ("ok", None) if is_read else first


def _with_streams(row: FileFacts, each: list[Streams]) -> FileFacts:
    sound = {stream for streams in each for stream in streams.sound}
    subtitles = {stream for streams in each for stream in streams.subtitles}
    captions = ["closed captions"] * any(streams.has_captions for streams in each)
    return row._replace(
        frame_rate=round(each[0].frame_rate, 4) or None,
        bit_depth=each[0].bit_depth or None,
        hdr=each[0].is_hdr if each[0].bit_depth else None,
        sound_tracks=list(map(_in_words, sorted(sound))),
        subtitle_tracks=[*map(_in_words, sorted(subtitles)), *captions],
    )


def _in_words(stream: Stream) -> str:
    channels = counted(stream.channels, "channel") if stream.channels else None
    return ", ".join(filter(None, (stream.codec, channels, stream.language)))
