"""The method that listens, as the rest of vcd sees it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from vcd.match import Match
from vcd.media.damage import note
from vcd.media.sound import Sound as SoundTrack
from vcd.media.video import Video
from vcd.methods.protocol import Arrays, Candidate, Fingerprint, Method, Pair, Role
from vcd.methods.sound.peaks import PEAK, TICKS, find_peaks
from vcd.methods.sound.proof import SHORTEST
from vcd.methods.sound.search import seeds_by_pair
from vcd.methods.sound.spectrogram import RATE
from vcd.methods.sound.triples import PARTNERS, choose_partners
from vcd.methods.sound.verify import PairSeeds, verify_seeds
from vcd.settings import Settings
from vcd.spans import length

#: Peaks a second that are kept, and how many of them are in triples.
DENSITIES: dict[Role, tuple[float, float]] = {"archive": (36, 22), "query": (55, 28)}
_CONTEXT = 1.0  # seconds beyond a stretch, which its peaks depend on
_FEWEST_PEAKS = 12
_PICTURE_SECONDS = 0.2  # of decoding, that cost as much as a second of sound


class Sound(Method):
    evidence = "sound"

    @classmethod
    def make_codebook(cls, settings: Settings, examples: Callable[[], np.ndarray]) -> Arrays:
        return {"rate": np.array(RATE)}

    @classmethod
    def fingerprint_settings(cls, settings: Settings) -> dict[str, Any]:
        return {}

    def layout(self, role: Role) -> dict[str, np.dtype]:
        """The peaks lie track by track, and `tracks` has the number and count of each."""
        own = {"is_posted": "?"} if role == "query" else {"partners": f"({PARTNERS},)u1"}
        types = {"tracks": "(2,)<i4", "tick": "<i4", "pitch": "<i2"} | own
        return {name: np.dtype(kind) for name, kind in types.items()}

    def fingerprint(self, video: Video, start: float, end: float, role: Role) -> Fingerprint:
        kept, in_triples = DENSITIES[role]
        tracks = {}
        for number in video.sound_tracks:
            sound = SoundTrack(video, number, video.heartbeat)
            peaks = find_peaks(sound.blocks(RATE, max(start - _CONTEXT, 0), end + _CONTEXT), kept)
            tracks[number] = peaks[(peaks["tick"] >= start * TICKS) & (peaks["tick"] < end * TICKS)]
            for span in sound.damage:
                note(video.damage, *span)
        peaks = np.concatenate([np.empty(0, PEAK), *tracks.values()])
        arrays = {
            "tracks": np.array([(number, len(own)) for number, own in tracks.items()], np.int32),
            **{name: peaks[name].copy() for name in ("tick", "pitch")},
        }
        if role == "query":
            arrays["is_posted"] = peaks["rank"] < in_triples
        else:
            partners = (choose_partners(own, in_triples) for own in tracks.values())
            arrays["partners"] = np.concatenate(list(partners))
        return Fingerprint(start, end, arrays)

    def unsearchable(self, query: Sequence[Fingerprint]) -> str | None:
        if query[-1].end - query[0].start < SHORTEST:
            return f"too short to search for: a query of sound needs {SHORTEST:g} s"
        if all(len(stretch.arrays["tick"]) < _FEWEST_PEAKS for stretch in query):
            return "nothing to search for: its sound is only silence or a steady tone"
        return None

    def index(self, queries: Sequence[Fingerprint]) -> Sequence[Fingerprint]:
        """Their triples are a hundred times as large, so `search` posts a part at a time."""
        return queries

    def search(
        self, index: Sequence[Fingerprint], videos: Sequence[Fingerprint]
    ) -> Iterator[Candidate]:
        for (query, video), seeds in seeds_by_pair(index, videos).items():
            spans = ((each.start, each.end) for each in (index[query], videos[video]))
            seen = (span for own in seeds for span in own.seeds[["first", "last"]].tolist())
            seconds = _PICTURE_SECONDS * length(seen) / TICKS
            yield Candidate(query, video, PairSeeds(tuple(seeds), *spans), seconds)

    def verify(self, evidence: PairSeeds, pair: Pair) -> list[Match]:
        return verify_seeds(evidence, pair)
