"""A method run without Spark, with its codebook and fingerprints kept between runs."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scripts.benchmark.cache import cached, digest
from scripts.benchmark.footage import Clip
from vcd.match import Match
from vcd.media.identity import content_id
from vcd.media.video import Video
from vcd.methods import method_named
from vcd.methods.protocol import Fingerprint, Role
from vcd.methods.stretches import TRAINING_FILES, training_examples, training_order
from vcd.results.merge import merge_matches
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
        train = partial(kind.make_codebook, settings, self._examples)
        self.method = kind(settings, cached(self.folder / "codebook.pickle", train))

    def _examples(self) -> np.ndarray:
        kind, examples = method_named(self.settings.method), []
        chosen = training_order(len(self.archive), self.settings.seed)[:TRAINING_FILES]
        for number in chosen:
            with Video(self.archive[number].path) as video:
                examples.append(training_examples(kind, self.settings, video, len(chosen)))
        return np.concatenate(examples)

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
        searchable = [path for path in queries if not method.unsearchable([prints[path]])]
        if not searchable:
            return []
        found: dict[tuple[Path, Path], list[Match]] = defaultdict(list)
        for candidate in method.search(method.index([prints[p] for p in searchable]), self.videos):
            pair = searchable[candidate.query], self.archive[candidate.video].path
            with ExitStack() as files:
                query, video = (cache(partial(_open, files, path)) for path in pair)
                found[pair] += method.verify(candidate.evidence, query, video)
        return [Found(*pair, m) for pair, matches in found.items() for m in merge_matches(matches)]


def _open(files: ExitStack, path: Path) -> Video:
    return files.enter_context(Video(path))
