"""Containers, codecs, tracks and the geometry of the picture."""

import struct
from datetime import UTC, datetime

import numpy as np
import pytest

from tests.media.footage import H264, HEVC, PIXELS, assert_shows_the_film, overwrite, recognise
from vcd.media.video import Video

TO_HDR = "-an -vf format=yuv420p10le,zscale=tin=bt709:pin=bt709:min=bt709:p=bt2020:m=bt2020nc"
FORMATS = {
    "plain.MOV": "-c copy",
    "no-extension": "-c copy -f mp4",
    "named-as-a-picture.jpg": "-c copy -f matroska",
    "really-ts.mp4": "-c copy -f mpegts",
    "fragments.mp4": "-an -c copy -movflags frag_keyframe+empty_moov",
    "camera.m2ts": "-c:v copy -c:a ac3 -mpegts_m2ts_mode 1",
    "h264.flv": "-c copy",
    "h264.nut": "-c copy",
    "live.webm": "-an -c:v libvpx -deadline realtime -b:v 300k -g 60 -live 1",
    "vp9.webm": "-an -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 300k",
    "av1.mp4": "-an -c:v libaom-av1 -usage realtime -cpu-used 8 -g 100",
    "ten-bits.mkv": f"-an {HEVC} -pix_fmt yuv420p10le",
    "layers.mp4": f"-an {HEVC}:temporal-layers=1",
    "pq.mp4": f"{TO_HDR}:t=smpte2084:npl=203 {HEVC} -color_trc smpte2084",
    "hlg.mp4": f"{TO_HDR}:t=arib-std-b67:npl=203 {HEVC} -color_trc arib-std-b67",
    "ffv1.mkv": "-an -c:v ffv1",
    "theora.ogv": "-c:v libtheora -q:v 7",
    "prores.mov": "-an -c:v prores",
    "uncompressed.avi": "-an -c:v rawvideo -pix_fmt bgr24",
    "jpegs.avi": "-c:v mjpeg -q:v 4",
    "jpegs.mjpeg": "-c:v mjpeg -q:v 4",
    "windows.wmv": "-c:v wmv2 -q:v 4 -c:a wmav2",
    "broadcast.mxf": "-an -c:v mpeg2video -q:v 4 -bf 2",
    "decoded-small.ts": "-c:v mpeg2video -q:v 4 -bf 2 -vf scale=640:384",
    "interlaced.ts": f"-an {H264} -flags +ilme+ildct",
    "odd-matrix.mkv": "-c copy -bsf:v h264_metadata=matrix_coefficients=8",
    "reserved-colours.ts": "-c copy -bsf:v h264_metadata=matrix_coefficients=3:colour_primaries=0",
    "animated.gif": "-pix_fmt gray",
    "wide-pixels.mkv": f"{H264} -vf scale=120:96",
    "wide-pixels.ts": f"{H264} -vf scale=120:96",
    "high-speed.mp4": f"-an {H264} -vf fps=200",
    "attachment.mkv": "-c copy -attach plain.mp4 -metadata:s:t mimetype=font/ttf",
    "preview-first.mp4": f"-filter_complex [0:v]scale=80:48,vflip[a] -map [a] -map 0 {H264}",
    "preview-first.ts": f"-filter_complex [0:v]scale=80:48,vflip[a] -map [a] -map 0 {H264}",
    "title-card-first.mkv": f"-f lavfi -i smptebars=640x480:d=0.04 -map 1 -map 0 {H264}",
}


@pytest.mark.parametrize("name", FORMATS)
def test_formats(save, name):
    assert_shows_the_film(save(name, FORMATS[name]), within=0.11)


def test_dv_has_its_own_shape(save):
    with Video(save("tape.dv", "-an -t 3 -s 720x576 -aspect 16:9 -pix_fmt yuv420p")) as video:
        (frame,) = video.frames(2, 2.01, pixels=PIXELS, rough=True)
        assert (video.probe.width, video.probe.height) == (1024, 576)
    assert recognise(frame.image) == pytest.approx((2, 0), abs=3) and frame.time == 2


def test_the_container_overrules_the_codec_on_shape(save):
    save("narrow.mp4", f"{H264} -vf scale=120:96,setsar=1")
    assert_shows_the_film(save("told.mkv", "-i narrow.mp4 -map 1:v -c copy -aspect 5:3"))


