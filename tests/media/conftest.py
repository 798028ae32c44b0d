import pytest

from tests.media.footage import FPS, H264, HEIGHT, SECONDS, WIDTH, ffmpeg, originals


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """The film as H.264 with a tone, and a keyframe every 2 s."""
    inputs = f"-f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r {FPS} -i -"
    inputs += f" -f lavfi -i sine=duration={SECONDS}:sample_rate=32000"
    folder = tmp_path_factory.mktemp("plain")
    return ffmpeg(
        folder, f"{inputs} {H264} -vf setsar=1 -b:a 32k", "plain.mp4", originals().tobytes()
    )


@pytest.fixture
def save(plain, tmp_path):
    """Saves the film under a name, with ffmpeg's arguments for output and for input."""
    (tmp_path / "plain.mp4").symlink_to(plain)
    return lambda name, after, before="": ffmpeg(tmp_path, f"{before} -i plain.mp4 {after}", name)
