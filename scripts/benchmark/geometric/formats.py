"""How fast files of each format are fingerprinted, beside vPDQ and a full decode."""

from importlib import import_module
from importlib.util import find_spec
from math import nan
from pathlib import Path
from typing import NamedTuple

from scripts.benchmark.footage import Bench, Clip, Stretch
from scripts.benchmark.geometric.files import reading, rendered, scratch
from scripts.benchmark.geometric.usage import VCD, cpu_seconds, decoding_seconds, usage_of
from scripts.benchmark.output import print_table
from scripts.benchmark.runner import Runner
from scripts.operations.archives import variants
from vcd.media.video import Video
from vcd.methods.protocol import Method
from vcd.settings import Settings


class Format(NamedTuple):
    filters: str
    encoder: str
    encoded: int = 4  # seconds, which are then repeated by stream copy
    seconds: int = 12
    suffix: str = ".mp4"


_H264 = "libx264 -preset faster -sc_threshold 0"
_720P, _1080P = "fps=30,scale=1280:720", "fps=30,scale=1920:1080"
INDEXED = {
    "720p H.264, keyframes every 2 s": Format(_720P, f"{_H264} -b:v 3M -g 60", 10, 60),
    "720p H.264, keyframes every 10 s": Format(_720P, f"{_H264} -b:v 3M -g 300", 10, 60),
}
FORMATS = {
    "1080p H.264": Format(_1080P, f"{_H264} -b:v 6M -g 60"),
    "4K H.264": Format("fps=30,scale=3840:2160", f"{_H264} -b:v 20M -g 60", 2, 10),
    "1080p HEVC": Format(
        _1080P, "libx265 -preset superfast -b:v 4M -x265-params keyint=60:log-level=error"
    ),
    "1080p AV1": Format(_1080P, "libsvtav1 -preset 11 -b:v 3M -g 120"),
    "1080i MPEG-2 broadcast": Format(
        "fps=50,scale=1920:1080,interlace",
        "mpeg2video -b:v 15M -g 12 -bf 2 -flags +ilme+ildct",
        suffix=".ts",
    ),
    "1080p ProRes": Format(_1080P, "prores -profile:v 2 -pix_fmt yuv422p10le", 2, 10, ".mov"),
    "720p static camera, keyframes every 30 s": Format(
        "trim=end_frame=1,scale=1280:720,loop=-1:1,setpts=N/15/TB,fps=15,noise=alls=4:allf=t",
        f"{_H264} -b:v 1M -g 450",
        30,
        60,
    ),
}
_INDEXED_COPIES = 40


def longest(bench: Bench) -> Clip:
    return max(bench.footage, key=lambda clip: clip.seconds)


def sample_of(kind: Format, bench: Bench) -> Path:
    path, seconds = longest(bench)
    start = max(0, (seconds - kind.encoded) // 2)
    once = rendered(
        bench.work,
        *reading(Stretch(path, start, seconds)),
        *("-vf", f"{kind.filters},setsar=1", "-t", kind.encoded, "-pix_fmt", "yuv420p"),
        *("-c:v", *kind.encoder.split()),
        suffix=".mov" if kind.suffix == ".mov" else ".mp4",
    )
    loops = kind.seconds // kind.encoded - 1
    return rendered(bench.work, "-stream_loop", loops, "-i", once, "-c", "copy", suffix=kind.suffix)


def formats(bench: Bench) -> None:
    """Probe and fingerprint in this process, as a worker of `vcd index` does."""
    paths = {name: sample_of(kind, bench) for name, kind in FORMATS.items()}
    every = [Settings(method=name) for name in ("geometric", "minhash", "trajectory")]
    methods = [Runner(settings, [longest(bench)], bench.work).method for settings in every]
    for method in methods:  # loads the compiled code
        _fingerprint(method, longest(bench).path, 3.0)

    def row(name: str, path: Path) -> list[object]:
        spent = [cpu_seconds(_fingerprint, method, path) for method in methods]
        spent += _peers(path)
        return [name, *_speeds(path, spent), spent[-2] / spent[0]]

    header = ["Format", *(settings.method for settings in every), "vPDQ", "ffmpeg decode"]
    rows = (row(name, path) for name, path in paths.items())
    print_table("Seconds of video for each CPU second", [*header, "geometric / vPDQ"], rows)


def index(bench: Bench) -> None:
    """The command itself. Its start-up is left out by subtracting a small run from a large one."""

    def spent_on(path: Path, copies: int) -> float:
        with scratch(bench.work) as folder:
            variants(path, folder / "archive", range(copies))
            return usage_of(*VCD, "index", folder / "archive", "--store", folder / "store").cpu

    rows = []
    for name, kind in INDEXED.items():
        path = sample_of(kind, bench)
        _fingerprint(Runner(Settings(), [longest(bench)], bench.work).method, path, 3.0)  # compiles
        small, large = spent_on(path, 2), spent_on(path, 2 + _INDEXED_COPIES)
        spent = [(large - small) / _INDEXED_COPIES, *_peers(path)]
        rows.append([name, *_speeds(path, spent), spent[1] / spent[0], small - 2 * spent[0]])
    header = ["Format", "vcd index", "vPDQ", "ffmpeg decode", "vcd / vPDQ", "Start-up, CPU s"]
    print_table("Seconds of video for each CPU second", header, rows)


def _fingerprint(method: Method, path: Path, seconds: float | None = None) -> None:
    with Video(path) as video:
        method.fingerprint(video, 0.0, seconds or video.probe.seconds, "archive")


def _peers(path: Path) -> list[float]:
    """CPU seconds for vPDQ, if it is installed, and for ffmpeg."""
    hashing = nan
    if find_spec("vpdq"):
        vpdq = import_module("vpdq")
        hashing = cpu_seconds(lambda: vpdq.computeHash(path, thread_count=1))
    return [hashing, decoding_seconds([path])[1]]


def _speeds(path: Path, spent: list[float]) -> list[str]:
    with Video(path) as video:
        return [f"{video.probe.seconds / seconds:.1f}" for seconds in spent]
