"""Arrow's real S3 client against a small server on the loopback address."""

import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from tests.media.footage import PIXELS, assert_shows_the_film
from vcd.media.identity import content_id
from vcd.media.sound import Sound
from vcd.media.source import read_once
from vcd.media.video import Video
from vcd.storage.listing import walk


class Bucket(BaseHTTPRequestHandler):
    def do_GET(self):
        url, objects = urlsplit(self.path), self.server.objects
        key = unquote(url.path).removeprefix("/bucket").removeprefix("/")
        if "list-type" in url.query:
            self.answer(200, self.page(parse_qs(url.query)))
        elif key not in objects:
            self.answer(404, b"")
        elif wanted := re.match(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            first, last = map(int, wanted.groups())
            self.server.ranges.append((first, last))
            self.answer(206, objects[key][first : last + 1], drop=last >= self.server.drop_at)
        else:
            self.answer(200, objects[key])

    do_HEAD = do_GET

    def page(self, query):
        prefix, after = (query.get(name, [""])[0] for name in ("prefix", "continuation-token"))
        keys = [
            key for key in sorted(self.server.objects) if key.startswith(prefix) and key > after
        ]
        text = "".join(
            f"<Contents><Key>{key}</Key><Size>{len(self.server.objects[key])}</Size>"
            "<LastModified>2020-01-01T00:00:00Z</LastModified></Contents>"
            for key in keys[:1000]
        )
        if len(keys) > 1000:
            text += "<IsTruncated>true</IsTruncated>"
            text += f"<NextContinuationToken>{keys[999]}</NextContinuationToken>"
        return f"<ListBucketResult>{text}</ListBucketResult>".encode()

    def answer(self, status, body, drop=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Last-Modified", "Wed, 01 Jan 2020 00:00:00 GMT")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if drop else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def s3(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        server.objects, server.ranges, server.drop_at = {}, [], float("inf")
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_REGION", "us-east-1")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def large(s3, save):
    """18 MB in the bucket, every picture a keyframe."""
    s3.objects["a.mov"] = save("a.mov", "-an -c:v rawvideo -pix_fmt rgb24").read_bytes()
    return "s3://bucket/a.mov"


def test_listing_turns_the_pages(s3):
    s3.objects = {f"films/{n % 7}/{n} 100%.mp4": b"abc" for n in range(2500)}
    s3.objects |= {"films/a.srt": b"", "films/empty/": b"", "films2/other.mp4": b""}
    *files, skipped = walk("s3a://bucket/films")
    assert len(files) == 2500
    assert files[0][:5] == ("s3a://bucket/films/0/0 100%.mp4", "file", None, 3, 1577836800)
    assert skipped[:3] == ("s3a://bucket/films/a.srt", "skipped", "subtitles")
    assert [entry.path for entry in walk(files[0].path)] == [files[0].path]
    with pytest.raises(FileNotFoundError):
        list(walk("s3://bucket/gone"))


def test_an_object_reads_like_a_file(s3, plain):
    s3.objects["é [1] %41?.mp4"] = plain.read_bytes()
    assert_shows_the_film("s3://bucket/é [1] %41?.mp4")
    assert content_id("s3://bucket/é [1] %41?.mp4") == content_id(plain)


def test_requests_are_few_and_a_seek_fetches_little(s3, large):
    with Video(large) as video:
        probe = video.probe
    assert len(s3.ranges) < 20
    s3.ranges.clear()
    with Video(large, probe) as video:
        assert len(list(video.sample(12, 14, gap=2, pixels=PIXELS))) == 1
    assert sum(last - first for first, last in s3.ranges) < len(s3.objects["a.mov"]) / 6


def test_a_dropped_connection_is_not_damage(s3, save):
    s3.objects["a.mkv"] = save("a.mkv", "-an -c:v huffyuv").read_bytes()
    with Video("s3://bucket/a.mkv") as video:
        probe = video.probe
    s3.drop_at = len(s3.objects["a.mkv"]) // 2
    with pytest.raises(OSError):
        Video("s3://bucket/a.mkv")
    with Video("s3://bucket/a.mkv", probe) as video:
        for _ in range(2):
            with pytest.raises(OSError):
                list(video.frames(0, 16, pixels=PIXELS))
        assert not video.damage


def test_picture_and_sound_share_one_fetch_of_each_byte(s3, save):
    s3.objects["a.mov"] = save("a.mov", "-c:v rawvideo -pix_fmt rgb24").read_bytes()
    with read_once(path := "s3://bucket/a.mov"), Video(path) as video:
        assert_shows_the_film(path)
        blocks = Sound(video, *video.sound_tracks).blocks(8000)
        assert sum(block.samples.shape[1] for block in blocks) > 15 * 8000
    assert sum(last + 1 - first for first, last in s3.ranges) == len(s3.objects["a.mov"])