@pytest.mark.parametrize(
    ("stored", "matrix"),
    [
        ("transpose=cclock", (0, 1, -1, 0)),
        ("transpose=clock", (0, -1, 1, 0)),
        ("hflip,vflip", (-1, 0, 0, -1)),
        ("hflip", (-1, 0, 0, 1)),
        ("vflip", (1, 0, 0, -1)),
        ("transpose=cclock_flip", (0, 1, 1, 0)),
        ("transpose=clock_flip", (0, -1, -1, 0)),
    ],
)
def test_the_display_matrix_is_applied(save, stored, matrix):
    path = save("turned.mp4", f"-an {H264} -vf {stored}")
    a, b, c, d = (entry << 16 for entry in matrix)
    overwrite(path, path.read_bytes().rindex(b"tkhd") + 44, struct.pack(">5i", a, b, 0, c, d))
    assert_shows_the_film(path)


def test_a_change_of_size_keeps_one_size_and_the_true_shape(save, tmp_path):
    parts = [
        save("1.ts", f"-an -t 4 {H264}"),
        save("2.ts", f"-an -t 4 {H264} -s 320x192", "-ss 4"),
        save("3.ts", f"-an -t 4 {H264} -vf scale=96:96,setsar=1", "-ss 8"),
    ]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    with Video(path) as video:
        larger, square = (next(video.frames(t, 12, pixels=PIXELS)).image for t in (6, 10))
    assert larger.shape == square.shape == (96, 160)
    assert recognise(larger)[0] == 6 and recognise(square[:, 32:128])[0] == 10
    assert not square[:, :31].any() and not square[:, 129:].any()


def test_fields_are_blended(save):
    comb = "geq=lum=if(mod(Y\\\\,2)\\\\,200\\\\,40):cb=128:cr=128,setfield=tff"
    path = save("comb.ts", f"-an -t 1 -vf {comb} -c:v mpeg2video -q:v 2 -flags +ilme+ildct")
    with Video(path) as video:
        image = next(video.frames(0, 1, pixels=PIXELS // 4)).image
    assert np.ptp(image) < 10 and abs(image.mean() - 121) < 5


def test_jpegs_from_a_camera_carry_exif(save):
    path = save("camera.mjpeg", "-q:v 4")
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x0f\0\x02\0\0\0\x04Cam\0\0\0\0\0"
    start = b"\xff\xd8\xff"
    tagged = start + b"\xe1" + (len(exif) + 2).to_bytes(2) + exif + b"\xff"
    path.write_bytes(path.read_bytes().replace(start, tagged))
    assert_shows_the_film(path)


def test_colour_is_bgr(save):
    with Video(save("red.mp4", f"-an -t 1 -vf drawbox=c=red:t=fill {H264}")) as video:
        image = next(video.frames(0, 1, pixels=4 * PIXELS, colour=True)).image
    assert image.shape == (192, 320, 3)
    assert np.abs(image.mean(axis=(0, 1)) - (0, 0, 255)).max() < 6


@pytest.mark.parametrize("levels", ["tv", "pc"])
@pytest.mark.parametrize("ratio", [2, 4])
def test_a_halved_picture_is_the_same_picture(save, ratio, levels):
    scale = f"scale={ratio}*iw:{ratio}*ih:flags=neighbor:out_range={levels}"
    path = save("large.mkv", f"-an -t 1 -vf {scale} -pix_fmt yuv420p -color_range {levels} -c ffv1")
    with Video(path) as large, Video(path.with_name("plain.mp4")) as plain:
        halved, wanted = (next(v.frames(0, 1, pixels=PIXELS)).image for v in (large, plain))
    assert np.abs(halved.astype(int) - wanted).max() <= 2


def test_tags_in_another_encoding(save):
    tags = "-metadata title=Cafe -metadata creation_time=2021-03-04T05:06:07Z"
    path = save("tags.mkv", f"-c copy -write_crc32 0 {tags}")
    overwrite(path, path.read_bytes().index(b"Cafe") + 3, b"\xe9")
    with Video(path) as video:
        assert video.probe.recorded_at == datetime(2021, 3, 4, 5, 6, 7, tzinfo=UTC)
