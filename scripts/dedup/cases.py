"""Ways in which people come to hold two versions. Each is made from a `master` with sound."""

import shlex
import subprocess
from pathlib import Path
from typing import Literal, NamedTuple

SECONDS = 20
Fate = Literal["keep", "spare", "either"]

_GOOD, _FAIR, _POOR = (f"-c:v libx264 -preset veryfast -crf {crf}" for crf in (14, 24, 31))
_TEXT = "fontcolor=white:borderw=1:fontsize=h/24"
_HDR = (
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709,"
    "zscale=t=smpte2084:p=bt2020:m=bt2020nc:npl=203,format=yuv420p10le"
)
_FACE = "split[a][b];[b]crop=ih/5:ih/5:iw/2:ih/3,boxblur=8[face];[a][face]overlay=W/2:H/3"
_BREAK = (
    "[0:v]split[a][b];[a]trim=0:9[x];[b]trim=9,setpts=PTS-STARTPTS[z];"
    "[1:v][x]scale2ref[ad][y];[ad]setsar=1[advert];[y][advert][z]concat=3"
)
_ADVERT = "-f lavfi -t 4 -i testsrc2=r=25"


def _speech(words: str, voice: str) -> str:
    return f"-f lavfi -t {SECONDS} -i \"flite=text='{words * 12}':voice={voice},apad\""


_STORY = _speech("The ferry left at dawn, and nobody on the quay waved. ", "slt")
_REMARKS = _speech("We shot this scene on the last day, in the rain. ", "rms")


class File(NamedTuple):
    name: str
    arguments: str  # of ffmpeg, in the case's folder
    fate: Fate
    spoilt: bool = False  # some bytes inside a picture are changed


def _master(fate: Fate = "keep") -> File:
    return File("master.mp4", f"-i source.mkv {_FAIR}", fate)


def _pair(name: str, arguments: str, fate: Fate) -> list[File]:
    return [_master(), File(name, f"-i master.mp4 {arguments}", fate)]


