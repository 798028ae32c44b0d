"""Opening a listed file on an executor, and making sure that it is still that file."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from vcd.media.identity import content_id, sampled_id
from vcd.media.probe import Probe
from vcd.media.video import Video
from vcd.storage.batches import Place, read_probes
from vcd.storage.folder import Folder

_probes = lru_cache(16)(read_probes)  # a batch never changes


class Target(NamedTuple):
    path: str
    content_id: str
    probe: Place | None = None
    programme: int | None = None  # needed only without a probe


def open_target(store: Folder, target: Target, heartbeat: Callable[[], None]) -> Video:
    probe = None
    if place := target.probe:
        probe = Probe.from_bytes(_probes(store, place.batch, place.group)[place.row].as_py())
    return Video(target.path, probe, heartbeat, programme=target.programme)


def check_unchanged(target: Target) -> None:
    if content_id(target.path) != sampled_id(target.content_id):
        raise OSError("it changed during the run, and may still be being written")
