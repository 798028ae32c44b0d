"""The whole pipeline in this process, without Spark or a store."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from vcd.errors import UnavailableError, UsageError, one_line
from vcd.match import Match
from vcd.media.errors import NotVideo, VideoError
from vcd.media.probe import Probe
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint, Method, Role
from vcd.methods.stretches import (
    TRAINING_FILES,
    as_searched,
    cuts,
    stretches,
    training_examples,
    training_order,
)
from vcd.results.merge import merge_matches
from vcd.settings import Settings
from vcd.storage.locations import real


@dataclass
class Found:
    matches: dict[tuple[str, str], list[Match]] = field(default_factory=dict)  # by (query, video)
    unsearchable: dict[str, str] = field(default_factory=dict)  # why, by query


class LastOpened:
    """Keeps one video open, because the next candidate is likely to lie in it too."""

    def __init__(self) -> None:
        self.video: Video | None = None
        self._name: Hashable = None

    def holds(self, name: Hashable) -> bool:
        return self.video is not None and self._name == name

    def keep(self, name: Hashable, video: Video) -> Video:
        self.close()
        self._name, self.video = name, video
        return video

    def close(self) -> None:
        if self.video:
            self.video.close()
        self.video = None


class _Programme(NamedTuple):
    path: str
    number: int | None
    probe: Probe

    def open(self, last: LastOpened | None = None) -> Video:
        if last and last.video and last.holds(self):
            return last.video
        video = Video(self.path, self.probe)
        return last.keep(self, video) if last else video


def search_files(
    method_class: type[Method], settings: Settings, queries: Sequence[str], videos: Sequence[str]
) -> Found:
    """Every query against every video. A file that cannot be read is an error."""
    programmes = {path: _programmes(path) for path in [*queries, *videos]}

    def examples() -> np.ndarray:
        chosen = [videos[n] for n in training_order(len(videos), settings.seed)[:TRAINING_FILES]]
        parts = []
        for path in chosen:
            with _reading(path), programmes[path][0].open() as video:
                parts.append(training_examples(method_class, settings, video, len(chosen)))
        return np.concatenate(parts)

    def fingerprints(programme: _Programme, role: Role) -> Iterator[Fingerprint]:
        with _reading(programme.path), programme.open() as video:
            inner = cuts(video.probe, settings.run.stretch_seconds)
            for start, end in stretches(inner, video.probe.seconds):
                yield method.fingerprint(video, start, end, role)

    method = method_class(settings, method_class.make_codebook(settings, examples))
    found = Found()
    indexed: list[tuple[_Programme, Fingerprint]] = []
    for query in (each for path in queries for each in programmes[path]):
        parts = list(fingerprints(query, "query"))
        if reason := method.unsearchable(parts):
            found.unsearchable.setdefault(query.path, reason)
        else:
            indexed += [(query, part) for part in as_searched(method, parts)]
    for query, _ in indexed:
        found.unsearchable.pop(query.path, None)
    if not indexed:
        return found

    index = method.index([part for _, part in indexed])
    reported: dict[tuple[_Programme, _Programme], list[Match]] = defaultdict(list)
    open_query, open_video = LastOpened(), LastOpened()
    try:
        for video in (each for path in videos for each in programmes[path]):
            parts = as_searched(method, list(fingerprints(video, "archive")))
            for candidate in method.search(index, parts):
                query = indexed[candidate.query][0]
                if query.number != video.number and real(query.path) == real(video.path):
                    continue
                with _reading(f"{query.path} or {video.path}"):
                    reported[query, video] += method.verify(
                        candidate.evidence,
                        partial(query.open, open_query),
                        partial(video.open, open_video),
                    )
    finally:
        open_query.close()
        open_video.close()
    for (query, video), pieces in reported.items():
        for match in merge_matches(pieces):
            if match.score >= settings.min_score:
                named = replace(match, query_programme=query.number, video_programme=video.number)
                found.matches.setdefault((query.path, video.path), []).append(named)
    for matches in found.matches.values():
        matches.sort(key=lambda match: -match.score)
    return found


def _programmes(path: str) -> list[_Programme]:
    """The largest first. Another that cannot be read, as when it is scrambled, is passed over."""
    with _reading(path):
        with Video(path) as largest:
            found = [_Programme(path, largest.streams.programme, largest.probe)]
        for number in largest.streams.other_programmes:
            with suppress(VideoError, NotVideo), Video(path, programme=number) as video:
                found.append(_Programme(path, number, video.probe))
    return found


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
