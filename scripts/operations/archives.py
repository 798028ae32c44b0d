"""Archives of any size, made in seconds from a little drawn footage."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import av
import cv2

from vcd.demo.scenes import film
from vcd.media.encoding import write_video

QUERY_SEEDS = 1, 2, 3
_FPS, _SIZE = 12, (320, 180)


def draw(path: Path, *pieces: tuple[int, float]) -> Path:
    """Each piece is a film's seed and the seconds of it to show."""
    films = (islice(film(seed, seconds), 0, None, 2) for seed, seconds in pieces)
    frames = (cv2.resize(frame, _SIZE, interpolation=cv2.INTER_AREA) for frame in chain(*films))
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, frames, _FPS)


def draw_queries(folder: Path) -> Path:
    for seed in QUERY_SEEDS:
        draw(folder / f"query-{seed}.mp4", (seed, 8))
    return folder


def draw_copy(path: Path, number: int) -> Path:
    """A video that holds one of the queries."""
    return draw(path, (100 + number, 3), (QUERY_SEEDS[number % len(QUERY_SEEDS)], 8))


def looped(source: Path, path: Path, seconds: float) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as output:
        stream, offset, written = None, 0, 0.0
        while written < seconds:
            with av.open(source) as container:
                video = container.streams.video[0]
                stream = stream or output.add_stream_from_template(video)
                assert video.time_base and video.duration
                for packet in container.demux(video):
                    if packet.pts is not None and packet.dts is not None:
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        packet.stream = stream
                        output.mux(packet)
                offset += video.duration
                written = float(offset * video.time_base)
    return path


def variants(source: Path, folder: Path, numbers: Iterable[int]) -> list[Path]:
    """Files with the source's pictures and bytes of their own, so that each is decoded."""
    data, paths = source.read_bytes(), []
    for number in numbers:
        paths.append(folder / f"{number // 500}" / f"{number}.mp4")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        paths[-1].write_bytes(data + (16).to_bytes(4) + b"free" + number.to_bytes(8))
    return paths
