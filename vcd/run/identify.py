"""Giving each listed file its content id, without opening those that have not changed.

An id comes from a few ranges of bytes. Files that agree in those are read whole, and if they
differ after all, as a damaged copy does, each id gets a dash and a digest of the whole. So does
a file that was written to and kept those ranges, as nothing shows that the rest is as it was.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from vcd.errors import one_line
from vcd.locations import lies_in
from vcd.progress import Meter, Progress
from vcd.run.sources import Source
from vcd.spark.cluster import Cluster
from vcd.spark.packing import as_single_items
from vcd.spark.step import BulkStep, Trouble
from vcd.store.paths import KnownPaths, sampled_id
from vcd.video import NotVideo, VideoFile, content_id, filesystem_of
from vcd.video.source import HASHED_WHOLE

# Rough seconds on one core. Little work is done sooner than Spark would start.
_PER_FILE, _PER_BYTE, _MOST_ON_DRIVER = 0.002, 2e-9, 4.0


@dataclass
class Digesting(BulkStep):
    digest: Callable[[str], str]

    def work(self, item: list[str], heartbeat: Callable[[], None]) -> list[str | Trouble]:
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(self._attempt, item))

    def _attempt(self, path: str) -> str | Trouble:
        try:
            return self.digest(path)
        except (OSError, NotVideo) as error:
            return Trouble("storage", one_line(error))


def whole_digest(path: str) -> str:
    filesystem, within = filesystem_of(path)
    digest = hashlib.sha256()
    with filesystem.open_input_file(within) as file:
        while block := file.read(1 << 22):
            digest.update(block)
    return digest.hexdigest()[:16]


def identify(
    sources: list[Source], known: KnownPaths, cluster: Cluster, progress: Progress
) -> bool:
    """Fill in each source's `files` and bring `known` up to date. Returns whether that changed.

    A known file that cannot be read or listed just now is taken to be as it was.
    """
    unreadable: dict[str, str] = {}
    meter = Meter(progress, "identify")

    def digests(digest: Callable[[str], str], work: list[tuple[str, float]]) -> dict[str, str]:
        paths, step = [path for path, _ in work], Digesting(digest)
        if (cost := sum(cost for _, cost in work)) <= _MOST_ON_DRIVER:
            results = step.work(paths, lambda: None)
        else:
            meter.total += cost
            results = cluster.map(step, as_single_items(cluster.tasks(work)), meter)
        found = dict(zip(paths, results, strict=True))
        unreadable.update({path: r.reason for path, r in found.items() if isinstance(r, Trouble)})
        return {path: result for path, result in found.items() if isinstance(result, str)}

    listed = {file.path: file for source in sources for file in source.listing.files}
    changed = [path for path, file in listed.items() if path not in known or known[path][0] != file]
    new = digests(content_id, [(path, _PER_FILE) for path in changed])

    contested = {sampled_id(content) for _, content in known.values() if "-" in content}
    rewritten = {
        sample
        for path, sample in new.items()
        if path in known and known[path][1] == sample and listed[path].size > HASHED_WHOLE
    }
    twins = _twins(new, listed, known, contested | rewritten)
    doubted = [path for paths, _ in twins.values() for path in paths]
    wholes = digests(whole_digest, [(path, _PER_BYTE * listed[path].size) for path in doubted])
    for sample, (paths, like_the_first) in twins.items():
        is_vouched_for = paths[0] not in new and paths[0] in wholes  # by an untouched twin
        differ = len({wholes[path] for path in paths if path in wholes}) > 1
        if differ or sample in contested or (sample in rewritten and not is_vouched_for):
            wholes |= {path: wholes[paths[0]] for path in like_the_first if paths[0] in wholes}
            new |= {p: f"{sample}-{wholes[p]}" for p in paths + like_the_first if p in wholes}
    known |= {
        path: (listed[path], content) for path, content in new.items() if path not in unreadable
    }

    left = [_settle(source, known, listed, unreadable) for source in sources]
    return bool(changed) or any(left)


def _twins(
    new: dict[str, str], listed: dict[str, VideoFile], known: KnownPaths, contested: set[str]
) -> dict[str, tuple[list[str], list[str]]]:
    """By sampled id: the files to read whole, and those known to equal the first of them."""
    newcomers, settled = defaultdict(list), defaultdict(list)
    for path, sample in new.items():
        newcomers[sample].append(path)
    for path, (_, content) in known.items():
        if content in newcomers and path in listed and path not in new:
            settled[content].append(path)
    return {
        sample: (settled[sample][:1] + paths, settled[sample][1:])
        for sample, paths in newcomers.items()
        if len(paths) > 1 or sample in settled or sample in contested
    }


def _settle(
    source: Source, known: KnownPaths, listed: dict[str, VideoFile], unreadable: dict[str, str]
) -> bool:
    """Group the source's files by content, and forget those that left. Returns whether any did."""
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
        file, content = known[path]
        source.files.setdefault(content, []).append(file)
    return bool(missing)
