"""What is `failed` and what is `skipped`, and that nothing but the file itself is opened."""

import os
import socket

import pytest

from tests.media.footage import H264, ffmpeg, overwrite, remux
from vcd.media import kinds
from vcd.media.errors import NotVideo, VideoError
from vcd.media.video import Video

POINTERS = {
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:16\n#EXTINF:16,\n{folder}/a.ts\n#EXT-X-ENDLIST\n",
    "live": "#EXTM3U\n#EXT-X-TARGETDURATION:16\n#EXTINF:16,\nhttp://127.0.0.1:{port}/a.ts\n",
    "ffconcat": "ffconcat version 1.0\nfile a.ts\n",
    "concat": "# parts\nfile '{folder}/a.ts'\n",
    "names": "a.ts\r\nplain.mp4\r\n",
    "address": "http://127.0.0.1:{port}/watch\n",
    "sdp": "v=0\no=- 0 0 IN IP4 127.0.0.1\nc=IN IP4 127.0.0.1\nm=video {port} RTP/AVP 32\n",
    "dash": '<?xml version="1.0"?>\n<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"><Period>'
    '<AdaptationSet contentType="video"><Representation id="0">'
    "<BaseURL>http://127.0.0.1:{port}/a.mp4</BaseURL></Representation></AdaptationSet></Period></MPD>",
}


@pytest.fixture
def pointer(save, tmp_path, monkeypatch):
    """Writes a playlist that names a real video or a server; nobody may call that server."""
    save("a.ts", "-c copy")
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:

        def write(kind, encoding="utf-8"):
            text = POINTERS[kind].format(folder=tmp_path, port=server.getsockname()[1])
            (path := tmp_path / "pointer.mp4").write_text(text, encoding)
            return path

        yield write
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("kind", POINTERS)
def test_playlists_are_skipped(pointer, kind):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        with pytest.raises(NotVideo, match="playlist"):
            Video(pointer(kind, encoding))


@pytest.mark.parametrize("kind", ["hls", "live", "ffconcat", "dash"])
def test_ffmpeg_cannot_follow_a_playlist_that_goes_unrecognised(pointer, monkeypatch, kind):
    monkeypatch.setattr(kinds, "kind_by_content", lambda *_: None)
    with pytest.raises(VideoError):
        Video(pointer(kind))


def test_a_reference_movie_is_skipped(save):
    path = save("reference.mov", "-an -c copy -movflags faststart")
    data = path.read_bytes()
    path.write_bytes(data[: data.index(b"mdat") - 4])
    overwrite(path, data.index(b"dref") + 16, b"alis\0\0\0\0")
    with pytest.raises(NotVideo, match="pointer"):
        Video(path)


@pytest.mark.parametrize("kind", ["jpg", "png", "gif", "webp", "bmp", "tiff", "mp4"])
def test_stills_are_skipped_whatever_their_name(save, tmp_path, kind):
    path = save(f"one.{kind}", "-an -frames:v 1").rename(tmp_path / "still.mkv")
    with pytest.raises(NotVideo, match="still"):
        Video(path)


def test_a_photo_with_a_second_picture_is_a_still(save):
    with pytest.raises(NotVideo, match="still"):
        Video(save("photo.mpo", "-frames:v 2 -f mjpeg"))


@pytest.mark.parametrize(
    ("name", "content", "error", "cause"),
    [
        ("a.mp4", b"", VideoError, "empty"),
        ("a.mp4", b"<!DOCTYPE html>\n<html>Not found</html>", VideoError, "web page"),
        ("a.mkv", bytes(100_000), VideoError, "unfinished"),
        ("a.avi", b"Dear diary, " * 500, VideoError, "not a known video format"),
        ("a.mp4", b"1\n00:00:01,000 --> 00:00:02,000\nHello\n", NotVideo, "subtitles"),
        ("._a.mp4", b"\0\5\x16\7" + bytes(4092), NotVideo, "sidecar"),
        ("notes", b"Dear diary, " * 500, NotVideo, "not a known video format"),
        ("notes.txt", b"Dear diary, " * 50_000, NotVideo, "document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_causes_in_plain_words(tmp_path, name, content, error, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(error, match=cause):
        Video(tmp_path / name)


@pytest.mark.parametrize("name", ["a.mp4", "recording"])
def test_no_index(save, name):
    path = save(name, "-c copy -f mp4")
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(VideoError, match="index"):
        Video(path)


def test_sound_fails_only_under_a_name_for_video(save):
    cover = "-map 0 -c:a copy -c:v mjpeg -frames:v 1 -disposition:v attached_pic"
    with pytest.raises(VideoError, match="sound only"):
        Video(save("a.mp4", "-vn -c copy"))
    with pytest.raises(NotVideo, match="sound only"):
        Video(save("song.m4a", cover))


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(NotVideo, match="regular"):
        Video(tmp_path / "pipe.mp4")


def test_a_missing_file_is_storage_trouble(tmp_path):
    with pytest.raises(FileNotFoundError):
        Video(tmp_path / "gone.mp4")


@pytest.mark.parametrize("name", ["huge.mkv", "huge.ts"])
def test_the_limit_on_size(tmp_path, name):
    ffmpeg(tmp_path, f"-f lavfi -i color=s=8400x8192:d=0.04 {H264} -preset ultrafast", name)
    with pytest.raises(VideoError, match="8400x8192, over the limit"):
        Video(tmp_path / name)


@pytest.mark.parametrize("name", ["long.mp4", "long.mkv"])
def test_the_limit_on_length(save, tmp_path, name):
    def slowed(hours):
        def slow(number, packet):
            packet.pts = packet.dts = int(number * hours * 9 / packet.time_base)

        return remux(source, tmp_path / name, slow)

    source = save("short.mkv", f"-an {H264} -bf 0")
    with Video(slowed(48)) as video:
        assert video.probe.seconds == pytest.approx(48 * 3600, rel=0.01)
    with pytest.raises(VideoError, match="limit of 100 hours"):
        Video(slowed(101))
