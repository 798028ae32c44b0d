"""The kinds of edit that the default method was developed against, and files that copy nothing."""

from typing import NamedTuple


class Kind(NamedTuple):
    """`graph` is an FFmpeg filter graph that is fed the copy, and may read other footage as [bg].

    In it, {w} and {h} are the size of the output, and {a} and {b} are random, from 0 to 1.
    """

    graph: str = "null"
    speed: tuple[float, float] = (1, 1)
    seconds: tuple[float, float] = (8, 16)
    size: tuple[int, int] | None = None  # by default, the original's
    crf: int = 26
    pieces: int = 1
    padded: bool = True  # with unrelated footage before and after
    role: str = "original"


def text(words: str, x: str, y: str, size: str, style: str = "fontcolor=white") -> str:
    return f"drawtext=text='{words}':x='{x}':y='{y}':fontsize={size}:{style}"


UPRIGHT = (270, 480)
_BANNER = "fontcolor=white:box=1:boxborderw=7:boxcolor="
LOGO = (
    text("NORTH 24 TV", "w*0.04", "h*0.06", "h/11", _BANNER + "darkred")
    + ","
    + text("More every night on North 24", "w*0.1", "h*0.86", "h/15", _BANNER + "black@0.7")
)
_WHOLE = Kind(seconds=(12, 20), padded=False)

KNOWN = {
    # Chiu and Wang's: the file is the copy and nothing else.
    "brightness": _WHOLE._replace(graph="lutyuv=y='min(val*1.2,255)'"),
    "compression": _WHOLE._replace(crf=40),
    "noise": _WHOLE._replace(graph="noise=alls=25:allf=t", crf=30),
    "resolution": _WHOLE._replace(size=(120, 90)),
    "bars": _WHOLE._replace(graph="crop=iw:ih*0.8,pad=iw:ih/0.8:0:(oh-ih)/2"),
    "zoom": _WHOLE._replace(graph="crop=iw/1.1:ih/1.1"),
    "slow": _WHOLE._replace(speed=(0.5, 0.5)),
    "fast": _WHOLE._replace(speed=(2, 2)),
    # The trajectory paper's.
    "gamma": Kind("eq=gamma=0.5+1.5*{a}"),
    "pattern": Kind("drawbox=iw*0.6*{a}:ih*0.6*{b}:iw*0.3:ih*0.3:orange:fill," + LOGO),
    "picture in picture": Kind(
        "scale={w}*(0.35+0.15*{a}):-2[in];[bg][in]overlay=(W-w)*{b}:(H-h)*{a}"
    ),
    "crop": Kind("crop=iw*(0.6+0.2*{a}):ih*(0.6+0.2*{a})"),
    "shift": Kind("crop=iw*0.75:ih:iw*0.25*round({a}):0"),
    # The web's.
    "mirror": Kind("hflip,crop=iw*0.9:ih*0.9"),
    "vertical": Kind("crop='min(iw,ih*9/16)':ih:(iw-ow)*(0.3+0.4*{a}):0", size=UPRIGHT),
    "reel": Kind(
        "split[x][y];[x]scale={w}:{h},boxblur=12[back];[y]scale={w}:-2[in];"
        "[back][in]overlay=0:(H-h)/2," + text("watch to the end", "20", "60", "28"),
        size=UPRIGHT,
    ),
    "quarter turn": Kind("transpose=clock", size=UPRIGHT),
    "tilt": Kind("rotate=0.08+0.2*{a},hue=h=40:s=1.4"),
    "camcorder": Kind(
        "pad=iw*1.2:ih*1.2:iw*0.1:ih*0.1:0x202020,"
        "perspective=0:0:W:H*0.12*{a}:W*0.08*{b}:H:W*0.95:H*0.92,"
        "crop=iw*0.94:ih*0.94:iw*0.03*(1+sin(t*1.3)):ih*0.03*(1+cos(t*0.9)),"
        "gblur=sigma=1.2,eq=brightness=0.04*sin(t*9):contrast=0.85:eval=frame,vignette"
    ),
    "side by side": Kind("scale={w}/2:{h}[in];[bg][in]overlay=W/2*round({a}):0"),
    "degraded": Kind("hue=s=0,gblur=sigma=2,fps=8", crf=36),
    "stacked": Kind(
        "hflip,crop=iw*0.8:ih*0.8,eq=gamma=1.4:contrast=1.2," + LOGO, speed=(1.25, 1.25), crf=33
    ),
    "compilation": Kind(pieces=3, seconds=(3, 5)),
}

DECOYS = {
    "unrelated": Kind(role="unrelated"),
    "same logo": Kind(LOGO, role="unrelated"),
    "same black": Kind("drawbox=c=black:t=fill:enable='lt(t,4)'", padded=False, role="unrelated"),
    "same scene": Kind(padded=False, role="same-scene"),
}
