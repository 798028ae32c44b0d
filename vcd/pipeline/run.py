"""What the stages of one run share: its folders, its sources, its tables and Spark."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from vcd.digests import digest
from vcd.errors import FileGoneError, UnavailableError, UsageError, one_line
from vcd.pipeline.mappers.opening import Postponed
from vcd.pipeline.sources import LISTING, Purpose, Source
from vcd.progress import Meter, Progress
from vcd.settings import Settings
from vcd.spark.cluster import Cluster
from vcd.spark.errors import plain_errors
from vcd.storage.folder import SCRATCH, STAGING, Folder
from vcd.storage.locations import located
from vcd.storage.locks import locked
from vcd.storage.ownership import Kind, check_ownership, claim
from vcd.storage.records import schema_of
from vcd.storage.table import Table


@dataclass
class Run:
    id: str  # sorts by time
    started: datetime
    settings: Settings
    progress: Progress
    cluster: Cluster
    store: Folder
    home: Folder  # the output; or the store, for a command that has none
    sources: list[Source]
    check_lock: Callable[[], None]
    counts: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # by stage
    state: dict[str, Table] = field(default_factory=dict)  # the stage tables in use, by name

    def __post_init__(self) -> None:
        self.listing = self.cluster.scratch(LISTING)
        self.postponed = self.cluster.scratch(schema_of(Postponed))
        self._meters: dict[str, Meter] = {}

    @property
    def locations(self) -> dict[Purpose, str]:
        return {source.role: source.location for source in self.sources if source.role != "keep"}

    @property
    def elapsed(self) -> float:
        return (datetime.now(UTC) - self.started).total_seconds()

    def meter(self, stage: str) -> Meter:
        return self._meters.setdefault(stage, Meter(self.progress, stage))

    def stage_table(self, evidence: str, name: str, row_type: type, version: object) -> Table:
        """Append-only. When the version changes, the stage's work is done again."""
        path = f"state/{evidence}/{name}-{digest(version)}"
        self.state[path] = Table(self.home, path, schema_of(row_type), is_rebuildable=True)
        return self.state[path]

    def check_sources(self) -> None:
        for source in self.sources:
            if source.role != "keep":
                source.check_reachable()

    def through[T](self, stages: Callable[[], T]) -> T:
        """Work is committed as it is done, so if a table loses a file they simply begin again."""
        gone = set()
        while True:
            try:
                with plain_errors():
                    return stages()
            except FileGoneError as error:
                if str(error) in gone:
                    raise
                gone.add(str(error))

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.seconds[stage] += time.monotonic() - began


def own_folder(location: str, kind: Kind) -> Folder:
    folder = Folder(located(location, kind))
    if folder.location.startswith("file://"):
        raise UsageError(f"the path of the {kind} is not valid UTF-8")
    with storage_errors(folder):
        check_ownership(folder, kind)
    return folder


@contextmanager
def begin(
    sources: Sequence[Source],
    store: Folder,
    out: Folder | None,
    settings: Settings,
    progress: Progress,
) -> Iterator[Run]:
    """Nothing is written until the sources have passed. Only the output is locked."""
    started, home = datetime.now(UTC), out or store
    run_id = f"{started:%Y%m%dT%H%M%S%f}-{uuid4().hex[:6]}"
    locations = [store.location, home.location, *(source.location for source in sources)]
    uses_s3 = any(location.lower().startswith("s3") for location in locations)
    with storage_errors(home, store), ExitStack() as stack:
        for source in sources:
            if source.role == "keep":
                source.check_part_of(sources[0])
            else:
                source.check()
        check_lock: Callable[[], None] = lambda: None  # noqa: E731
        if out:
            claim(out, "output")
            check_lock = stack.enter_context(locked(out, "output"))
            if out != store:
                for leftovers in SCRATCH, STAGING:
                    out.delete_folder(leftovers)
        claim(store, "store")
        cluster = Cluster(settings.run, home, f"{SCRATCH}/{run_id}", uses_s3)
        stack.callback(_clear, home, f"{SCRATCH}/{run_id}")
        stack.callback(cluster.close)
        yield Run(
            run_id, started, settings, progress, cluster, store, home, list(sources), check_lock
        )


def _clear(folder: Folder, name: str) -> None:
    with suppress(OSError):  # a later run will
        folder.delete_folder(name)


@contextmanager
def storage_errors(*folders: Folder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = UsageError if isinstance(error, NotADirectoryError) else UnavailableError
        where = " or ".join(dict.fromkeys(folder.location for folder in folders))
        raise kind(f"cannot use {where}: {one_line(error)}") from None
