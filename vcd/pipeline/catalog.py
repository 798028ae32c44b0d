"""Setting a content's files beside its rows in the store: what is known, and what is to be read."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from vcd.digests import digest
from vcd.media.streams import Stream, Streams
from vcd.methods.protocol import Role
from vcd.results.programme import Programme
from vcd.spans import Span
from vcd.storage.batches import HEADER, StoredRow
from vcd.storage.readings import LatestReading
from vcd.storage.table import Place
from vcd.wording import counted

POSTPONED = "postponed to the next run: "
# Rough seconds on one core. They only share out work, so their ratios are what matters.
_PER_OPEN, _PER_BYTE, _PER_SECOND, _PER_PIXEL_SECOND = 0.1, 1e-7, 0.006, 1.5e-8
_QUERY_FACTOR = 4  # queries are sampled more densely
_DEAREST_UNOPENED = 30.0  # a larger file is probably long, and then it is only probed
_FILES_TRIED = 3  # of those that hold one content


class Copy(NamedTuple):
    """The least of identical files is the one to keep."""

    is_postponed: bool
    is_expendable: bool  # not named by --keep
    is_link: bool
    modified: float
    path: str


class Copies(NamedTuple):
    """The files with one content and extension. Whether one that does not open has failed, or is
    no video, depends on its extension.
    """

    side: Role
    content_id: str
    extension: str
    size: int
    roles: list[str]
    files: int
    postponed: int
    first: Copy
    newest: Copy | None  # that is not postponed
    name: str
    real_paths: tuple[str, str]  # the least and the greatest
    times: list[float]  # if its id is longer than a sample


class Reading(NamedTuple):
    """A stretch to fingerprint; or, with no `part`, a file to probe and fingerprint if short."""

    is_query: bool
    path: str
    content_id: str
    extension: str
    key: str  # in the store
    programme: int | None  # None for the largest
    modified: float
    cost: float
    probe: Place | None = None
    part: int | None = None
    span: Span | None = None
    stretches: tuple[Place, ...] = ()  # for the part `HEADER`


class Stretch(NamedTuple):
    id: str
    start: float
    end: float
    bytes: int
    place: Place


class Fingerprinted(NamedTuple):
    key: str
    side: Role
    roles: list[str]
    bytes: int
    programme: Programme
    stretches: list[Stretch]


class Searched(NamedTuple):
    """One of a file's programmes, as a row of `matches` names it."""

    key: str
    number: int | None
    is_largest: bool
    seconds: float


class FileFacts(NamedTuple):
    """What `files` says of some `Copies`: the picture of the largest programme, and all tracks."""

    side: Role
    content_id: str
    extension: str
    first_path: str
    searched: list[Searched]
    is_decoded: bool  # by this run
    may_be_retried: bool  # by the next
    status: str
    reason: str | None
    seconds: float | None = None
    width: int | None = None
    height: int | None = None
    codec: str | None = None
    recorded_at: datetime | None = None
    frame_rate: float | None = None
    bit_depth: int | None = None
    hdr: bool | None = None
    sound_tracks: list[str] | None = None
    subtitle_tracks: list[str] | None = None
    programmes: int | None = None


Row = FileFacts | Fingerprinted | Reading
#: By programme, with None for the largest, which comes first.
Readings = dict[int | None, LatestReading | None]


@dataclass(frozen=True)
class Cataloguing:
    """Called with the files and the rows that share a sample, as format 1 knew nothing more."""

    run: str
    decoder: str

    def __call__(self, files: list[Copies], stored: list[StoredRow]) -> Iterator[Row]:
        by_key, contents = defaultdict(list), defaultdict(list)
        for row in stored:
            by_key[row.description.key].append(row)
        for copies in files:
            contents[copies.content_id].append(copies)
        for key, rows in _inherited(by_key, contents):
            by_key[key] += rows
        for own in contents.values():
            yield from self._content(sorted(own, key=lambda each: each.first), by_key)

    def _content(self, files: list[Copies], rows: dict[str, list[StoredRow]]) -> Iterator[Row]:
        programmes: dict[str, Fingerprinted] = {}
        work: list[Reading] = []
        may_read = sum(copies.postponed for copies in files) < _FILES_TRIED
        is_counted = False
        for copies in sorted(files, key=lambda each: -(each.newest or each.first).modified):
            readings = _readings_of(copies, rows)
            searched = dict(_usable(files, readings))
            programmes |= {each.key: each for each in searched.values()}
            done = [row.description for each in readings.values() if each for row in each.rows]
            is_decoded = any(row.run == self.run and row.part != HEADER for row in done)
            is_open = any(each and each.outstanding("", self.decoder) for each in readings.values())
            flags = is_decoded and not is_counted, is_open
            yield _file_facts(files[0], copies, readings, searched, flags)
            is_counted |= is_decoded
            if may_read and copies.newest and not work:
                for number, reading in readings.items():
                    work += self._outstanding(copies, copies.newest, number, reading)
        yield from programmes.values()
        yield from work

    def _outstanding(
        self, copies: Copies, file: Copy, number: int | None, known: LatestReading | None
    ) -> Iterator[Reading]:
        is_query = copies.side == "query"
        factor, key = _QUERY_FACTOR if is_query else 1, _store_key(copies.content_id, number)
        cost = factor * min(_PER_OPEN + _PER_BYTE * copies.size, _DEAREST_UNOPENED)
        names = file.path, copies.content_id, copies.extension, key, number
        whole = Reading(is_query, *names, file.modified, cost)
        # The trouble may have been the machine's, so touching a file asks for another try.
        if known is None or (file.modified > known.modified and not known.is_sound_so_far):
            yield whole
            return
        whole = whole._replace(modified=known.modified)
        for part in known.outstanding(self.run, self.decoder):
            if part is None or known.facts is None:
                yield whole
                continue
            facts, reading = known.facts.description, whole._replace(probe=known.facts.place)
            if part == HEADER:
                places = tuple(row.place for row in known.stretches if is_query)
                yield reading._replace(part=part, cost=_PER_OPEN / 10, stretches=places)
                continue
            start, end = list(pairwise([0.0, *(facts.cuts or ()), facts.seconds or 0.0]))[part]
            rate = _PER_SECOND + _PER_PIXEL_SECOND * (facts.width or 0) * (facts.height or 0)
            cost = factor * (_PER_OPEN + (end - start) * rate)
            yield reading._replace(part=part, span=(start, end), cost=cost)


