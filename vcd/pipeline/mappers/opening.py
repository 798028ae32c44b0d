"""Opening a listed file on an executor, and making sure that it is still that file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from vcd.errors import ItemError, one_line
from vcd.media.identity import content_id, sampled_id
from vcd.pipeline.sources import Purpose, check_exists
from vcd.results.programme import Programme
from vcd.spark.mapper import Heartbeat
from vcd.storage.store import FingerprintStore
lazy from vcd.media.probe import Probe
lazy from vcd.media.video import Video


class Postponed(NamedTuple):
    """A file that is left for the next run."""

    path: str
    error: ItemError


def open_programme(store: FingerprintStore, programme: Programme, heartbeat: Heartbeat) -> Video:
    """From the first of its identical files that can be read."""

    probe = Probe.from_bytes(store.read_probe(programme.side, programme.probe))
    for path in programme.paths:
        try:
            check_unchanged(path, programme.content_id, programme.size)
            return Video(path, probe, heartbeat, size=programme.size)
        except OSError as error:
            failure = OSError(f"{path}: {one_line(error)}")
    raise failure


def check_unchanged(path: str, known_id: str, size: int | None = None) -> None:
    """With its `size`, the file may have grown since."""
    if content_id(path, size) != sampled_id(known_id):
        raise OSError("it changed during the run, and may still be being written")


@contextmanager
def watching_for_outage(locations: Mapping[Purpose, str]) -> Iterator[None]:
    try:
        yield
    except OSError:
        for role, location in locations.items():
            check_exists(role, location)
        raise
