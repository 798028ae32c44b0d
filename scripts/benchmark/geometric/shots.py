"""Video as editors reuse it: in short shots, small, and very fast or slow."""

from scripts.benchmark.geometric.kinds import UPRIGHT, Kind

_SHOTS = Kind(seconds=(1.5, 2.5), pieces=4, size=(640, 360))

SHOTS = {
    "short shots": _SHOTS,
    "upright, fading in": _SHOTS._replace(
        graph="crop='min(iw,ih*9/16)':ih,curves=preset=increase_contrast,fade=in:0:6", size=UPRIGHT
    ),
    "small inset": Kind(
        "scale=128+32*{a}:-2[in];[bg][in]overlay=(W-w)*{a}:(H-h)*{b}", size=(640, 360)
    ),
    "time lapse": Kind(speed=(2.5, 4), seconds=(16, 20)),
    "slow motion": Kind(speed=(0.25, 0.4), seconds=(3, 4)),
}