def _store_key(content_id: str, programme: int | None) -> str:
    return content_id if programme is None else f"{content_id}#{programme}"


def _inherited(
    rows: dict[str, list[StoredRow]], contents: dict[str, list[Copies]]
) -> list[tuple[str, list[StoredRow]]]:
    """Format 1's rows, under the full id of the one content that has the time of the file read.

    The `HEADER` that the content is then given records this for good.
    """
    inherited = []
    for key, old in rows.items():
        sample, extension = re.split(r"(?=\.)|$", key, maxsplit=1)
        for row in (row for row in old if row.description.run is None):
            time = row.description.modified
            heirs = [
                content_id
                for content_id, files in contents.items()
                # Some ways of copying keep whole seconds only.
                if any({time, math.floor(time)} & {*copies.times} for copies in files)
            ]
            for content_id in contents.keys() - {sample}:
                own = [each.description for each in rows.get(content_id + extension, [])]
                has_header = any(d.part == HEADER and d.modified == time for d in own)
                is_read_anew = any(d.seconds is not None for d in own)
                if has_header or (heirs == [content_id] and not is_read_anew):
                    inherited.append((content_id + extension, [row]))
    return inherited


def _readings_of(copies: Copies, rows: dict[str, list[StoredRow]]) -> Readings:
    def latest(number: int | None) -> LatestReading | None:
        key = _store_key(copies.content_id, number)
        found = (rows.get(key), rows.get(f"{key}.{copies.extension}"))
        readings = [LatestReading(each) for each in found if each]
        return max(readings, key=lambda each: (each.is_flawless, each.modified), default=None)

    largest = latest(None)
    others = largest.streams.other_programmes if largest and largest.streams else ()
    return {None: largest, **{number: latest(number) for number in others}}


def _usable(files: list[Copies], readings: Readings) -> Iterator[tuple[int | None, Fingerprinted]]:
    usable = {
        number: (each, each.facts)
        for number, each in readings.items()
        if each and each.facts and each.is_complete and each.stretches and not each.unsearchable
    }
    side, content_id, first = files[0].side, files[0].content_id, files[0].first
    others = (copies.newest.path for copies in files if copies.newest)
    real_paths = {path for copies in files for path in copies.real_paths}
    for position, (reading, (facts, _, probe)) in usable.items():
        stretches = [
            Stretch(id_, row.start or 0.0, row.end or 0.0, row.bytes or 0, place)
            for row, id_, place in reading.stretches
        ]
        streams = reading.streams
        number = streams.programme if streams else None
        key = f"{_store_key(content_id, number)}@{digest([each.id for each in stretches])}"
        programme = Programme(
            *(key, side, content_id, number),
            *(facts.seconds or 0.0, facts.width or 0, facts.height or 0, probe),
            paths=tuple(dict.fromkeys([first.path, *others]))[:_FILES_TRIED],
            name=min(copies.name for copies in files),
            copies=sum(copies.files for copies in files),
            only_file=min(real_paths) if len(real_paths) == 1 else None,
            modified=first.modified,
            is_preferred=not first.is_expendable,
            is_unreadable=first.is_postponed or not streams,
            is_damaged=not reading.is_flawless,
            has_unread_pictures=len(usable) < len(readings)
            or bool(streams and streams.unread_pictures),
        )
        roles = sorted({role for copies in files for role in copies.roles})
        size = sum(stretch.bytes for stretch in stretches)
        yield position, Fingerprinted(key, side, roles, size, programme, stretches)


def _file_facts(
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
