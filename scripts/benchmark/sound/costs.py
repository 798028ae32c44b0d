"""What listening costs, in CPU time on one core and in the store."""

from functools import partial
from pathlib import Path
from random import Random
from statistics import median

import av
import numpy as np

from scripts.benchmark.geometric.files import X264, ffmpeg, scratch
from scripts.benchmark.geometric.search import places_in, stocked
from scripts.benchmark.geometric.usage import VCD, cpu_seconds, usage_of
from scripts.benchmark.output import print_table
from scripts.benchmark.sound.library import Library, samples, tune
from scripts.benchmark.sound.unrelated import talks
from vcd.media.sound_survey import survey_sound
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint, Role
from vcd.methods.sound.method import Sound
from vcd.methods.sound.spectrogram import RATE
from vcd.pipeline.matching import QueryIndex
from vcd.settings import Settings
from vcd.storage.folder import Folder

_METHOD = Sound(Settings(), {})
_FORMATS = {
    "AAC, stereo, 48 kHz": ("-ac 2 -ar 48000 -b:a 128k -aac_coder fast", ".m4a"),
    "AAC, mono, 24 kHz": ("-b:a 64k -aac_coder fast", ".m4a"),
    "MP3, stereo, 44.1 kHz": ("-ac 2 -ar 44100 -b:a 128k", ".mp3"),
}
_STORED_HOURS, _RUNS, _COPIES = 50, 7, 90


def fingerprint(library: Library) -> None:
    sound, rows = np.concatenate([samples(path, 0, 60) for path in library.music[:5]]), []
    for name, (options, suffix) in _FORMATS.items():
        path = library.saved(sound, *options.split(), suffix=suffix)
        hours = _fingerprint(path).end / 3600
        command = partial(ffmpeg, "-i", path, "-ac", 1, "-ar", RATE, "-f", "null", "-")
        calls = partial(_fingerprint, path), partial(_decode, path), command
        spent = np.median([[cpu_seconds(call) for call in calls] for _ in range(_RUNS)], axis=0)
        rows.append([name, *(spent / hours).tolist(), *(spent[0] / spent[1:]).tolist()])
    header = ["Format", "vcd", "PyAV, only decoding", "ffmpeg", "Times PyAV", "Times ffmpeg"]
    print_table("CPU seconds for an hour of sound", header, rows)


def search(library: Library) -> None:
    """Stretches of every fourth piece of music, in the others and the talks, repeated."""
    sought = library.music[::4]
    videos = [_fingerprint(p) for p in [*library.music, *talks(library)] if p not in sought]
    clips = (tune(sought, 30, Random(f"{library.seed} {n}")) for n in range(_RUNS))
    queries = [_fingerprint(library.saved(clip), "query") for clip in clips]
    with scratch(library.work) as folder:
        store = stocked(Folder(str(folder)), _METHOD, videos, _STORED_HOURS)
        size = sum(path.stat().st_size for path in folder.rglob("*.parquet")) / _STORED_HOURS
        places = places_in(store)

        def run(query: Fingerprint) -> None:
            list(QueryIndex(_METHOD, [(0, query)]).search(enumerate(store.read("archive", places))))

        run(queries[0])
        spent = [cpu_seconds(run, query) for query in queries]
    print_table(
        f"CPU seconds to read {_STORED_HOURS} hours and search them for a query of 30 s",
        ["Fastest", "Median", "Slowest", "MB an hour, without probes"],
        [[min(spent), median(spent), max(spent), size / 1e6]],
    )


def index(library: Library) -> None:
    """Start-up is left out by subtracting a small run from a large one."""
    if not library.video:
        raise SystemExit("the part index needs --video")
    picture = "-stream_loop", -1, "-i", library.video, "-map", "1:v", "-map", "0", "-t", 60
    coding = (
        *X264,
        "-b:v",
        "3M",
        "-force_key_frames",
        "expr:gte(t,2*n_forced)",
        "-ac",
        2,
        "-ar",
        48000,
    )
    sound = tune(library.music, 60, Random(library.seed))
    data = library.saved(sound, *picture, *coding, suffix=".mp4").read_bytes()

    def spent_on(copies: int, evidence: str) -> float:
        with scratch(library.work) as folder:
            (archive := folder / "archive").mkdir()
            for number in range(copies):  # with a box of padding, so that each is new
                padding = (8 + number).to_bytes(4) + b"free" + bytes(number)
                (archive / f"{number}.mp4").write_bytes(data + padding)
            options = "--store", folder / "store", "--evidence", evidence
            return usage_of(*VCD, "index", archive, *options).cpu

    spent_on(1, "both")  # compiles
    runs = {kind: (spent_on(2, kind), spent_on(2 + _COPIES, kind)) for kind in ("picture", "both")}
    rows = [[kind, large, 60 * (large - small) / _COPIES] for kind, (small, large) in runs.items()]
    print_table("vcd index, CPU seconds", ["Evidence", "The large run", "For an hour"], rows)


def _fingerprint(path: Path, role: Role = "archive") -> Fingerprint:
    with Video(path, survey_sound(str(path))) as file:
        return _METHOD.fingerprint(file, 0.0, file.probe.seconds, role)


def _decode(path: Path) -> None:
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(path) as container:
        for frame in container.decode(audio=0):
            resampler.resample(frame)
