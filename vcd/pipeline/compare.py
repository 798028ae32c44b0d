"""`vcd compare`: a few files, in this process, without Spark or a store."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from vcd.errors import UnavailableError, UsageError, one_line
from vcd.match import Match
from vcd.media.errors import NotVideo, VideoError
from vcd.media.probe import Probe
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint, Method, Role
from vcd.methods.stretches import cuts, examples_in, stretches
from vcd.pipeline.matching import CandidateVerifier, QueryIndex
from vcd.settings import Settings
from vcd.storage.locations import real


@dataclass
class Compared:
    matches: dict[tuple[str, str], list[Match]] = field(default_factory=dict)  # by (query, video)
    unsearchable: dict[str, str] = field(default_factory=dict)  # why, by query


class _Probed(NamedTuple):
    path: str
    programme: int | None
    probe: Probe

    def open(self) -> Video:
        return Video(self.path, self.probe)

    def shares_file(self, other: "_Probed") -> bool:
        return real(self.path) == real(other.path)


def search_files(
    method_class: type[Method], settings: Settings, queries: Sequence[str], videos: Sequence[str]
) -> Compared:
    """Every query against every video. A file that cannot be read is an error.

    A file on both sides is searched for repeats, within each of its programmes.
    """
    programmes = {path: _programmes(path) for path in [*queries, *videos]}
    with _reading(" or ".join(videos)):
        examples = partial(examples_in, method_class, settings, videos)
        method = method_class(settings, method_class.make_codebook(settings, examples))
    compared, indexed = Compared(), []
    for query in (each for path in queries for each in programmes[path]):
        parts = _fingerprints(method, query, "query")
        if reason := method.unsearchable(parts):
            compared.unsearchable.setdefault(query.path, reason)
        else:
            indexed += [(query, part) for part in parts]
    for query, _ in indexed:
        compared.unsearchable.pop(query.path, None)

    index = QueryIndex(method, indexed)
    for video in (each for path in videos for each in programmes[path] if indexed):
        candidates = (
            each
            for each in index.search((video, p) for p in _fingerprints(method, video, "archive"))
            if each.query.programme == video.programme or not each.query.shares_file(video)
        )
        with (
            _reading(" or ".join([*queries, video.path])),
            closing(CandidateVerifier(method, _Probed.open, _Probed.shares_file)) as verifier,
        ):
            for (query, _), matches in verifier.matches(candidates).items():
                for match in (m for m in matches if m.score >= settings.min_score):
                    compared.matches.setdefault((query.path, video.path), []).append(
                        replace(
                            match, query_programme=query.programme, video_programme=video.programme
                        )
                    )
    for matches in compared.matches.values():
        matches.sort(key=lambda match: -match.score)
    return compared


def _fingerprints(method: Method, probed: _Probed, side: Role) -> list[Fingerprint]:
    inner = cuts(probed.probe, method.settings.run.stretch_seconds)
    with _reading(probed.path), probed.open() as video:
        spans = stretches(inner, probed.probe.seconds)
        return [method.fingerprint(video, start, end, side) for start, end in spans]


def _programmes(path: str) -> list[_Probed]:
    """The largest first. Another that cannot be read, as when it is scrambled, is passed over."""
    with _reading(path):
        with Video(path) as largest:
            found = [_Probed(path, largest.streams.programme, largest.probe)]
        for number in largest.streams.other_programmes:
            with suppress(VideoError, NotVideo), Video(path, programme=number) as video:
                found.append(_Probed(path, number, video.probe))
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
