"""Making the adverts, and the recordings of a channel that has a logo, a clock and a ticker."""

import random
import shutil
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path

from scripts.airings.plan import STATUSES, TICKS, ZONE, Advert, Day, instant
from scripts.benchmark.footage import Clip, Stretch, choose_stretches
from scripts.benchmark.geometric.files import ffmpeg

_SHOT, _PROGRAMME_PIECE, _PROGRAMME_PIECES = 5, 256, 12  # seconds; ticks; how many differ
_FIT = "scale=640:360,setsar=1,fps=25,setpts=PTS-STARTPTS,tpad=stop=25:stop_mode=clone"
_GRAPHICS = (
    "drawtext=text=TV7:x=w-90:y=18:fontsize=30:fontcolor=white@0.55,"
    "drawtext=text='%{pts\\:gmtime\\:72000\\:%T}':x=16:y=16:fontsize=16:fontcolor=white:borderw=1,"
    "drawbox=y=ih-28:h=28:color=navy:t=fill,"
    "drawtext=text='Markets close higher +++ Rain in the north +++ Late goal decides the cup'"
    ":x=w-mod(90*t+500\\,w+tw):y=h-22:fontsize=16:fontcolor=white"
)
_WORDS = (
    "summer offer fresh today every shop better price taste home family drive weekend new smile "
    "garden coffee travel save bright morning clean simple choose music city quality now again"
)


