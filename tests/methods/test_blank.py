import cv2
import numpy as np
import pytest

from tests.media.footage import ffmpeg
from vcd.demo.scenes import film
from vcd.media.video import Video
from vcd.methods.blank import is_colour_bars

LAYOUTS = {
    "plain": "null",
    "mirrored": "hflip",
    "letterboxed": "pad=iw:ih*1.8:0:(oh-ih)/2",
    "upright": "pad=iw:iw*16/9:0:(oh-ih)/2",
    "boxed all round": "pad=iw*1.33:ih*1.33:(ow-iw)/2:(oh-ih)/2",
}


def written(picture, text, at, grey=255):
    return cv2.putText(picture.copy(), text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.5, grey, 1)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("bars", ["smptebars", "smptehdbars", "pal75bars"])
def test_bars_are_known_with_borders_idents_and_timecodes(tmp_path, bars, layout):
    ident = "drawbox=iw/4:ih/4:iw/2:ih/5:black:fill"
    for overlay in ("null", ident):
        source = f"-f lavfi -i {bars}=s=320x180:d=0.1 -vf {overlay},{LAYOUTS[layout]}"
        with Video(ffmpeg(tmp_path, source, "bars.mp4")) as video:
            picture = next(video.frames(0, 1, pixels=40_000)).image
        assert is_colour_bars(picture)
        for y in (12, len(picture) // 2):
            assert is_colour_bars(written(picture, "10:00:00:00", (picture.shape[1] // 4, y)))


def test_footage_slides_and_charts_are_not_bars():
    footage = [cv2.resize(next(film(seed, 1))[..., 1], (266, 150)) for seed in range(4)]
    stairs = np.repeat(np.linspace(200, 40, 7), 38).astype(np.uint8)
    slide = written(np.full((150, 266), 250, np.uint8), "Results of the year", (20, 60), 0)
    banner, chart, strip = slide.copy(), slide.copy(), footage[0].copy()
    banner[:30] = strip[:35] = stairs
    for n in range(7):
        chart[20 + 8 * n : 140, 20 + 32 * n : 40 + 32 * n] = 80
    ramp = np.tile(np.linspace(0, 255, 266).astype(np.uint8), (150, 1))
    grid = np.full((150, 266), 120, np.uint8)
    grid[:, 8::19] = 130
    for picture in [*footage, grid, slide, banner, chart, strip, ramp, slide[:1], slide[:, :2]]:
        assert not is_colour_bars(picture)
        assert not is_colour_bars(np.pad(picture, ((40, 40), (0, 0))))
