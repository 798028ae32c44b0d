"""The status, picture and tracks that `files` shows for a content."""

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
    flags: tuple[bool, bool],
) -> FileFacts:
    searched = [
        Searched(
            each.key, each.programme.number, position is None, round(each.programme.seconds, 4)
        )
        for position, each in usable.items()
    ]
    names = copies.side, copies.content_id, copies.extension, first.first.path
    row = FileFacts(*names, searched, *flags, *_status(readings))
    if (largest := readings[None]) and largest.facts:
        facts = largest.facts.description
        shown = {name: getattr(facts, name) for name in ("width", "height", "codec", "recorded_at")}
        row = row._replace(**shown, seconds=round(facts.seconds or 0.0, 4))
    streams = [each.streams for each in readings.values() if each and each.streams]
    return _with_streams(row, streams)._replace(programmes=len(readings)) if streams else row


def _status(readings: Readings) -> tuple[str, str | None]:
    """With its reason. Of several programmes, the first that has a fault is named."""
    unread = "failed", POSTPONED + "other files with the same bytes could not be read"
    each = {n: r.status() if r and r.is_complete else unread for n, r in readings.items()}
    largest = readings[None]
    if len(each) == 1 or not (largest and largest.streams):
        return each[None]
    is_read = any(status in ("ok", "partial") for status, _ in each.values())
    for number, (status, reason) in each.items():
        if status in ("partial", "failed"):
            number = number or largest.streams.programme
            return "partial" if is_read else "failed", f"programme {number}: {reason}"
    return ("ok", None) if is_read else each[None]


def _with_streams(row: FileFacts, each: list[Streams]) -> FileFacts:
    sound = {stream for streams in each for stream in streams.sound}
    subtitles = {stream for streams in each for stream in streams.subtitles}
    captions = ["closed captions"] * any(streams.has_captions for streams in each)
    return row._replace(
        frame_rate=round(each[0].frame_rate, 4),
        bit_depth=each[0].bit_depth,
        hdr=each[0].is_hdr,
        sound_tracks=list(map(_in_words, sorted(sound))),
        subtitle_tracks=[*map(_in_words, sorted(subtitles)), *captions],
    )


def _in_words(stream: Stream) -> str:
    channels = counted(stream.channels, "channel") if stream.channels else None
    return ", ".join(filter(None, (stream.codec, channels, stream.language)))
