"""Bringing the store up to date with a source, and saying what came of each file."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from vcd.methods.stretches import stretches
from vcd.progress import Meter
from vcd.run.fingerprint_step import Fingerprinting, Reading
from vcd.run.opening import Target
from vcd.run.sources import Source
from vcd.spark.cluster import Cluster
from vcd.store.catalog import Catalog, Entry, Facts, Outcome
from vcd.store.shelf import Shelf
from vcd.video import VideoFile

# Rough seconds on one core. They only share out work, so their ratios are what matters.
_PER_OPEN, _PER_BYTE, _PER_SECOND, _PER_PIXEL_SECOND = 0.1, 1e-7, 0.006, 1.5e-8
_QUERY_FACTOR = 4  # queries are sampled more densely
_DEAREST_UNOPENED = 30.0  # a larger file is probably long, and then it is only probed


@dataclass(frozen=True, slots=True)
class Content:
    """Bytes that have fingerprints, and every file that holds them."""

    id: str
    files: list[VideoFile]
    facts: Facts
    stretches: list[Outcome]

    @property
    def size(self) -> int:
        return sum(stretch.size for stretch in self.stretches)


@dataclass
class Stock:
    """A source, with what the store holds of it."""

    source: Source
    catalog: Catalog
    decoded: set[str] = field(default_factory=set)  # paths that this run read

    def entries(self) -> Iterator[tuple[str, VideoFile, Entry | None]]:
        for content_id, files in self.source.files.items():
            for file in files:
                yield content_id, file, self.catalog.find(content_id, file.path)

    def contents(self) -> dict[str, Content]:
        """By a key that changes whenever more or less of the content has been read."""
        contents: dict[str, Content] = {}
        for content_id, file, entry in self.entries():
            if entry and entry.facts and entry.is_complete and (read := entry.read()):
                key = content_id
                if not entry.is_flawless:
                    key += f"/{entry.modified}/{len(read)}"
                content = contents.setdefault(key, Content(content_id, [], entry.facts, read))
                content.files.append(file)
        return contents


def fingerprint(source: Source, shelf: Shelf, cluster: Cluster, meter: Meter) -> Stock:
    """Short files are done in the first round, and the stretches of long ones in the second."""
    stock = Stock(source, shelf.catalog(source.fingerprinted_as))
    step = Fingerprinting(shelf, source.fingerprinted_as, source.location)
    factor = _QUERY_FACTOR if source.fingerprinted_as == "query" else 1
    tried: set[tuple[str, int | None]] = set()
    while work := list(_outstanding(stock, tried)):
        tried |= {(reading.target.path, reading.part) for reading, _ in work}
        meter.total = meter.done + factor * sum(cost for _, cost in work)
        work = [
            (r, factor * (cost if r.span else min(cost, _DEAREST_UNOPENED))) for r, cost in work
        ]
        work.sort(key=lambda entry: -entry[1])
        postponed = dict(cluster.map(step, cluster.tasks(work), meter))
        stock.decoded |= {reading.target.path for reading, _ in work} - postponed.keys()
        source.unreadable |= postponed
        stock.catalog.refresh()
    if tried:
        meter.reach(meter.total)
    if source.unreadable:
        source.check_reachable()
    return stock


def _outstanding(
    stock: Stock, tried: set[tuple[str, int | None]]
) -> Iterator[tuple[Reading, float]]:
    """What to read next, from one file of each content."""
    for content_id, files in stock.source.files.items():
        for file in sorted(files, key=lambda file: -file.modified):
            if file.path in stock.source.unreadable:
                continue
            entry = stock.catalog.find(content_id, file.path)
            readings = list(_readings(Target(file.path, content_id), file, entry))
            # A stretch that crashed in this run waits for the next, whichever file it came from.
            if fresh := [
                (reading, cost)
                for reading, cost in readings
                if (file.path, reading.part) not in tried
                and not (reading.attempt > 1 and _was_tried(files, reading.part, tried))
            ]:
                yield from fresh
                break


def _was_tried(
    files: list[VideoFile], part: int | None, tried: set[tuple[str, int | None]]
) -> bool:
    return any((file.path, part) in tried for file in files)


def _readings(
    target: Target, file: VideoFile, entry: Entry | None
) -> Iterator[tuple[Reading, float]]:
    unopened = _PER_OPEN + _PER_BYTE * file.size
    # A downloader may reserve a file's full size and fill it in, which its id need not show.
    if entry is None or (file.modified > entry.modified and not _is_sound_so_far(entry)):
        yield Reading(target, file.modified), unopened
        return
    spans = stretches(entry.facts.cuts, entry.facts.seconds) if entry.facts else []
    for part in entry.outstanding():
        attempt = 1 + (entry.outcomes[part].attempt if part in entry.outcomes else 0)
        if part is None or entry.facts is None:
            yield Reading(target, entry.modified, attempt), unopened
            continue
        facts = entry.facts
        start, end = span = spans[part]
        cost = (end - start) * (_PER_SECOND + _PER_PIXEL_SECOND * facts.width * facts.height)
        probed = target._replace(probe=facts.probe)
        yield Reading(probed, entry.modified, attempt, part, span), _PER_OPEN + cost


def _is_sound_so_far(entry: Entry) -> bool:
    return all(o.status == "ok" and not o.damage for o in entry.outcomes.values())
