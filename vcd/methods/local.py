"""The whole pipeline in this process, without Spark or a store."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from vcd.errors import UnavailableError, UsageError, one_line
from vcd.match import Match
from vcd.merge import merge_matches
from vcd.methods.protocol import Fingerprint, Method, Role
from vcd.methods.stretches import (
    TRAINING_FILES,
    as_searched,
    cuts,
    stretches,
    training_examples,
    training_order,
)
from vcd.settings import Settings
from vcd.video import NotVideo, Probe, Video, VideoError


@dataclass
class Found:
    matches: dict[tuple[str, str], list[Match]] = field(default_factory=dict)  # by (query, video)
    unsearchable: dict[str, str] = field(default_factory=dict)  # why, by query


class LastOpened:
    """Keeps one video open, because the next candidate is likely to lie in it too."""

    def __init__(self) -> None:
        self.video: Video | None = None

    def holds(self, path: str) -> bool:
        return self.video is not None and self.video.path == path

    def open(self, path: str, probe: Probe) -> Video:
        return self.video if self.video and self.holds(path) else self.keep(Video(path, probe))

    def keep(self, video: Video) -> Video:
        self.close()
        self.video = video
        return video

    def close(self) -> None:
        if self.video:
            self.video.close()
        self.video = None


def search_files(
    method_class: type[Method], settings: Settings, queries: Sequence[str], videos: Sequence[str]
) -> Found:
    """Every query against every video. A file that cannot be read is an error."""
    probes = {path: _probe(path) for path in [*queries, *videos]}

    def examples() -> np.ndarray:
        chosen = [videos[n] for n in training_order(len(videos), settings.seed)[:TRAINING_FILES]]
        parts = []
        for path in chosen:
            with _reading(path), Video(path, probes[path]) as video:
                parts.append(training_examples(method_class, settings, video, len(chosen)))
        return np.concatenate(parts)

    def fingerprints(path: str, role: Role) -> Iterator[Fingerprint]:
        with _reading(path), Video(path, probes[path]) as video:
            inner = cuts(video.probe, settings.run.stretch_seconds)
            for start, end in stretches(inner, video.probe.seconds):
                yield method.fingerprint(video, start, end, role)

    method = method_class(settings, method_class.make_codebook(settings, examples))
    found = Found()
    indexed: list[tuple[str, Fingerprint]] = []
    for path in queries:
        parts = list(fingerprints(path, "query"))
        if reason := method.unsearchable(parts):
            found.unsearchable[path] = reason
        else:
            indexed += [(path, part) for part in as_searched(method, parts)]
    if not indexed:
        return found

    index = method.index([part for _, part in indexed])
    reported: dict[tuple[str, str], list[Match]] = defaultdict(list)
    open_query, open_video = LastOpened(), LastOpened()
    try:
        for path in videos:
            parts = as_searched(method, list(fingerprints(path, "archive")))
            for candidate in method.search(index, parts):
                query = indexed[candidate.query][0]
                with _reading(f"{query} or {path}"):
                    reported[query, path] += method.verify(
                        candidate.evidence,
                        partial(open_query.open, query, probes[query]),
                        partial(open_video.open, path, probes[path]),
                    )
    finally:
        open_query.close()
        open_video.close()
    for pair, pieces in reported.items():
        if matches := [m for m in merge_matches(pieces) if m.score >= settings.min_score]:
            found.matches[pair] = matches
    return found


def _probe(path: str) -> Probe:
    with _reading(path), Video(path) as video:
        return video.probe


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist") from None
    except (VideoError, NotVideo) as error:
        raise UsageError(f"{path} cannot be read as video: {error}") from None
    except OSError as error:
        raise UnavailableError(f"cannot read {path}: {one_line(error)}") from None
