"""A method run without Spark, with its codebook and fingerprints kept between runs."""

from collections.abc import Sequence
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from scripts.benchmark.cache import cached, digest
from scripts.benchmark.footage import Clip
from vcd.match import Match
from vcd.media.identity import content_id
from vcd.media.video import Video
from vcd.methods import method_named
from vcd.methods.protocol import Fingerprint, Role
from vcd.methods.stretches import examples_in
from vcd.pipeline.matching import CandidateVerifier, QueryIndex
from vcd.settings import Settings


class Found(NamedTuple):
    query: Path
    video: Path
    match: Match


class Runner:
    """Runs `settings.method` on an archive. Deleting `work/<method>` makes it start afresh."""

    def __init__(self, settings: Settings, archive: Sequence[Clip], work: Path) -> None:
        self.settings, self.archive = settings, archive
        kind = method_named(settings.method)
        contents = [content_id(str(clip.path)) for clip in archive]
        key = digest(kind.version, kind.fingerprint_settings(settings), settings.seed, contents)
        self.folder = work / settings.method / key
        examples = partial(examples_in, kind, settings, [str(clip.path) for clip in archive])
        train = partial(kind.make_codebook, settings, examples)
        self.method = kind(settings, cached(self.folder / "codebook.pickle", train))

    def fingerprint(self, path: Path, role: Role) -> Fingerprint:
        def compute() -> Fingerprint:
            with Video(path) as video:
                return self.method.fingerprint(video, 0.0, video.probe.seconds, role)

        return cached(self.folder / f"{role}-{content_id(str(path))}.pickle", compute)

    @cached_property
    def videos(self) -> list[Fingerprint]:
        """The archive's fingerprints, in its order."""
        return [self.fingerprint(clip.path, "archive") for clip in self.archive]

    def scan(self, queries: Sequence[Path], settings: Settings | None = None) -> list[Found]:
        """Every match. `settings` may differ from the runner's in what only steers a search."""
        method = type(self.method)(settings or self.settings, self.method.codebook)
        prints = {path: self.fingerprint(path, "query") for path in queries}
        index = QueryIndex(method, (q for q in prints.items() if not method.unsearchable([q[1]])))
        found = index.search(zip((clip.path for clip in self.archive), self.videos, strict=True))
        with closing(CandidateVerifier[Path](method, Video)) as verifier:
            return [Found(*pair, m) for pair, own in verifier.matches(found).items() for m in own]
