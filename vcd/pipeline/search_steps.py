"""The map steps that search and verify."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from vcd.errors import one_line
from vcd.match import Match
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video
from vcd.methods.local import LastOpened
from vcd.methods.protocol import Fingerprint
from vcd.pipeline.opening import Target, check_unchanged, open_target
from vcd.pipeline.sources import Purpose, check_exists
from vcd.spark.step import BulkStep, Step, Trouble
from vcd.storage.batches import Place
from vcd.storage.ledger import Pair
from vcd.storage.shelf import Shelf


class Unit(NamedTuple):
    """What a method searches as one fingerprint: a stretch, or all of a video's."""

    key: str
    places: list[Place]
    size: int


class Lead(NamedTuple):
    """A candidate, between two contents."""

    pair: Pair
    start: float  # of the video's stretch
    evidence: bytes  # pickled, as only the method need read it
    seconds: float


@dataclass
class Searching(BulkStep):
    """Carries a block of queries. An item is all of a task's share of the archive."""

    shelf: Shelf
    queries: list[Fingerprint]
    keys: list[str]  # of each fingerprint's query

    @cached_property
    def _index(self) -> Any:
        return self.shelf.method.index(self.queries)

    def work(self, item: list[Unit], heartbeat: Callable[[], None]) -> list[Lead]:
        try:
            videos = self.shelf.read_joined("archive", [unit.places for unit in item])
        except OSError as error:
            where = f"the store at {self.shelf.folder.location}"
            raise OSError(f"cannot read {where}: {one_line(error)}") from None
        return [
            Lead(
                (self.keys[candidate.query], item[candidate.video].key),
                videos[candidate.video].start,
                pickle.dumps(candidate.evidence),
                candidate.seconds,
            )
            for candidate in self.shelf.method.search(self._index, videos)
        ]


class Check(NamedTuple):
    pair_number: int
    query: list[Target]  # any of these identical files will do
    video: list[Target]
    evidence: bytes


@dataclass
class Verifying(Step):
    shelf: Shelf
    locations: dict[Purpose, str]

    @cached_property
    def _open_files(self) -> tuple[LastOpened, LastOpened]:
        return LastOpened(), LastOpened()

    def work(self, item: Check, heartbeat: Callable[[], None]) -> list[Match] | Trouble:
        last_query, last_video = self._open_files
        query = partial(self._open, item.query, last_query, heartbeat)
        video = partial(self._open, item.video, last_video, heartbeat)
        try:
            return self.prove(pickle.loads(item.evidence), query, video)
        except (VideoError, NotVideo) as error:
            self._close()
            return Trouble("crash", one_line(error))
        except Exception as error:
            self._close()  # a reader that has failed stays failed
            if isinstance(error, OSError):
                for role, location in self.locations.items():
                    check_exists(role, location)
            raise

    def prove(
        self, evidence: Any, query: Callable[[], Video], video: Callable[[], Video]
    ) -> list[Match]:
        return self.shelf.method.verify(evidence, query, video)

    def finish(self, done: list[tuple[Check, Any]]) -> list[tuple[int, list[Match] | Trouble]]:
        self._close()
        return [(check.pair_number, result) for check, result in done if result]

    def _open(self, files: list[Target], last: LastOpened, heartbeat: Callable[[], None]) -> Video:
        if last.video and any(last.holds(file) for file in files):
            return last.video
        for file in files:
            try:
                check_unchanged(file)
                return last.keep(file, open_target(self.shelf.folder, file, heartbeat))
            except OSError as error:
                failure = OSError(f"{file.path}: {one_line(error)}")
        raise failure

    def _close(self) -> None:
        for last in self._open_files:
            last.close()
