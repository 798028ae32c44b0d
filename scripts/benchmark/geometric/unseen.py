"""Held-out edits. They measure nothing once the method has been tuned on them: write new ones."""

from scripts.benchmark.geometric.kinds import UPRIGHT, Kind, text

_EDGED = "fontcolor=white:borderw=2"
_COMMENTS = ("here it comes", "hahahaha", "who is still watching", "no way", "best part", "again!!")
_FITTED = "scale={w}:{h},setsar=1,format=yuv420p"
_SQUEEZE = "(1-0.35*clip(t-1-3*{a},0,1))"
_BEAT = "exp(-6*mod(in/25,0.45+0.3*{a}))"

UNSEEN = {
    "recap, any speed": Kind(
        "crop=iw:ih*0.86:0:0,cas=0.8,"
        + text("but nobody saw it coming", "(w-tw)/2", "h*0.86", "w/20", _EDGED)
        + ":enable='lt(mod(t,4),2)',"
        + text("and then it got worse", "(w-tw)/2", "h*0.86", "w/20", _EDGED)
        + ":enable='gte(mod(t,4),2)'",
        speed=(0.5, 2),
        crf=29,
    ),
    "mirrored on a backdrop": Kind(
        "hflip,colortemperature=4500,scale={w}*(0.68+0.12*{a}):-2,pad=iw+8:ih+8:4:4:white[in];"
        "[bg]scale=8:6,scale={w}:{h}:flags=bicubic[back];"
        "[back][in]overlay=(W-w)*{b}:(H-h)*0.7",
        speed=(1.03, 1.1),
    ),
    "upside down, faded": Kind(
        "vflip,crop=iw*0.88:ih*0.88:(iw-ow)*{a}:(ih-oh)*{b},curves=preset=vintage", crf=30
    ),
    # Still overlays.
    "scoreboard": Kind(
        "drawbox=iw*0.03:ih*0.06:iw*0.27:ih*0.66:0x0b1d3a@0.9:fill,"
        + "".join(
            text(f"{row}  LANE {9 - row}  +{row}.4", "w*0.045", f"h*{row}/10", "w/34") + ","
            for row in range(1, 7)
        )
        + "drawbox=0:ih*0.82:iw:ih*0.12:0xf0f0f0:fill,"
        + text("HOME 2 - 1 AWAY", "(w-tw)/2", "h*0.88-th/2", "w/20", "fontcolor=black")
    ),
    "end cards": Kind(
        _FITTED + "[in];[bg]scale=iw*0.34:-2,drawbox=c=white:t=2,split[x][y];"
        "[y]hflip,hue=h=90[other];"
        "[in][x]overlay=W*0.05:H*(0.1+0.4*{a}):enable='gt(t,1)'[one];"
        "[one][other]overlay=W*0.61:H*(0.1+0.4*{a}):enable='gt(t,1)',"
        + text(
            "SUBSCRIBE",
            "(w-tw)/2",
            "h*0.88",
            "w/24",
            "fontcolor=white:box=1:boxborderw=8:boxcolor=red",
        )
    ),
    # Moving overlays.
    "flying comments": Kind(
        ",".join(
            text(
                _COMMENTS[row % len(_COMMENTS)],
                f"w-mod((t+9*{{a}}+{row * 1.7:.1f})*w/{4 + row % 4},w+tw)",
                f"h*{0.02 + row * 0.07:.2f}",
                "h/15",
                f"fontcolor={('white', 'white', 'yellow', 'white', 'cyan')[row % 5]}:borderw=1",
            )
            for row in range(11)
        )
    ),
    "snowfall": Kind(
        "colorbalance=bm=0.15,"
        + ",".join(
            text(
                "❄",
                f"w*mod({flake * 0.618:.3f}+{{a}},1)+w*0.03*sin(t*1.5+{flake})-tw/2",
                f"h*(mod(t/{4 + flake % 5}+{flake**2 * 0.37:.2f}+{{b}},1)*1.2-0.2)",
                f"h/{6 + flake % 4 * 3}",
                "fontcolor=white@0.85",
            )
            for flake in range(36)
        )
    ),
    "light leak": Kind(
        _FITTED + ",format=gbrp,split[in][x];[x]scale=32:18,"
        "geq=r='255*exp(-pow((X/W-0.5-0.55*sin(T*0.8+6*{a}))*3,2)-pow((Y/H-{b})*1.3,2))'"
        ":g='150*exp(-pow((X/W-0.5-0.55*sin(T*0.8+6*{a}))*4,2)-pow((Y/H-{b})*1.8,2))':b=25,"
        "scale={w}:{h}[glow];[in][glow]blend=all_mode=screen"
    ),
    # Moving crops.
    "auto reframe": Kind(
        # The window rests, then glides to a new place, as it does when it follows a speaker.
        "crop='min(iw,ih)*0.85':ow"
        ":'(iw-ow)*(0.5+0.45*sin(2.2*(floor(t/3)+clip(mod(t,3)-1,0,0.6)/0.6)+6*{a}))'"
        ":'(ih-oh)*(0.4+0.3*sin(1.3*(floor(t/3)+clip(mod(t,3)-1,0,0.6)/0.6)+6*{b}))'",
        size=(360, 360),
    ),
    "diagonal drift": Kind(
        "crop=iw*0.7:ih*0.7"
        ":'(iw-ow)*abs(round({a})-min(t/12,1))':'(ih-oh)*abs(round({b})-min(t/12,1))',"
        "curves=preset=medium_contrast"
    ),
    "beat zoom": Kind(
        f"zoompan=z='1.08+0.17*{_BEAT}':x=(iw-iw/zoom)/2:y=(ih-ih/zoom)/2"
        ":d=1:s={w}x{h}:fps=25,"
        "eq=brightness='0.15*exp(-10*mod(t,0.45+0.3*{a}))':saturation=1.3:eval=frame"
    ),
    # Layouts.
    "squeeze back": Kind(
        f"{_FITTED},scale='iw*{_SQUEEZE}':'ih*{_SQUEEZE}':eval=frame[in];"
        "[bg]drawbox=c=0x401060@0.7:t=fill,"
        + text("COMING UP NEXT", "w*0.06", "h*0.78", "w/14")
        + "[promo];[promo][in]overlay=0:0"
    ),
    "split short": Kind(
        "crop='min(iw,ih*9/8)':'min(ih,iw*8/9)',scale=270:240,setsar=1[in];"
        "[bg][in]overlay=0:0,"
        + text("WAIT FOR IT", "(w-tw)/2", "h/2-th/2", "30", "fontcolor=yellow:borderw=3")
        + ","
        + text("Part 3", "12", "14", "18", "fontcolor=black:box=1:boxborderw=5"),
        size=UPRIGHT,
        crf=29,
    ),
    # Filters and damage.
    "cartoon": Kind(
        "format=yuv420p,split[x][y];"
        "[x]hqdn3d=8:8:1:1,lutyuv=y='floor(val/36)*36+18',eq=saturation=1.7,format=gbrp[flat];"
        "[y]format=gray,edgedetect=low=0.08:high=0.2,negate,format=gbrp[ink];"
        "[flat][ink]blend=all_mode=multiply"
    ),
    "standards conversion": Kind(
        # Blended frames, woven into fields that nobody deinterlaces, inside the overscan.
        "crop=iw*0.93:ih*0.93,scale=352:288,framerate=fps=60:scene=100,"
        "tinterlace=interleave_top,setfield=prog,scale=in_range=full:out_range=limited",
        speed=(25 / 24, 25 / 24),
        crf=31,
    ),
    "bad reception": Kind(
        # A ghost, a band that tears, and freezes after which the picture catches up.
        _FITTED + ",split=3[x][y][z];[y]format=yuva420p,colorchannelmixer=aa=0.25[ghost];"
        "[x][ghost]overlay=W*0.03:0[in];"
        "[z]crop=iw:ih*0.2:0:'ih*mod(floor(t*3)*0.37,0.8)',pixelize=16:16,hue=h=120[band];"
        "[in][band]overlay=W*0.06:'H*mod(floor(t*3)*0.37,0.8)':enable='lt(mod(t+2*{a},2),0.7)',"
        "select='lt(mod(t,2.5+{b}),2+{b})'",
        crf=32,
    ),
}
