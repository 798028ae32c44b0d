"""Bringing the store up to date with a source, and saying what came of each file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from vcd.methods.stretches import stretches
from vcd.pipeline.fingerprint_step import Fingerprinting, Reading
from vcd.pipeline.opening import Target
from vcd.pipeline.sources import Source
from vcd.progress import Meter
from vcd.spark.cluster import Cluster
from vcd.storage.catalog import HEADER, Catalog, Entry, Facts, Outcome, programme_key
from vcd.storage.listing import VideoFile
from vcd.storage.shelf import Shelf

# Rough seconds on one core. They only share out work, so their ratios are what matters.
_PER_OPEN, _PER_BYTE, _PER_SECOND, _PER_PIXEL_SECOND = 0.1, 1e-7, 0.006, 1.5e-8
_QUERY_FACTOR = 4  # queries are sampled more densely
_DEAREST_UNOPENED = 30.0  # a larger file is probably long, and then it is only probed

Task = tuple[str, str, int | None]  # a path, a key and a part


@dataclass(frozen=True, slots=True)
class Content:
    """A programme that has fingerprints, and every file that holds it. Most files have one."""

    id: str
    files: list[VideoFile]
    facts: Facts
    stretches: list[Outcome]
    is_damaged: bool = False

    @property
    def size(self) -> int:
        return sum(stretch.size for stretch in self.stretches)

    @property
    def programme(self) -> int | None:
        """Its number, if the file has several."""
        return self.facts.streams.programme if self.facts.streams else None

    def target(self, file: VideoFile) -> Target:
        return Target(file.path, self.id, self.facts.probe)


class Stored(NamedTuple):
    """What the store holds of one programme of a file."""

    key: str
    programme: int | None  # None for the largest
    entry: Entry | None


@dataclass
class Stock:
    """A source, with what the store holds of it."""

    source: Source
    catalog: Catalog
    decoded: set[str] = field(default_factory=set)  # paths that this run read

    def stored(self, content_id: str, file: VideoFile) -> list[Stored]:
        """The largest programme, and then those that reading it has shown."""
        key = self.source.store_key(content_id)
        largest = self.catalog.find(key, file.path)
        others = largest.streams.other_programmes if largest and largest.streams else ()
        keys = {number: programme_key(key, number) for number in others}
        further = (Stored(own, n, self.catalog.find(own, file.path)) for n, own in keys.items())
        return [Stored(key, None, largest), *further]

    def entries(self) -> Iterator[tuple[str, VideoFile, list[Stored]]]:
        for content_id, files in self.source.files.items():
            for file in files:
                yield content_id, file, self.stored(content_id, file)

    def contents(self) -> dict[str, Content]:
        """By a key that changes whenever more or less of the content has been read."""
        contents: dict[str, Content] = {}
        for content_id, file, programmes in self.entries():
            usable = [
                (key, entry, entry.facts)
                for key, _, entry in programmes
                if entry and entry.facts and entry.is_complete and entry.read()
            ]
            for key, entry, facts in usable:
                read, is_damaged = entry.read(), not entry.is_flawless
                version = f"{key}/{entry.modified}/{len(read)}" if is_damaged else key
                if version not in contents:
                    told = _with_unread(facts, len(programmes) - len(usable))
                    contents[version] = Content(content_id, [], told, read, is_damaged)
                contents[version].files.append(file)
        return contents


def _with_unread(facts: Facts, programmes: int) -> Facts:
    if not (programmes and facts.streams):
        return facts
    unread = facts.streams.unread_pictures + programmes
    return facts._replace(streams=facts.streams._replace(unread_pictures=unread))


def fingerprint(source: Source, shelf: Shelf, cluster: Cluster, meter: Meter) -> Stock:
    """Short files are done in the first round, and the stretches of long ones in the second."""
    stock = Stock(source, shelf.catalog(source.fingerprinted_as))
    step = Fingerprinting(shelf, source.fingerprinted_as, source.location)
    factor = _QUERY_FACTOR if source.fingerprinted_as == "query" else 1
    tried: set[Task] = set()
    while work := list(_outstanding(stock, tried)):
        tried |= {(reading.target.path, reading.key, reading.part) for reading, _ in work}
        meter.total = meter.done + factor * sum(cost for _, cost in work)
        work = [
            (r, factor * (cost if r.span else min(cost, _DEAREST_UNOPENED))) for r, cost in work
        ]
        work.sort(key=lambda entry: -entry[1])
        postponed = dict(cluster.map(step, cluster.tasks(work), meter))
        stock.decoded |= {r.target.path for r, _ in work if r.part != HEADER} - postponed.keys()
        source.unreadable |= postponed
        stock.catalog.refresh()
    if tried:
        meter.reach(meter.total)
    if source.unreadable:
        source.check_reachable()
    return stock


def _outstanding(stock: Stock, tried: set[Task]) -> Iterator[tuple[Reading, float]]:
    """What to read next, from one file of each content."""
    for content_id, files in stock.source.files.items():
        for file in sorted(files, key=lambda file: -file.modified):
            if file.path in stock.source.unreadable:
                continue
            # A stretch that crashed in this run waits for the next, whichever file it came from.
            if fresh := [
                (reading, cost)
                for stored in stock.stored(content_id, file)
                for reading, cost in _readings(content_id, file, stored)
                if not _was_tried(reading, files if reading.attempt > 1 else [file], tried)
            ]:
                yield from fresh
                break


def _was_tried(reading: Reading, files: list[VideoFile], tried: set[Task]) -> bool:
    return any((file.path, reading.key, reading.part) in tried for file in files)


def _readings(content_id: str, file: VideoFile, stored: Stored) -> Iterator[tuple[Reading, float]]:
    key, programme, entry = stored
    target = Target(file.path, content_id, programme=programme)
    unopened = _PER_OPEN + _PER_BYTE * file.size
    # The trouble may have been the machine's, so touching a file asks for another try.
    if entry is None or (file.modified > entry.modified and not _is_sound_so_far(entry)):
        yield Reading(target, key, file.modified), unopened
        return
    spans = stretches(entry.facts.cuts, entry.facts.seconds) if entry.facts else []
    for part in entry.outstanding():
        attempt = 1 + (entry.outcomes[part].attempt if part in entry.outcomes else 0)
        if part is None or entry.facts is None:
            yield Reading(target, key, entry.modified, attempt), unopened
            continue
        facts = entry.facts
        span = None if part == HEADER else spans[part]
        seconds = span[1] - span[0] if span else 0.0
        cost = seconds * (_PER_SECOND + _PER_PIXEL_SECOND * facts.width * facts.height)
        probed = target._replace(probe=facts.probe)
        yield Reading(probed, key, entry.modified, attempt, part, span), _PER_OPEN + cost


def _is_sound_so_far(entry: Entry) -> bool:
    return all(o.status == "ok" and not o.damage for o in entry.outcomes.values())
