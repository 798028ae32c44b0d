"""The one place where results by content become the rows, by path, that users see."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import product
from typing import Any

import numpy as np

from vcd.errors import UnavailableError, UsageError
from vcd.match import Box, Match
from vcd.media.streams import Stream
from vcd.pipeline.fingerprinting import Content, Stock, Stored
from vcd.settings import Settings
from vcd.storage.ledger import Pair
from vcd.storage.listing import VideoFile
from vcd.storage.locations import real
from vcd.storage.schemas import Row
from vcd.wording import counted

_EPOCH = datetime.fromtimestamp(0, UTC)
_LACKS = {
    "archive": "no readable video in the archive",
    "query": "no usable query",
    "ignore": "no usable clip to ignore",
}
_SHOWN = 10  # problems in a summary


def match_rows(
    found: Mapping[Pair, list[Match]],
    queries: Mapping[str, Content],
    videos: Mapping[str, Content],
    settings: Settings,
    once: bool = False,
) -> list[Row]:
    """A row for each occurrence in each pair of files, ranked within its query.

    With `once`, the first of identical files stands for the rest, which get a row each.
    """
    rows: list[Row] = []
    for (query_key, video_key), matches in found.items():
        query, video = queries[query_key], videos[video_key]
        shared = {
            "method": settings.method,
            "query_id": query.id,
            "video_id": video.id,
            "query_seconds": _tidy(query.facts.seconds),
            "video_seconds": _tidy(video.facts.seconds),
            "query_programme": query.programme,
            "video_programme": video.programme,
        }
        kept = [r | shared for r in map(_columns, matches) if r["score"] >= settings.min_score]
        for row in kept:
            seconds = row["query_end"] - row["query_start"]
            row["query_covered"] = _tidy(min(1.0, seconds / query.facts.seconds))
        for a, b in _paired(query, video) if once else product(query.files, video.files):
            if query.id != video.id or real(a.path) != real(b.path):
                rows += [row | {"query": a.path, "video": b.path} for row in kept]
    rows.sort(key=_rank_order)
    ranks: Counter[str] = Counter()
    for row in rows:
        ranks[row["query"]] += 1
        row["rank"] = ranks[row["query"]]
    return rows


def _paired(query: Content, video: Content) -> Iterator[tuple[VideoFile, VideoFile]]:
    yield from ((copy, video.files[0]) for copy in query.files)
    if query.id != video.id:
        yield from ((query.files[0], copy) for copy in video.files[1:])


def _rank_order(row: Row) -> tuple:
    place = row["video"], row["video_start"], row["query_start"]
    programmes = row["video_programme"] or 0, row["query_programme"] or 0
    return row["query"], -row["score"], place, programmes


def _tidy(value: Any) -> Any:
    """Without the last digits, which differ between processors and would decide tied ranks."""
    if isinstance(value, np.generic):
        value = value.item()
    return round(value, 4) if isinstance(value, float) else value


def _columns(match: Match) -> Row:
    row: Row = vars(match) | {"speed": match.speed}
    for side in ("query", "video"):
        box = row.pop(f"{side}_box") or [None] * len(Box._fields)
        row |= {f"{side}_{edge}": at for edge, at in zip(Box._fields, box, strict=True)}
    return {name: _tidy(value) for name, value in row.items()}


def file_rows(stock: Stock, overrides: Mapping[str, Row]) -> list[Row]:
    """`overrides` gives the columns that the search has changed, by path."""
    source = stock.source
    rows = {
        path: {"status": status, "reason": reason}
        for path, status, reason in _without_content(stock)
    }
    for content_id, file, programmes in stock.entries():
        modified = _EPOCH + timedelta(seconds=min(max(file.modified, 0), 2**36))
        row: Row = {"bytes": file.size, "content_id": content_id, "modified": modified}
        row["status"], row["reason"] = _status(programmes)
        if waiting := source.unreadable.get(file.path):
            row["reason"] = postponed(waiting)
        if (largest := programmes[0].entry) and largest.facts:
            row |= largest.facts._asdict() | {"seconds": _tidy(largest.facts.seconds)}
            row |= _stream_columns(programmes)
        rows[file.path] = row | overrides.get(file.path, {})
    return [row | {"path": path, "role": source.role} for path, row in sorted(rows.items())]


def _status(programmes: list[Stored]) -> tuple[str, str | None]:
    """With its reason. Of several programmes, the first that has a fault is named."""
    lost = "failed", postponed("its fingerprints did not reach the store")
    verdicts = [e.verdict() if e and e.is_complete else lost for _, _, e in programmes]
    largest = programmes[0].entry
    if len(programmes) == 1 or not (largest and largest.streams):
        return verdicts[0]
    is_read = any(status in ("ok", "partial") for status, _ in verdicts)
    for stored, (status, reason) in zip(programmes, verdicts, strict=True):
        if status in ("partial", "failed"):
            number = stored.programme or largest.streams.programme
            return "partial" if is_read else "failed", f"programme {number}: {reason}"
    return verdicts[0]


def _stream_columns(programmes: list[Stored]) -> Row:
    """The picture of the largest programme, and the tracks of all."""
    each = [entry.streams for _, _, entry in programmes if entry and entry.streams]
    if not each:
        return {}
    sound = {stream for streams in each for stream in streams.sound}
    subtitles = {stream for streams in each for stream in streams.subtitles}
    captions = ["closed captions"] * any(streams.has_captions for streams in each)
    return {
        "frame_rate": _tidy(each[0].frame_rate),
        "bit_depth": each[0].bit_depth,
        "hdr": each[0].is_hdr,
        "sound_tracks": list(map(_in_words, sorted(sound))),
        "subtitle_tracks": [*map(_in_words, sorted(subtitles)), *captions],
        "programmes": len(programmes),
        "largest_programme": each[0].programme,  # for the history; no column
    }


def _in_words(stream: Stream) -> str:
    channels = counted(stream.channels, "channel") if stream.channels else None
    return ", ".join(filter(None, (stream.codec, channels, stream.language)))


def postponed(why: str) -> str:
    return f"postponed to the next run: {why}"


def _without_content(stock: Stock) -> Iterator[tuple[str, str, str]]:
    listing = stock.source.listing
    yield from ((path, "skipped", why) for path, why in listing.skipped)
    yield from ((path, "failed", f"cannot be listed: {why}") for path, why in listing.unlisted)
    yield from ((path, "failed", postponed(why)) for path, why in stock.source.unreadable.items())


def tally(files: list[Row], stocks: list[Stock]) -> dict[str, Any]:
    """What a `Summary` says of the files."""
    statuses = Counter(row["status"] for row in files)
    problems = [row for row in files if row["reason"] and _needs_attention(row)]
    problems.sort(key=lambda row: row["status"] != "failed")
    return {
        "read": statuses["ok"] + statuses["partial"],
        **{status: statuses[status] for status in ("partial", "failed", "skipped")},
        "fingerprinted": sum(len(stock.decoded) for stock in stocks),
        "postponed": sum(len(stock.source.unreadable) for stock in stocks),
        "problems": [(row["path"], row["reason"]) for row in problems[:_SHOWN]],
    }


def _needs_attention(row: Row) -> bool:
    """Sidecars do not, but a query that is a video and was skipped does."""
    return row["status"] != "skipped" or "seconds" in row


def require_usable(stock: Stock, files: list[Row], had_some: bool = False) -> None:
    """Raise, with the most telling reason, unless at least one file can be searched."""
    if any(row["status"] in ("ok", "partial") for row in files):
        return
    source = stock.source
    first = max(files, key=lambda row: (row["path"] in source.unreadable, _needs_attention(row)))
    lack = _LACKS[source.role]
    example = (
        first["reason"] if first["path"] == source.location else "{path}: {reason}".format(**first)
    )
    kind = UnavailableError if source.unreadable or had_some else UsageError
    raise kind(f"there is {lack} at {source.location} ({example})")
