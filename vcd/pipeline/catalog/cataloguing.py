"""Setting a content's files beside its rows in the store: what is known, and what is to be read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from vcd.digests import digest
from vcd.match import EvidenceKind
from vcd.pipeline.catalog.file_facts import Readings, file_facts, with_sound
from vcd.pipeline.catalog.format_1 import inherited_rows
from vcd.pipeline.catalog.growth import with_known_stretches
from vcd.pipeline.catalog.rows import (
    Copies,
    FileFacts,
    FileVisit,
    Fingerprinted,
    FingerprintedSound,
    IdenticalFile,
    Reading,
    Stretch,
)
from vcd.results.programme import Programme
from vcd.storage.batches import HEADER, StoredRow
from vcd.storage.readings import LatestReading

# Rough seconds on one core. They only share out work, so their ratios are what matters.
_PER_OPEN, _PER_BYTE, _PER_SECOND, _PER_PIXEL_SECOND = 0.1, 1e-7, 0.006, 1.5e-8
_QUERY_FACTOR = 4  # queries are sampled more densely
_SOUND_FACTOR = 0.25
_DEAREST_UNOPENED = 30.0  # a larger file is probably long, and then it is only probed
_FILES_TRIED = 3  # of those that hold one content


CatalogRow = FileFacts | Fingerprinted | FileVisit
Rows = dict[str, list[StoredRow]]  # by key
ROW_TYPES: dict[EvidenceKind, type[Fingerprinted]] = {
    "picture": Fingerprinted,
    "sound": FingerprintedSound,
}


@dataclass(frozen=True)
class Cataloguing:
    """Called with the files and the rows that share a sample, as format 1 knew nothing more."""

    run: str
    decoder: str
    kinds: tuple[EvidenceKind, ...]  # of the lists of rows

    def __call__(self, files: list[Copies], *stored: list[StoredRow]) -> Iterator[CatalogRow]:
        contents = defaultdict(list)
        for copies in files:
            contents[copies.content_id].append(copies)
        rows: dict[EvidenceKind, Rows] = {kind: defaultdict(list) for kind in self.kinds}
        for by_key, own in zip(rows.values(), stored, strict=True):
            for row in own:
                by_key[row.description.key].append(row)
            for key, inherited in inherited_rows(by_key, contents):
                by_key[key] += inherited
        for same in contents.values():
            yield from self._content(sorted(same, key=lambda each: each.first), rows)

    def _content(self, files: list[Copies], rows: dict[EvidenceKind, Rows]) -> Iterator[CatalogRow]:
        programmes: dict[str, Fingerprinted] = {}
        work: list[Reading] = []
        may_read = sum(copies.postponed for copies in files) < _FILES_TRIED
        is_counted = False
        for copies in sorted(files, key=lambda each: -(each.newest or each.first).modified):
            by_kind, facts = _readings_of(copies, rows), []
            for kind, readings in by_kind.items():
                searched = dict(_usable(kind, files, readings))
                programmes |= {each.key: each for each in searched.values()}
                facts.append(file_facts(files[0], copies, readings, searched))
            known = [each for readings in by_kind.values() for each in readings.values() if each]
            done = [row.description for each in known for row in each.rows]
            is_decoded = any(row.run == self.run and row.part != HEADER for row in done)
            yield reduce(with_sound, facts)._replace(
                is_decoded=is_decoded and not is_counted,
                may_be_retried=any(each.outstanding("", self.decoder) for each in known),
            )
            is_counted |= is_decoded
            if may_read and copies.newest and not work:
                for kind, readings in by_kind.items():
                    for number, reading in readings.items():
                        due = self._outstanding(kind, copies, copies.newest, number, reading)
                        work += with_known_stretches(due, copies, rows[kind])
        yield from programmes.values()
        yield from _visits(files[0].side == "query", work)

    def _outstanding(
        self,
        kind: EvidenceKind,
        copies: Copies,
        file: IdenticalFile,
        number: int | None,
        known: LatestReading | None,
    ) -> Iterator[Reading]:
        is_query, key = copies.side == "query", _store_key(copies.content_id, number)
        factor = _SOUND_FACTOR if kind == "sound" else _QUERY_FACTOR if is_query else 1
        cost = factor * min(_PER_OPEN + _PER_BYTE * copies.size, _DEAREST_UNOPENED)
        names = file.path, copies.content_id, copies.extension, key, number, copies.size
        whole = Reading(kind, *names, file.modified, cost)
        # The trouble may have been the machine's, so touching a file asks for another try.
        if known is None or (file.modified > known.modified and not known.is_sound_so_far):
            yield whole
            return
        whole = whole._replace(modified=known.modified)
        for part in known.outstanding(self.run, self.decoder):
            whole = whole._replace(is_retry=part in known.outcomes)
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


def _visits(is_query: bool, work: list[Reading]) -> Iterator[FileVisit]:
    """What has crashed is read alone, so that it takes nothing else with it."""
    together = defaultdict(list)
    for reading in work:
        together[reading.key, reading.part, reading.is_retry and reading.evidence].append(reading)
    for own in together.values():
        yield FileVisit(is_query, own[0].path, own[0].part, sum(each.cost for each in own), own)


def _readings_of(copies: Copies, rows: dict[EvidenceKind, Rows]) -> dict[EvidenceKind, Readings]:
    def latest(kind: EvidenceKind, number: int | None) -> LatestReading | None:
        key = _store_key(copies.content_id, number)
        found = (rows[kind].get(key), rows[kind].get(f"{key}.{copies.extension}"))
        readings = [LatestReading(each) for each in found if each]
        return max(readings, key=lambda each: (each.is_flawless, each.modified), default=None)

    first, *further = rows
    largest = latest(first, None)
    others = largest.streams.other_programmes if largest and largest.streams else ()
    readings: Readings = {None: largest}
    readings.update((number, latest(first, number)) for number in others)
    heard = [n for n, each in readings.items() if not (each and each.streams) or each.streams.sound]
    by_kind: dict[EvidenceKind, Readings] = {first: readings}
    by_kind.update((kind, {n: latest(kind, n) for n in heard}) for kind in further if heard)
    return by_kind


def _usable(
    kind: EvidenceKind, files: list[Copies], readings: Readings
) -> Iterator[tuple[int | None, Fingerprinted]]:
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
        key = f"{_store_key(content_id, number)}@{digest([kind, *(each.id for each in stretches)])}"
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
            has_sound=bool(streams and streams.sound),
            size=None if first.is_postponed else files[0].size,
            grown_from=tuple(max(copies.grown_from or [] for copies in files)),
        )
        roles = sorted({role for copies in files for role in copies.roles})
        size = sum(stretch.bytes for stretch in stretches)
        yield position, ROW_TYPES[kind](key, side, roles, size, programme, stretches)