#: A case's files, in the order that they are made. `source.mkv` is deleted afterwards.
CASES: dict[str, list[File]] = {
    "sent by messenger": [
        File("flat.mp4", f"-i source.mkv {_FAIR}", "either"),
        File("phone.mp4", "-i flat.mp4 -c copy -metadata:s:v rotate=90", "keep"),
        File("received.mp4", f"-i phone.mp4 -vf scale=240:-2 {_POOR} -b:a 48k", "spare"),
    ],
    "moved to another container": [
        _master("either"),
        File("remuxed.mkv", "-i master.mp4 -c copy", "either"),
        File("old player.avi", "-i master.mp4 -c:v mpeg4 -q:v 9 -c:a mp3", "spare"),
    ],
    "HDR and its export": [
        File("hdr.mp4", f"-i source.mkv -vf {_HDR} {_FAIR}", "keep"),
        File("export.mp4", f"-i source.mkv {_GOOD}", "either"),
    ],
    "fewer frames, more bytes": [
        _master(),
        File("jerky.mp4", f"-i source.mkv -vf fps=6,fps=25 {_GOOD}", "either"),
    ],
    "recorded with a break, then cut": [
        File("recording.ts", f"-i source.mkv {_ADVERT} -an -lavfi '{_BREAK}' {_FAIR}", "keep"),
        File(
            "cut.mp4",
            f"-i recording.ts -vf \"select='not(between(t,9,12.99))',setpts=N/25/TB\" {_POOR}",
            "spare",
        ),
    ],
    "a word muted for broadcast": [
        _master(),
        File(
            "clean.mp4",
            f"-i source.mkv -af \"volume=0:enable='between(t,8,8.6)'\" {_GOOD}",
            "either",
        ),
    ],
    "a face masked": [
        _master(),
        File("masked.mp4", f"-i source.mkv -vf '{_FACE}' {_GOOD}", "keep"),
    ],
    "one line of subtitles burnt in": _pair(
        "subtitled.mp4",
        f'-vf "drawtext=text=Bonjour:x=w*0.45:y=h*0.9:{_TEXT}'
        f":enable='between(t,11,12.5)'\" {_POOR}",
        "keep",
    ),
    "a commentary track": _pair(
        "special.mkv", f"{_REMARKS} -map 0 -map 1 {_POOR} -c:a aac", "keep"
    ),
    "stereo, and a sharper mono": [
        File("stereo.mp4", f"-i source.mkv {_REMARKS} -lavfi [0:a][1:a]amerge {_POOR}", "keep"),
        File("mono.mp4", f"-i source.mkv -i stereo.mp4 -map 0:v -map 1:a -ac 1 {_GOOD}", "keep"),
    ],
    "hidden damage in the better file": [
        File("rotted.mp4", f"-i source.mkv {_GOOD}", "either", spoilt=True),
        _master(),
    ],
    "black before and after": _pair(
        "padded.mp4", f"-vf tpad=start_duration=3:stop_duration=2 -af adelay=3000 {_POOR}", "spare"
    ),
    "cut to 4 by 3": [
        _master(),
        File("centre.mp4", f"-i source.mkv -vf crop=trunc(iw*0.4)*2:ih {_GOOD}", "keep"),
        File("poor centre.mp4", f"-i centre.mp4 {_POOR}", "spare"),
    ],
    "3D, and its left eye": [
        File(
            "both eyes.mp4",
            "-i source.mkv -vf 'split[a][b];[a]crop=iw-16:ih:0:0[l];[b]crop=iw-16:ih:16:0[r];"
            f"[l][r]hstack' {_FAIR}",
            "keep",
        ),
        File("left.mp4", f"-i source.mkv -vf crop=iw-16:ih:0:0 {_GOOD}", "keep"),
    ],
    "enlarged and sharpened": _pair(
        "remastered.mp4", f"-vf scale=2*iw:-2:flags=lanczos,unsharp=7:7:1 {_GOOD}", "either"
    ),
    "a disc and its rip": [
        File(
            "disc.vob",
            "-i source.mkv -vf scale=720:576 -c:v mpeg2video -q:v 3 -c:a ac3 -ar 48000",
            "keep",
        ),
        File("rip.mkv", f"-i disc.vob -vf scale=512:288,setsar=1 {_FAIR} -c:a aac", "spare"),
    ],
    "a second replaced": [
        _master(),
        File(
            "recut.mp4",
            f"-i source.mkv -vf \"hflip=enable='between(t,10,11.1)'\" {_GOOD}",
            "keep",
        ),
    ],
    "sepia": [
        _master(),
        File(
            "sepia.mp4",
            f"-i source.mkv -vf colorchannelmixer=.39:.77:.19:0:.35:.69:.17:0:.27:.53:.13 {_GOOD}",
            "either",
        ),
    ],
    "two talks under one slide": [
        File("slide.png", "-i source.mkv -frames:v 1", "either"),
        File("first.mp4", f"-loop 1 -i slide.png {_STORY} -t {SECONDS} {_FAIR}", "keep"),
        File("second.mp4", f"-loop 1 -i slide.png {_REMARKS} -t {SECONDS} {_GOOD}", "keep"),
    ],
    "a review copy with a timecode": _pair(
        "review.mp4",
        f"-vf \"drawtext=text='%{{pts\\:hms}}':x=w*0.05:y=h*0.05:{_TEXT}\" -c:v libx264 -crf 12",
        "keep",
    ),
}


def make_case(files: list[File], clip: Path, start: float, folder: Path) -> None:
    folder.mkdir(parents=True)
    source = f"-ss {start} -t {SECONDS} -i {shlex.quote(str(clip))} {_STORY} -map 0:v -map 1:a"
    _ffmpeg(f"{source} -vf fps=25,setsar=1 -c:v ffv1 -c:a flac", folder / "source.mkv")
    for file in files:
        _ffmpeg(file.arguments, folder / file.name)
        if file.spoilt:
            data = bytearray((folder / file.name).read_bytes())
            for at in range(len(data) // 2, len(data) // 2 + 400, 20):
                data[at] ^= 0x55
            (folder / file.name).write_bytes(data)
    (folder / "source.mkv").unlink()


def _ffmpeg(arguments: str, path: Path) -> None:
    depth = [] if "10le" in arguments or path.suffix == ".png" else ["-pix_fmt", "yuv420p"]
    command = ["ffmpeg", "-v", "error", *shlex.split(arguments), *depth, path.name]
    subprocess.run(command, cwd=path.parent, check=True)
