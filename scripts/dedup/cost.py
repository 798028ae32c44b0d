"""What comparing a pair of duplicates closely costs, beside decoding both once."""

import subprocess
import time
from pathlib import Path

import av
import cv2
from threadpoolctl import threadpool_limits

import vcd
from scripts.benchmark.output import print_table
from vcd.differences.versions import compare_versions
from vcd.media.video import Video


def measure(clips: list[Path], work: Path) -> None:
    """Each clip is given stereo noise for sound, and is compared with a coarser copy."""
    work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    table = []
    for clip in clips:
        master, copy = work / f"{clip.stem}.mp4", work / f"{clip.stem}-copy.mp4"
        if not copy.exists():
            noise = "anoisesrc=c=pink:seed=1[l];anoisesrc=c=pink:seed=2[r];[l][r]amerge[sound]"
            tracks = ["-lavfi", noise, "-map", "0:v", "-map", "[sound]", "-shortest"]
            _ffmpeg("-i", clip, *tracks, "-c:v", "copy", master)
            _ffmpeg("-i", master, "-preset", "veryfast", "-crf", 28, copy)
        matches = vcd.compare(copy, master)
        with threadpool_limits(1), Video(copy) as query, Video(master) as video:
            began = time.process_time()
            merits = compare_versions(query, video, matches, ([], []), lambda: None)
            compared = time.process_time() - began
        decoded = _decoding_seconds(master) + _decoding_seconds(copy)
        hours, size = video.probe.seconds / 3600, f"{video.probe.width}x{video.probe.height}"
        costs = compared / hours, decoded / hours, compared / decoded
        table.append([clip.name, size, *costs, "; ".join(merits.query) or "spare"])
    header = "Clip", "Size", "Comparing", "Decoding both", "Ratio", "The copy"
    print_table("CPU seconds for an hour", header, table)


def _decoding_seconds(path: Path) -> float:
    began = time.process_time()
    with av.open(path) as container:
        container.streams.video[0].cctx.thread_count = 1
        for _ in container.decode():
            pass
    return time.process_time() - began


def _ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
