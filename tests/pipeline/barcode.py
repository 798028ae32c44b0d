"""Videos whose frames spell out their film and number, and a method that reads them.

It is exact and quick, so that the tests of a run can tell the run's faults from a method's.
"""

import faulthandler
import os
import signal
import time
from dataclasses import replace
from itertools import groupby

import numpy as np

from vcd.match import Match
from vcd.media.encoding import write_video
from vcd.methods.protocol import Candidate, Fingerprint, Method
from vcd.methods.sound.method import Sound

FPS, ROWS, COLUMNS = 5, 4, 6
BLANK, CRASHES, HANGS, RAISES, CRASHES_VERIFY = 0, 250, 251, 252, 253
OVERLAP = 2  # seconds by which verifying looks past the end of a stretch


def write(path, *pieces):
    """Each piece is (film, first second, last second)."""
    codes = [film << 16 | n for film, a, b in pieces for n in range(a * FPS, b * FPS)]
    bits = (np.array(codes)[:, None] >> np.arange(ROWS * COLUMNS) & 1).astype(np.uint8)
    frames = (
        255 * np.kron(row.reshape(ROWS, COLUMNS, 1), np.ones((16, 16, 3), "u1")) for row in bits
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, frames, FPS)


def _read(video, start, end):
    frames = list(video.frames(start, end, pixels=ROWS * COLUMNS * 256, rate=FPS))
    bits = [frame.image[8::16, 8::16].ravel() > 127 for frame in frames]
    codes = [int(row @ (1 << np.arange(ROWS * COLUMNS))) for row in bits]
    return [round(frame.time * FPS) for frame in frames], codes


def _crash():
    faulthandler.disable()
    os.kill(os.getpid(), signal.SIGSEGV)


class Barcode(Method):
    fails_on = RAISES

    @classmethod
    def make_codebook(cls, settings, examples):
        return {"examples": examples() if settings.method == "minhash" else np.zeros(1)}

    @classmethod
    def examples(cls, settings, video, start, end):
        return np.array(_read(video, start, end)[1])[:, None]

    @classmethod
    def fingerprint_settings(cls, settings):
        return {"gap": settings.geometric.sample_gap}

    def layout(self, role):
        return {"code": np.dtype("<i4")}

    def fingerprint(self, video, start, end, role):
        codes = np.array(_read(video, start, end)[1], "<i4")
        films = set(codes >> 16)
        if CRASHES in films:
            _crash()
        if HANGS in films:
            time.sleep(1000)
        if self.fails_on in films:
            raise MemoryError
        return Fingerprint(start, end, {"code": codes[codes >> 16 != BLANK]})

    def unsearchable(self, query):
        return None if any(len(part.arrays["code"]) for part in query) else "it is blank"

    def index(self, queries):
        return queries

    def search(self, index, videos):
        for v, video in enumerate(videos):
            for q, query in enumerate(index):
                if np.isin(video.arrays["code"], query.arrays["code"]).any():
                    spans = [(max(f.start - OVERLAP, 0), f.end + OVERLAP) for f in (query, video)]
                    yield Candidate(q, v, spans, video.end - video.start)

    def verify(self, evidence, pair):
        ticks, codes = _read(pair.query(), *evidence[0])
        if codes[0] >> 16 == CRASHES_VERIFY:
            _crash()
        searched = pair.query_fingerprint()
        assert max(searched.start - OVERLAP, 0) == evidence[0][0]
        assert searched.end + OVERLAP == evidence[0][1]
        assert searched is pair.query_fingerprint()
        tick_of = dict(zip(codes, ticks, strict=True))
        shown = zip(*_read(pair.video(), *evidence[1]), strict=True)
        offsets = [
            (tick, tick - tick_of[code] if code in tick_of else None) for tick, code in shown
        ]
        matches = []
        for offset, run in groupby(offsets, lambda pair: pair[1]):
            ticks = [tick for tick, _ in run]
            if offset is not None:
                edges = np.array([ticks[0], ticks[-1] + 1])
                score = 0.9 if codes[0] >> 16 < 100 else 0.4
                matches.append(Match(*(edges - offset) / FPS, *edges / FPS, score))
        return matches


class WholeBarcode(Barcode):
    whole_videos = True
    version = 2

    def search(self, index, videos):
        assert all(fingerprint.start == 0 for fingerprint in [*index, *videos])
        return super().search(index, videos)


class Mended(Barcode):
    fails_on = None


class Stricter(Barcode):
    """As a later release might, it ends each match a frame sooner."""

    def verify(self, evidence, pair):
        return [
            replace(match, query_end=match.query_end - 0.2, video_end=match.video_end - 0.2)
            for match in super().verify(evidence, pair)
        ]


class CrashingSound(Sound):
    def fingerprint(self, video, start, end, role):
        _crash()
