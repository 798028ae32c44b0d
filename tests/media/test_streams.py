"""The tracks beside the picture, and the programmes of a broadcast."""

import re

import pytest

from tests.media.footage import H264, HEVC, PIXELS, multiplex, recognise
from vcd.media.errors import VideoError
from vcd.media.streams import Streams
from vcd.media.video import Video


def streams_of(path, **options):
    with Video(path, **options) as video:
        assert Streams.from_json(video.streams.to_json()) == video.streams
        return video.streams


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.mp4"])
def test_sound_tracks_are_described(save, name):
    second = "-c:a:1 ac3 -ac:a:1 6 -ar:a:1 48000 -metadata:s:a:1 language=deu"
    streams = streams_of(save(name, f"-map 0 -map 0:a -c copy {second}"))
    assert streams.sound == ((1, "aac", None, 1, 32000), (2, "ac3", "deu", 6, 48000))
    assert streams._replace(sound=()) == Streams(frame_rate=25, bit_depth=8)


def test_subtitles_are_listed_and_a_timecode_is_not(save, tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nBonjour\n")
    tags = "-metadata:s:s language=fra -timecode 01:00:00:00"
    streams = streams_of(save("a.mov", f"-i a.srt -t 1 -map 0 -map 1 -c copy -c:s mov_text {tags}"))
    assert (streams.subtitles, streams.data) == (((2, "mov_text", "fra", 0, 0),), ())


def test_sound_without_a_decoder_is_listed(save):
    path = save("a.mkv", "-t 1 -c copy")
    path.write_bytes(path.read_bytes().replace(b"A_AAC", b"A_XYZ"))
    assert [sound.codec for sound in streams_of(path).sound] == ["unknown"]


HALF_CLEAR = "-vf format=rgba,colorchannelmixer=aa=0.5"
PICTURES = {
    "pq.mp4": (
        f"{HEVC} -pix_fmt yuv420p10le -color_trc smpte2084",
        {"bit_depth": 10, "is_hdr": True},
    ),
    "a.gif": ("", {"has_palette": True}),
    "palette.mov": ("-c:v png -pix_fmt pal8", {"has_palette": True}),
    "opaque.mov": ("-c:v png -pix_fmt rgba", {}),
    "clear.mov": (f"-c:v png {HALF_CLEAR}", {"has_transparency": True}),
    "clear.webm": (f"-c:v libvpx-vp9 {HALF_CLEAR} -pix_fmt yuva420p", {"has_transparency": True}),
    "angles.mkv": (f"-map 0:v -map 0:v {H264}", {"unread_pictures": 1}),
    "title.mkv": (f"-map 0:v -map 0:v {H264} -filter:v:1 trim=end_frame=1", {}),
}


@pytest.mark.parametrize("name", PICTURES)
def test_the_picture_is_described(save, name):
    arguments, expected = PICTURES[name]
    streams = streams_of(save(name, f"-an -t 0.4 {arguments}"))
    assert streams == Streams(25, 8)._replace(**expected)


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        (b"\x06\x04\x0e\xb5\x001GA94\x03\xc1\xff\xfc\x94\x2c\xff\x80", {"has_captions": True}),
        (b"\x74\x80\x80\x47\x88\x80", {"unread_pictures": 1}),  # a slice of the second eye
    ],
)
def test_what_lies_inside_the_picture_track_is_seen(save, unit, expected):
    path = save("a.h264", f"-an -t 0.4 {H264}")
    before_slices = rb"(?=\0\0\x01[\x01\x41\x65])"
    path.write_bytes(re.sub(before_slices, lambda _: b"\0\0\1" + unit, path.read_bytes()))
    assert streams_of(path) == Streams(25, 8)._replace(**expected)


@pytest.mark.parametrize("clock", [100, 40_000])
def test_each_programme_has_its_own_tracks_and_clock(save, tmp_path, clock):
    small = save("small.mp4", f"-an {H264} -vf scale=80:48 -t 2", "-ss 8")
    path = multiplex(tmp_path / "both.ts", {3: (small, 0), 7: (tmp_path / "plain.mp4", clock)})
    for asked, number, other, sounds, seconds, first in (
        (None, 7, 3, 1, 16, 0),
        (3, 3, 7, 0, 2, 8),
    ):
        with Video(path, programme=asked) as video:
            (frame,) = video.frames(1, 1.5, pixels=PIXELS, rate=1)
            assert recognise(frame.image)[0] == pytest.approx(first + 1, abs=0.09)
            assert video.probe.seconds == pytest.approx(seconds, abs=0.1)
            assert not video.damage
            streams = video.streams
        assert (streams.programme, streams.other_programmes) == (number, (other,))
        assert (len(streams.sound), streams.unread_pictures) == (sounds, 0)
    with pytest.raises(VideoError, match="no programme 4"):
        Video(path, programme=4)


def test_a_programme_that_the_recorder_left_out_is_none(save, tmp_path):
    film = save("a.mp4", f"-t 2 -an {H264}")
    path = multiplex(tmp_path / "both.ts", {1: (film, 0), 2: (film, 0)})
    cells = re.findall(b".{188}", path.read_bytes(), re.S)
    path.write_bytes(b"".join(c for c in cells if int.from_bytes(c[1:3]) & 0x1FFF != 0x101))
    assert streams_of(path) == Streams(25, 8)


@pytest.mark.parametrize("tables", ["", "-mpegts_pmt_start_pid 600"])
def test_a_successor_in_a_joined_recording_is_no_programme_and_is_not_overlooked(save, tables):
    path = save("a.ts", f"-an {H264}")
    other = f"-an -t 0.4 {H264} -mpegts_service_id 2 -mpegts_start_pid 500 {tables}"
    path.write_bytes(path.read_bytes() + save("b.ts", other).read_bytes())
    with Video(path) as video:
        assert video.damage
        assert (video.streams.other_programmes, video.streams.unread_pictures) == ((), 1)


def test_bytes_inside_a_cell_that_look_like_a_picture_track_are_none(save):
    path = save("a.ts", f"-an {H264}")
    look_alike = b"G\x43\x21\x10\0\0\x01\xe0"
    stuffing = (b"G\x1f\xff\x10" + b"\xff" * 50 + look_alike).ljust(188, b"\xff")
    path.write_bytes(path.read_bytes() + stuffing)
    assert streams_of(path).unread_pictures == 0
