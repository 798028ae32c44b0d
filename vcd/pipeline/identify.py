"""Giving each listed file its content id, without opening those that have not changed.

A new video is hashed whole. So are the known files that it equals, as one may have rotted since.
A file that format 1 fingerprinted under a bare id stays unread while no other could be meant.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from vcd.errors import one_line
from vcd.media.errors import NotVideo
from vcd.media.identity import full_id, glance
from vcd.pipeline.sources import Source
from vcd.progress import Meter, Progress
from vcd.spark.cluster import Cluster
from vcd.spark.packing import as_single_items
from vcd.spark.step import BulkStep, Trouble
from vcd.storage.listing import VideoFile, list_files
from vcd.storage.locations import lies_in
from vcd.storage.owners import Owners
from vcd.storage.paths import Known, KnownPaths

T = TypeVar("T")

# Rough seconds on one core. Little work is done sooner than Spark would start.
_PER_FILE, _PER_BYTE, _MOST_ON_DRIVER = 0.002, 2e-9, 4.0


@dataclass
class Examining(BulkStep):
    examine: Callable[[str], Any]

    def work(self, item: list[str], heartbeat: Callable[[], None]) -> list:
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(self._attempt, item))

    def _attempt(self, path: str) -> Any:
        try:
            return self.examine(path)
        except (OSError, NotVideo) as error:
            return Trouble("storage", one_line(error))


@dataclass
class _Reader:
    cluster: Cluster
    meter: Meter
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by path

    def each(
        self, examine: Callable[[str], T], files: Iterable[VideoFile], per_byte: float = 0.0
    ) -> dict[str, T]:
        """By path, for those that can be read."""
        work = [(file.path, _PER_FILE + per_byte * file.size) for file in files]
        paths, step = [path for path, _ in work], Examining(examine)
        if (cost := sum(cost for _, cost in work)) <= _MOST_ON_DRIVER:
            results = step.work(paths, lambda: None)
        else:
            self.meter.total += cost
            results = self.cluster.map(step, as_single_items(self.cluster.tasks(work)), self.meter)
        found = dict(zip(paths, results, strict=True))
        self.unreadable |= {p: r.reason for p, r in found.items() if isinstance(r, Trouble)}
        return {path: result for path, result in found.items() if not isinstance(result, Trouble)}

    def hashed(self, files: list[Known]) -> KnownPaths:
        """One that cannot be read is doubted."""
        ids = self.each(full_id, (each.file for each in files), _PER_BYTE)
        return {
            file.path: Known(file, ids.get(file.path, before), is_doubted=file.path not in ids)
            for file, before, _ in files
        }


def identify(
    sources: list[Source], known: KnownPaths, owners: Owners, cluster: Cluster, progress: Progress
) -> None:
    """Fill in each source's `files`, and bring `known` and `owners` up to date.

    A known file that cannot be read or listed just now is taken to be as it was.
    """
    reader = _Reader(cluster, Meter(progress, "identify"))
    listed = {file.path: file for source in sources for file in source.listing.files}
    now = {path: known[path] for path in listed if path in known and known[path][0] == listed[path]}
    new = reader.each(glance, (file for path, file in listed.items() if path not in now))
    for path, (sample, may_be_video) in new.items():
        arrival = Known(listed[path], sample)
        now[path] = arrival._replace(
            is_doubted=arrival.is_bare and may_be_video and sample not in owners
        )
    now |= _owners_elsewhere(now, known, owners, sources, reader)

    doubted = [each for each in now.values() if each.is_doubted]
    hashed = reader.hashed(list({*doubted, *_unproven_owners(now, known, owners)}))
    now |= hashed
    arrived = {now[path].content_id for path in new if not now[path].is_bare}
    unread = now.keys() - new.keys() - hashed.keys()
    hashed |= reader.hashed([now[path] for path in unread if now[path].content_id in arrived])
    now |= hashed
    for sample, files in _by_sample(now, {each.sample for each in hashed.values()}).items():
        if sample in owners:
            owners[sample] = owners[sample].settled_by(files)

    known |= {path: each for path, each in now.items() if not (each.is_doubted and path in new)}
    for source in sources:
        _settle(source, known, owners, listed, reader.unreadable)


def _by_sample(files: KnownPaths, samples: Container[str]) -> dict[str, list[Known]]:
    groups = defaultdict(list)
    for each in files.values():
        if each.sample in samples:
            groups[each.sample].append(each)
    return groups


def _owners_elsewhere(
    now: KnownPaths, known: KnownPaths, owners: Owners, sources: list[Source], reader: _Reader
) -> KnownPaths:
    """The files outside the sources that share a bare id with one inside. Forgets any gone."""
    shared = {each.sample for each in now.values() if each.is_bare and each.sample in owners}
    outside = {
        path: each
        for path, each in known.items()
        if each.content_id in shared
        and path not in now
        and not any(lies_in(path, source.location) for source in sources)
    }
    listings = reader.each(list_files, (each.file for each in outside.values()))
    for path, each in outside.items():
        if path not in listings or listings[path].files != [each.file]:
            del known[path]
    return {path: each for path, each in outside.items() if path in known}


def _unproven_owners(now: KnownPaths, known: KnownPaths, owners: Owners) -> Iterator[Known]:
    """The files with an id of format 1, but for one that is alone and has its owner's time."""
    contested = {each.sample for each in known.values() if each.is_doubted or not each.is_bare}
    for sample, files in _by_sample(now, owners).items():
        if len(files) > 1 or sample in contested or not owners[sample].is_told_by(files):
            yield from (each for each in files if each.is_bare)


def _settle(
    source: Source,
    known: KnownPaths,
    owners: Owners,
    listed: dict[str, VideoFile],
    unreadable: dict[str, str],
) -> None:
    """Group the source's files by content, and forget those that left."""
    present = {file.path for file in source.listing.files}
    source.unreadable = {path: why for path, why in unreadable.items() if path in present}
    missing = [path for path in known if path not in present and lies_in(path, source.location)]
    for path in missing:
        hidden = (why for folder, why in source.listing.unlisted if lies_in(path, folder))
        if why := next(hidden, None):
            source.unreadable[path] = why
            present.add(path)
        elif path not in listed:  # the other source may list a file that this one skips
            del known[path]
    for path in sorted(present & known.keys()):
        each = known[path]
        if owner := owners.get(each.sample):
            if each.is_bare and not owner.may_be(each):
                continue  # it could not be hashed, and the fingerprints may be another file's
            if owner.content_id == each.content_id:
                source.inherited[each.content_id] = each.sample
        source.files.setdefault(each.content_id, []).append(each.file)