@dataclass
class Studio:
    footage: list[Clip]
    unrelated: list[Clip]
    work: Path
    is_mpeg2: bool
    seed: int

    @cached_property
    def _shots(self) -> list[Stretch]:
        shots = choose_stretches(self.footage, 300, _SHOT, self.seed)
        return random.Random(self.seed).sample(shots, len(shots))

    def advert(self, advert: Advert, folder: str = "adverts") -> Path:
        """It ends on a price, and every third fades to black."""
        if (path := self.work / folder / f"{advert.name}.mp4").exists():
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        first, seconds = 6 * advert.pictures, advert.seconds
        inputs, graph = _joined(self._shots[first : first + seconds // _SHOT])
        if advert.price:
            graph += (
                f",drawtext=text='only {advert.price}.99':x=w-190:y=h-110:fontsize=26"
                f":fontcolor=white:borderw=2:enable='gte(t,{seconds - 4})'"
            )
        graph += f",fade=out:st={seconds - 1}:d=0.6" * (advert.pictures % 3 == 0)
        rng = random.Random(f"{self.seed} {advert.pictures} {advert.voice}")
        words = " ".join(rng.choices(_WORDS.split(), k=4 * seconds))
        voice = f"flite=text='{words}':voice={('slt', 'rms', 'awb')[advert.pictures % 3]}"
        coding = "-preset", "veryfast", "-crf", 18, "-pix_fmt", "yuv420p", "-t", seconds
        ffmpeg(*inputs, "-f", "lavfi", "-i", voice, "-filter_complex", f"{graph}[v]",
               "-map", "[v]", "-map", f"{seconds // _SHOT}:a", *coding, path)  # fmt: skip
        return path

    def spot(self, advert: Advert, form: str, ticks: int) -> Path:
        changes = {
            "other price": {"price": 99},
            "no price": {"price": 0},
            "other voice": {"voice": 2},
        }
        shown = advert._replace(**changes.get(form, {}))
        source = self.advert(shown, "parts" if form in changes else "adverts")
        sound = f"[0:a]volume={0 if form == 'mute' else 0.7}"
        return self._aired(f"{shown.name}-{form}", ["-i", source], "[0:v]null", sound, ticks)

    def programme(self, number: int, ticks: int) -> Path:
        clips = [clip for clip in self.unrelated if clip.seconds > 2 * _SHOT]
        chosen = random.Random(number).sample(clips, ticks // (2 * _SHOT * TICKS) + 1)
        inputs, graph = _joined([Stretch(clip.path, 0, 2 * _SHOT) for clip in chosen])
        sound = f"anoisesrc=c=pink:a=0.1:seed={number}"
        return self._aired(f"programme-{number}-{ticks}", inputs, graph, sound, ticks)

    def _aired(self, name: str, inputs: list, picture: str, sound: str, ticks: int) -> Path:
        if (path := self.work / "parts" / f"{name}.nut").exists():
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        size, coding = "512:288", ["-c:v", "libx264", "-preset", "veryfast", "-crf", 26, "-bf", 0]
        if self.is_mpeg2:
            size, coding = "720:576", ["-c:v", "mpeg2video", "-b:v", "2M", "-flags", "+ildct+ilme"]
        # A file can end only at a keyframe.
        places = {1, 2, TICKS, 4 * TICKS, ticks - 2 * TICKS, ticks - 2, ticks - 1}
        keys = ",".join(str(each / TICKS) for each in sorted(places) if 0 < each < ticks) or "0"
        keys = "0" if name.startswith("programme") else keys
        graph = f"{picture},{_GRAPHICS},scale={size},format=yuv420p[v];{sound},aresample=48000[a]"
        ffmpeg(*inputs, "-filter_complex", graph, "-map", "[v]", "-map", "[a]", *coding, "-g", 50,
               "-sc_threshold", 10**9 * self.is_mpeg2, "-force_key_frames", keys, "-c:a", "mp2",
               "-b:a", "64k", "-t", ticks / TICKS, path)  # fmt: skip
        return path


def record(day: Day, studio: Studio) -> None:
    work, end = studio.work, day.files * day.file_ticks
    for advert in day.adverts:
        studio.advert(advert)
    aired = {slot.start: slot for slot in day.slots if slot.form in STATUSES}
    edges = {edge for dropout in day.dropouts for edge in dropout}
    cuts = sorted({*edges, *range(day.file_ticks, end + 1, day.file_ticks)})
    at, lines, numbers = 0, [], cycle(range(_PROGRAMME_PIECES))
    while at < end:
        if slot := aired.get(at):
            ticks, piece = slot.ticks, studio.spot(slot.advert, slot.form, slot.ticks)
        else:
            free = min(stop for stop in [*aired, *cuts] if stop > at) - at
            ticks = min(1 << free.bit_length() - 1, _PROGRAMME_PIECE)
            piece = studio.programme(next(numbers) if ticks == _PROGRAMME_PIECE else ticks, ticks)
        lines.append(f"file '{piece.name}'\nduration {ticks / TICKS}\n")
        at += ticks
    (work / "parts/list.txt").write_text("".join(lines))
    times = ",".join(str(cut / TICKS) for cut in cuts)
    ffmpeg("-f", "concat", "-safe", 0, "-i", work / "parts/list.txt", "-c", "copy", "-f", "segment",
           "-segment_times", times, "-segment_time_delta", 0.06, "-individual_header_trailer", 0,
           work / "parts/%03d.ts")  # fmt: skip
    (work / "recordings/tv7").mkdir(parents=True)
    for number, start in enumerate([0, *cuts[:-1]]):
        if start not in dict(day.dropouts):
            name = f"{instant(start - start % day.file_ticks).astimezone(ZONE):%Y-%m-%d_%H%M}.ts"
            with (work / "recordings/tv7" / name).open("ab") as file:
                file.write((work / f"parts/{number:03}.ts").read_bytes())
    shutil.rmtree(work / "parts")
    settings = f'[clock]\nname_pattern = "%Y-%m-%d_%H%M"\ntime_zone = "{ZONE.key}"\n'
    (work / "vcd.toml").write_text(settings)
    booked = (
        f"TV7;{instant(slot.start).astimezone(ZONE):%d.%m.%Y %H:%M:%S};{slot.advert.name}\n"
        for slot in day.slots
    )
    (work / "booked.csv").write_text("Channel;Time;Advert\n" + "".join(booked))


def _joined(shots: list[Stretch]) -> tuple[list, str]:
    inputs = [word for path, start, _ in shots for word in ("-ss", start, "-i", path)]
    graph = "".join(
        f"[{n}:v]{_FIT},trim=end_frame={round(25 * (end - start))}[v{n}];"
        for n, (_, start, end) in enumerate(shots)
    )
    return inputs, graph + "".join(f"[v{n}]" for n in range(len(shots))) + f"concat={len(shots)}"
