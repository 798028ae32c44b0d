"""`vcd compare`: a few files, in this process, without Spark or a store."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from vcd.errors import UnavailableError, UsageError, one_line
from vcd.match import EvidenceKind, Match
from vcd.media.errors import NotVideo, VideoError
from vcd.media.kinds import SOUND_ONLY
from vcd.media.probe import Probe
from vcd.media.sound_survey import survey_sound
from vcd.media.video import Video
from vcd.methods import method_named
from vcd.methods.protocol import Fingerprint, Method, Role
from vcd.methods.stretches import cuts, examples_in, stretches
from vcd.pipeline.cross_check import Openers, cross_checked
from vcd.pipeline.matching import CandidateVerifier, QueryIndex
from vcd.results.evidence import joined_evidence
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
    others: tuple[int, ...]  # the file's further programmes
    has_sound: bool

    def open(self) -> Video:
        return Video(self.path, self.probe)

    def shares_file(self, other: _Probed) -> bool:
        return real(self.path) == real(other.path)


_Programme = dict[EvidenceKind, _Probed]


def search_files(
    method_class: type[Method], settings: Settings, queries: Sequence[str], videos: Sequence[str]
) -> Compared:
    """Every query against every video. A file that cannot be read is an error.

    A file on both sides is searched for repeats, within each of its programmes.
    """
    files = {path: _programmes(path, settings) for path in [*queries, *videos]}
    methods: dict[EvidenceKind, Method] = {}
    for kind in {kind for own in files.values() for each in own for kind in each}:
        own_class = method_class if kind == "picture" else method_named("sound")
        seen = [path for path in videos if kind in files[path][0]]
        with _reading(" or ".join(videos)):
            examples = partial(examples_in, own_class, settings, seen or queries)
            methods[kind] = own_class(settings, own_class.make_codebook(settings, examples))

    compared, sought = Compared(), []
    indexed: dict[EvidenceKind, list[tuple[_Probed, Fingerprint]]] = defaultdict(list)
    for query in (each for path in queries for each in files[path]):
        sought.append(usable := dict(query))
        for kind, probed in query.items():
            parts = _fingerprints(methods[kind], probed, "query")
            if reason := methods[kind].unsearchable(parts):
                compared.unsearchable.setdefault(usable.pop(kind).path, reason)
            else:
                indexed[kind] += [(probed, part) for part in parts]
    for probed in (probed for usable in sought for probed in usable.values()):
        compared.unsearchable.pop(probed.path, None)

    indexes = {kind: QueryIndex(methods[kind], own) for kind, own in indexed.items()}
    for video in (each for path in videos for each in files[path]):
        theirs = next(iter(video.values()))
        with _reading(" or ".join([*queries, theirs.path])):
            found = {k: _found(methods[k], indexes[k], video[k]) for k in video if k in indexes}
            for query in filter(None, sought):
                ours = next(iter(query.values()))
                for match in _joined(methods, query, video, found):
                    if match.score >= settings.min_score:
                        rows = compared.matches.setdefault((ours.path, theirs.path), [])
                        rows.append(
                            replace(
                                match,
                                query_programme=ours.programme,
                                video_programme=theirs.programme,
                            )
                        )
    for matches in compared.matches.values():
        matches.sort(key=lambda match: -match.score)
    return compared


def _found(
    method: Method, index: QueryIndex[_Probed], video: _Probed
) -> dict[_Probed, list[Match]]:
    """By query."""
    candidates = (
        each
        for each in index.search((video, part) for part in _fingerprints(method, video, "archive"))
        if each.query.programme == video.programme or not each.query.shares_file(video)
    )
    with closing(CandidateVerifier(method, _Probed.open, _Probed.shares_file)) as verifier:
        return {query: matches for (query, _), matches in verifier.matches(candidates).items()}


def _joined(
    methods: dict[EvidenceKind, Method],
    query: _Programme,
    video: _Programme,
    found: dict[EvidenceKind, dict[_Probed, list[Match]]],
) -> list[Match]:
    own = {kind: found[kind].get(query[kind], []) for kind in found if kind in query}
    pictures, sounds = own.get("picture", []), own.get("sound", [])
    if not ("picture" in own and "sound" in query):
        return joined_evidence(pictures, sounds)
    with ExitStack() as stack:

        def openers(programme: _Programme) -> Openers:
            picture, sound = (
                partial(lambda p: stack.enter_context(p.open()), each) if each else None
                for each in (programme.get("picture"), programme.get("sound"))
            )
            return Openers(picture, sound, programme["picture"].has_sound)

        return cross_checked(methods["picture"], openers(query), openers(video), pictures, sounds)


def _fingerprints(method: Method, probed: _Probed, side: Role) -> list[Fingerprint]:
    inner = cuts(probed.probe, method.settings.run.stretch_seconds, method.evidence)
    with _reading(probed.path), probed.open() as video:
        spans = stretches(inner, probed.probe.seconds)
        return [method.fingerprint(video, start, end, side) for start, end in spans]


def _programmes(path: str, settings: Settings) -> list[_Programme]:
    """The largest first. Another that cannot be read, as when it is scrambled, is passed over."""
    with _reading(path):
        found = [_programme(path, None, settings)]
        for number in next(iter(found[0].values())).others:
            with suppress(VideoError, NotVideo):
                found.append(_programme(path, number, settings))
    return found


def _programme(path: str, number: int | None, settings: Settings) -> _Programme:
    """With each kind of evidence that is wanted and can be read. It fails if none can."""
    found: _Programme = {}
    errors = []
    for kind in ("picture", "sound"):
        picture = found.get("picture")
        if settings.evidence not in (kind, "both") or (picture and not picture.has_sound):
            continue
        try:
            known = picture.probe if picture else None
            probe = survey_sound(path, programme=number, picture=known) if kind == "sound" else None
            with Video(path, probe, programme=number) as video:
                streams = video.streams
                facts = streams.other_programmes, bool(streams.sound)
                found[kind] = _Probed(path, streams.programme, video.probe, *facts)
        except (VideoError, NotVideo) as error:
            errors.append(error)
    if not found:
        raise errors[-1] if str(errors[0]) == SOUND_ONLY else errors[0]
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
