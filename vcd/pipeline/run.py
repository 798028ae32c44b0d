"""What every kind of run begins and ends with."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import partial

from vcd.errors import UnavailableError, UsageError, one_line
from vcd.pipeline.compaction import compact
from vcd.pipeline.fingerprinting import Stock, fingerprint
from vcd.pipeline.identify import identify
from vcd.pipeline.sources import NOUNS, Purpose, Source, list_source
from vcd.pipeline.training import draw_examples
from vcd.progress import Meter, Progress
from vcd.settings import Settings
from vcd.spark.cluster import Cluster
from vcd.storage.folder import Folder
from vcd.storage.ledger import Ledger
from vcd.storage.locations import located
from vcd.storage.owners import open_owners, save_owners
from vcd.storage.ownership import Kind, check_ownership, claimed
from vcd.storage.paths import KnownPaths, load_paths, save_paths
from vcd.storage.shelf import Shelf, digest


@dataclass
class Run:
    settings: Settings
    progress: Progress
    cluster: Cluster
    folders: dict[Kind, Folder]
    sources: dict[Purpose, Source]
    known: KnownPaths
    locks: list[Callable[[], None]]
    started: datetime
    counts: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # by stage

    def open_shelf(self) -> Shelf:
        store = self.folders["store"]
        self._identify(store)
        archive = self.sources["archive"]
        examples = partial(draw_examples, archive, self.settings, self.cluster, self.progress)
        return Shelf.open(store, self.settings, examples)

    def _identify(self, store: Folder) -> None:
        owners = open_owners(store, self.known)
        owners_before, known_before = dict(owners), dict(self.known)
        identify(list(self.sources.values()), self.known, owners, self.cluster, self.progress)
        if owners != owners_before:  # first, as a file whose new id is saved is not hashed again
            save_owners(store, owners)
        if self.known != known_before:
            save_paths(store, self.known)

    def open_ledger(self, shelf: Shelf, name: str, *depends_on: object) -> Ledger:
        own = asdict(getattr(self.settings, self.settings.method))
        recipe = digest([shelf.name, self.settings.seed, own, *depends_on])
        return Ledger.load(self.folders["output"], recipe, name)

    def fingerprint(self, shelf: Shelf, role: Purpose) -> Stock:
        meter = Meter(self.progress, f"fingerprint {NOUNS[role]}")
        with self.timing("fingerprint"):
            return fingerprint(self.sources[role], shelf, self.cluster, meter)

    def compact(self, stock: Stock) -> None:
        self.check_locks()
        compact(self.folders["store"], stock.catalog, self.cluster, self.progress)

    def check_locks(self) -> None:
        for confirm in self.locks:
            confirm()

    def check_sources(self) -> None:
        for source in self.sources.values():
            source.check_reachable()

    @property
    def elapsed(self) -> float:
        return (datetime.now(UTC) - self.started).total_seconds()

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.seconds[stage] += time.monotonic() - began


@contextmanager
def begin(
    reads: Mapping[Purpose, str], writes: Mapping[Kind, str], settings: Settings, progress: Progress
) -> Iterator[Run]:
    """List the sources and lock the folders. Nothing is written until the arguments have passed."""
    started = datetime.now(UTC)
    sources = {role: located(location, NOUNS[role]) for role, location in reads.items()}
    ours = {kind: located(location, kind) for kind, location in writes.items()}
    for kind, location in ours.items():
        if location.startswith("file://"):
            raise UsageError(f"the path of the {kind} is not valid UTF-8")
    uses_s3 = any(path.lower().startswith("s3") for path in [*sources.values(), *ours.values()])
    with (
        _storage_errors(" or ".join(f"the {k} at {v}" for k, v in ours.items())),
        ExitStack() as stack,
    ):
        folders = {kind: Folder(location) for kind, location in ours.items()}
        for kind, folder in folders.items():
            check_ownership(folder, kind)
        known = load_paths(folders["store"])
        listed = {role: list_source(role, at, known, ours.values()) for role, at in sources.items()}
        locks = [stack.enter_context(claimed(folder, kind)) for kind, folder in folders.items()]
        cluster = stack.enter_context(Cluster(settings.run, uses_s3))
        yield Run(settings, progress, cluster, folders, listed, known, locks, started)


@contextmanager
def _storage_errors(folders: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = UsageError if isinstance(error, NotADirectoryError) else UnavailableError
        raise kind(f"cannot use {folders}: {one_line(error)}") from None
