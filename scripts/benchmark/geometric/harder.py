"""Harder edits than those in kinds.py. The method was developed against them too."""

from scripts.benchmark.geometric.kinds import UPRIGHT, Kind, text

_ANY_SPEED = (0.5, 2)
_OUTLINED = "fontcolor=white:borderw=3"

HARDER = {
    "any speed": Kind(speed=_ANY_SPEED),
    "either flip": Kind("hflip=enable='lt({a},0.5)',vflip=enable='gte({a},0.5)'"),
    "flipped, any speed": Kind("hflip,eq=saturation=1.5", speed=_ANY_SPEED, crf=30),
    "pan and scan": Kind(
        "crop='min(iw*0.7,ih*0.75)':ih:(iw-ow)*(0.5+0.5*sin(t*(0.3+0.5*{a})+6*{b})):0",
        size=(360, 480),
    ),
    "push in": Kind(
        "zoompan=z=1+in/25*(0.03+0.04*{a}):x=(iw-iw/zoom)*{b}:y=(ih-ih/zoom)/2:d=1:s={w}x{h}:fps=25"
    ),
    "shake": Kind(
        "rotate=0.03*sin(t*5),"
        "crop=iw*0.82:ih*0.82:iw*(0.09+0.04*sin(t*(6+4*{a}))):ih*(0.09+0.04*sin(t*(5+4*{b})))"
    ),
    "reaction": Kind(
        "null[in];[bg]scale=iw*0.5:ih*0.6[face];[in][face]overlay=(W-w)*round({a}):H-h"
    ),
    "stock watermark": Kind(
        "drawgrid=w=iw/5:h=ih/4:t=2:c=white@0.4,"
        + ",".join(
            text("PREVIEW  PREVIEW  PREVIEW", f"-w*{y}/4", f"h*{y}", "h/6", "fontcolor=white@0.5")
            for y in (0.1, 0.42, 0.74)
        )
    ),
    "rolling lyrics": Kind(
        ",".join(
            text(line, "(w-tw)/2", f"h-mod(t*h/7+h*{row}/4,h)", "w/13", _OUTLINED)
            for row, line in enumerate(
                ("all the way down", "we were only waiting", "for the light to turn", "oh oh oh")
            )
        )
    ),
    "bouncing sticker": Kind(
        text(
            "☻",
            "(w-tw)*abs(sin(t*0.5+3*{a}))",
            "(h-th)*abs(cos(t*0.8+3*{b}))",
            "h*0.7",
            "fontcolor=gold:borderw=4",
        )
    ),
    "double exposure": Kind(
        "scale={w}:{h},setsar=1,format=yuv420p[in];"
        "[in][bg]blend=all_mode=normal:all_opacity=0.6+0.15*{a}"
    ),
    "news frame": Kind(
        "scale=440:270,pad=640:360:16:16:0x102a5c,drawbox=0:304:iw:44:white:fill,"
        + text("LIVE", "490", "40", "48")
        + ","
        + text("Markets close higher as storm nears coast", "w-t*70", "312", "28", "fontcolor=red"),
        size=(640, 360),
    ),
    "meme": Kind(
        "scale=400:310,eq=contrast=1.5:saturation=2.5,unsharp=7:7:2.5,pad=400:400:0:90:white,"
        + text("nobody. me at 3 am", "20", "30", "32", "fontcolor=black")
        + ","
        + text("EVERY TIME", "(w-tw)/2", "h-60", "48", _OUTLINED),
        size=(400, 400),
        crf=35,
    ),
    "grid of four": Kind(
        "scale={w}/2:-2[in];[bg]split[x][y];[x]scale=iw/2:ih/2,split[p][q];"
        "[y][p]overlay=W/2*(1-round({a})):0[r];[r][q]overlay=W/2*round({a}):H/2[s];"
        "[s][in]overlay=W/2*round({a}):0"
    ),
    "screen recording": Kind(
        "scale=250:-2,crop=iw:'min(ih,300)',fps=15,pad=270:540:10:110:white,"
        + text("posted 3 h ago", "10", "80", "16", "fontcolor=black")
        + ","
        + text("2.1K likes   340 replies", "10", "430", "16", "fontcolor=gray")
        + ",crop=270:480:0:'clip((t-2-3*{a})*60,0,60)'",
        size=UPRIGHT,
    ),
    "videotape": Kind(
        "scale=240:ih,scale={w}:{h},chromashift=cbh=5:crh=-5,tmix=2,noise=alls=14:allf=t,"
        "drawgrid=w=iw*2:h=4:t=1:c=black@0.3," + text("PLAY", "w*0.06", "h*0.08", "h/10"),
        crf=30,
    ),
    "fisheye": Kind("lenscorrection=k1=0.15+0.2*{a}:k2=0.05:i=bilinear,vignette"),
    "censored": Kind(
        "split[x][y];[y]crop=iw*0.4:ih*0.5:iw*(0.15+0.3*{a}):ih*0.15,pixelize=20:20[tiles];"
        "[x][tiles]overlay=W*(0.15+0.3*{a}):H*0.15"
    ),
}
