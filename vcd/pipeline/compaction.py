"""Merging the store's small batches, so that daily runs do not pile them up."""

from collections.abc import Callable
from dataclasses import dataclass

from vcd.chunks import chunked
from vcd.progress import Meter, Progress
from vcd.spark.cluster import Cluster
from vcd.spark.step import BulkStep
from vcd.storage.batches import merge_batches
from vcd.storage.catalog import Catalog
from vcd.storage.folder import Folder

MOST_SMALL_BATCHES = 8
_FULL_BYTES = 32 << 20


@dataclass
class Compacting(BulkStep):
    store: Folder
    within: str

    def work(self, item: list[str], heartbeat: Callable[[], None]) -> list:
        # A task that runs again finds some of its batches merged already.
        if batches := [batch for batch in item if self.store.info(batch).is_file]:
            merge_batches(self.store, self.within, batches)
        return []


def compact(store: Folder, catalog: Catalog, cluster: Cluster, progress: Progress) -> None:
    """The catalog's places are void afterwards."""
    sizes = catalog.batches
    small = [batch for batch, size in sizes.items() if size < _FULL_BYTES / 2]
    if len(small) > MOST_SMALL_BATCHES:
        groups = [
            group for group in chunked(small, sizes.__getitem__, _FULL_BYTES) if len(group) > 1
        ]
        meter = Meter(progress, "compact", len(groups))
        cluster.map(Compacting(store, catalog.within), [[(group, 1)] for group in groups], meter)
