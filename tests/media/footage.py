"""A small film in which every frame tells its own time, and ways to save and spoil it."""

import shlex
import subprocess
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

from vcd.media.probe import Probe
from vcd.media.video import Video

FPS, SECONDS, WIDTH, HEIGHT = 25, 16, 160, 96
PIXELS = WIDTH * HEIGHT
H264 = "-c:v libx264 -preset superfast -crf 22 -pix_fmt yuv420p -g 50 -sc_threshold 0"
HEVC = "-c:v libx265 -preset ultrafast -crf 20 -g 50 -x265-params log-level=none:pools=none"


@cache
def originals():
    """Grey clouds that slide by, three pixels a frame."""
    count = FPS * SECONDS
    noise = np.random.default_rng(4).uniform(30, 225, (HEIGHT // 8, (WIDTH + 3 * count) // 8))
    clouds = cv2.resize(noise, None, fx=8, fy=8).astype(np.uint8)
    return np.stack([clouds[:, 3 * n : 3 * n + WIDTH] for n in range(count)])


@cache
def _thumbnails():
    return np.stack([_thumbnail(image) for image in originals()])


def _thumbnail(image):
    return cv2.resize(image, (40, 24), interpolation=cv2.INTER_AREA).astype(np.float32)


def recognise(image):
    """The time in the film of the most similar frame, and the mean difference in grey levels."""
    differences = np.abs(_thumbnails() - _thumbnail(image)).mean(axis=(1, 2))
    return differences.argmin() / FPS, differences.min()


def ffmpeg(folder, arguments, name, data=b""):
    command = ["ffmpeg", "-y", "-v", "error", *shlex.split(arguments), "-threads", "1", name]
    subprocess.run(command, cwd=folder, check=True, input=data)
    return Path(folder, name)


def multiplex(target, programmes):
    """A transport stream of {number: (file, the second at which its clock starts)}."""
    inputs, outputs, streams = "", "", 0
    for at, (number, (path, _)) in enumerate(programmes.items()):
        with av.open(path) as container:
            own = range(streams, streams := streams + len(container.streams))
        inputs += f" -i {shlex.quote(str(path))}"
        outputs += f" -map {at} -program program_num={number}" + "".join(f":st={n}" for n in own)
    data = bytearray(ffmpeg(target.parent, f"{inputs} {outputs} -c copy", target.name).read_bytes())
    with av.open(target) as container:
        clocks = {s.id: programmes[p.id][1] for p in container.programs for s in p.streams}
    for cell in range(0, len(data), 188):
        pid = int.from_bytes(data[cell + 1 : cell + 3]) & 0x1FFF
        if pid in clocks and data[cell + 1] & 0x40:  # a packet's header, with one stamp or two
            header = data.index(b"\0\0\1", cell + 4 + (data[cell + 3] >> 5 & 1) * data[cell + 4])
            for at in range(header + 9, header + 9 + 5 * (data[header + 7] >> 6).bit_count(), 5):
                _delay_stamp(data, at, clocks[pid] * 90_000)
    target.write_bytes(data)
    return target


def _delay_stamp(data, at, ticks):
    """Its 33 bits lie in three runs, with a marker bit after each."""
    old = int.from_bytes(data[at : at + 5])
    stamp = (old >> 33 & 7) << 30 | (old >> 17 & 0x7FFF) << 15 | old >> 1 & 0x7FFF
    stamp += ticks
    runs = (stamp >> 30 & 7) << 33 | (stamp >> 15 & 0x7FFF) << 17 | (stamp & 0x7FFF) << 1
    data[at : at + 5] = (old & 0xF1_0001_0001 | runs).to_bytes(5)


def packets_of(path):
    """Seconds since the first packet, position and size, for each video packet."""
    with av.open(path) as container:
        found = [packet for packet in container.demux(video=0) if packet.size]
        return [(number / FPS, packet.pos, packet.size) for number, packet in enumerate(found)]


def position_at(path, seconds):
    return next(at for time, at, _ in packets_of(path) if time >= seconds and at is not None)


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def remux(source, target, change):
    """Copy the video packets, letting `change(number, packet)` alter each."""
    with av.open(source) as reader, av.open(target, "w") as writer:
        stream = writer.add_stream_from_template(reader.streams.video[0])
        for number, packet in enumerate(p for p in reader.demux(video=0) if p.size):
            change(number, packet)
            packet.stream = stream
            writer.mux(packet)
    return target


def assert_shows_the_film(path, *, shift=0.0, within=0.08, spoilt=(0, 0), seconds=SECONDS):
    """Samples, and frames after cold seeks, show the right pictures outside the spoilt span."""

    def check(frames):
        for frame in frames:
            assert frame.image.shape == (HEIGHT, WIDTH)
            assert frame.image.dtype == np.uint8 and frame.image.flags.c_contiguous
            if not spoilt[0] <= frame.time < spoilt[1]:
                time, difference = recognise(frame.image)
                assert abs(time + shift - frame.time) <= within, (frame.time, time)
                assert difference < 5, frame.time

    with Video(path) as video:
        samples = list(video.sample(0, 1e6, gap=2, pixels=PIXELS))
        probe, damage = Probe.from_bytes(video.probe.to_bytes()), video.damage
    check(samples)
    assert abs(probe.seconds - (seconds + shift)) < 0.15 + within
    assert len(samples) <= seconds / 1.9 + 2
    times = [max(shift, 0), *(frame.time for frame in samples), probe.seconds]
    for before, after in zip(times, times[1:], strict=False):  # noqa: RUF007
        assert after - before < 3 or (before < spoilt[1] and after > spoilt[0])

    with Video(path, probe) as video:
        for start in (moment + shift for moment in (13.3, 4.1, 9.9, 5.5, 7.96)):
            if spoilt[0] - 1 < start < spoilt[1] or start + 1 > probe.seconds:
                continue
            every = list(video.frames(start, start + 0.5, pixels=PIXELS))
            ticks = list(video.frames(start, start + 1, pixels=PIXELS, rate=4, rough=True))
            assert every[0].time <= start + 1e-3
            assert len(every) >= 0.5 * min(probe.frame_rate, 60) - 5
            assert len(ticks) == 4
            check(every + ticks)
        assert bool(damage or video.damage) == (spoilt != (0, 0))
    return damage
