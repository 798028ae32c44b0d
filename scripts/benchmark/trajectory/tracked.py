"""Many variants of the method on one set of tracks, since tracking is nearly all of its cost."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from scripts.benchmark.cache import cached, digest
from scripts.benchmark.footage import Bench
from scripts.benchmark.runner import Found, Runner
from scripts.benchmark.trajectory.queries import make_protocol
from vcd.media.identity import content_id
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint
from vcd.methods.trajectory.method import Trajectory, steps_of
from vcd.methods.trajectory.tracks import Step
from vcd.results.merge import merge_matches
from vcd.settings import Settings
from vcd.settings.trajectory import TrajectorySettings

_DEFAULTS = Settings(method="trajectory")


class Variant:
    """The method with some settings changed. None of them may be one that tracks depend on."""

    def __init__(self, bench: Bench, **changes: Any) -> None:
        self.queries, self.archive = make_protocol(bench)
        self.settings = replace(_DEFAULTS, trajectory=TrajectorySettings(**changes))
        runner = Runner(self.settings, self.archive, bench.work)
        self.method, self._folder = Trajectory(self.settings, runner.method.codebook), runner.folder
        key = digest(Trajectory.version, Trajectory.fingerprint_settings(_DEFAULTS))
        self._tracks = bench.work / "trajectory" / key

    def fingerprint(self, path: Path) -> Fingerprint:
        name = f"{content_id(str(path))}.pickle"

        def track() -> tuple[list[Step], float, float]:
            with Video(path) as video:
                end = video.probe.seconds
                return list(steps_of(_DEFAULTS, video, 0.0, end)), 0.0, end

        return cached(
            self._folder / name, lambda: self.method.describe(*cached(self._tracks / name, track))
        )

    def scan(self) -> list[Found]:
        paths = [query.path for query in self.queries]

        def search() -> list[Found]:
            index = self.method.index([self.fingerprint(path) for path in paths])
            videos = [self.fingerprint(clip.path) for clip in self.archive]
            return [
                Found(paths[candidate.query], self.archive[candidate.video].path, match)
                for candidate in self.method.search(index, videos)
                for match in merge_matches(candidate.evidence)
            ]

        key = digest(self.settings.trajectory, paths, self.archive)
        return cached(self._folder / f"found-{key}.pickle", search)
