"""Joining the store's keys with themselves on Spark, to nominate stretches that may be alike."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from vcd.methods import votes
from vcd.progress import Meter
from vcd.spark.cluster import Cluster
from vcd.spark.packing import as_single_items
from vcd.spark.partitions import Reduce
from vcd.spark.step import BulkStep
from vcd.storage.batches import Place
from vcd.storage.catalog import Outcome
from vcd.storage.shelf import Shelf

_PER_STORED_BYTE = 1e-7  # rough seconds on one core
_PART_BYTES = 32e6  # of fingerprints, whose keys one reducer sorts
_MOST_PARTS = 1 << 16  # as a part holds whole words


@dataclass
class Keying(BulkStep):
    """An item is a list of (place of a stretch, its `votes.OWNER`)."""

    shelf: Shelf
    parts: int

    def work(self, item: list[tuple[Place, tuple]], heartbeat: Callable[[], None]) -> list:
        stretches = self.shelf.read("archive", [place for place, _ in item])
        each = [self.shelf.method.keys(stretch) for stretch in stretches]
        owners = np.array([owner for _, owner in item], votes.OWNER).repeat(list(map(len, each)))
        keys = np.concatenate(each)
        return list(votes.dealt(keys["key"] >> 48, self.parts, keys, owners))


def _meet(
    agree: votes.Agree, parts: int, part: int, shares: list[list[np.ndarray]]
) -> Iterator[tuple]:
    keys, owners = map(np.concatenate, zip(*shares, strict=True))
    hits, compared = votes.hits_among(keys, owners, agree)
    yield 0, (hits[:0], compared)  # the count rides along, to be added up at the end
    yield from ((n, (own, 0)) for n, (own,) in votes.dealt(hits["stretch"], parts, hits))


def _elect(
    partners: int, part: int, shares: list[tuple[np.ndarray, int]]
) -> list[tuple[np.ndarray, int]]:
    hits, compared = zip(*shares, strict=True)
    return [(votes.nominations(np.concatenate(hits), partners), sum(compared))]


def join(
    cluster: Cluster,
    shelf: Shelf,
    stretches: Sequence[tuple[str, Outcome]],
    new: Collection[str],
    meter: Meter,
) -> tuple[np.ndarray, int]:
    """The new videos' nominations, by position in `stretches`; and the comparisons made."""
    numbers: dict[str, int] = {}
    work = [
        (
            (stretch.place, (position, numbers.setdefault(video, len(numbers)), video in new)),
            _PER_STORED_BYTE * (stretch.size + 1000),
        )
        for position, (video, stretch) in enumerate(stretches)
    ]
    work.sort()
    size = sum(stretch.size for _, stretch in stretches)
    parts = min(max(math.ceil(size / _PART_BYTES), cluster.cores), _MOST_PARTS)
    reduces: list[Reduce] = [
        partial(_meet, shelf.method_class.keys_agree, parts),
        partial(_elect, shelf.settings.dedup.partners),
    ]
    meter.total += sum(cost for _, cost in work)
    tasks = as_single_items(cluster.tasks(work))
    elected = cluster.map_reduce(Keying(shelf, parts), tasks, reduces, parts, meter)
    found = np.concatenate([np.empty(0, votes.NOMINATION), *(each for each, _ in elected)])
    return found, sum(compared for _, compared in elected)
