import pytest

import vcd
from vcd.demo.scenes import film
from vcd.media.encoding import write_video


@pytest.fixture(scope="module")
def original():
    return list(film(1, 14))


@pytest.fixture(scope="module")
def other():
    return list(film(2, 10))


@pytest.fixture
def compare(tmp_path):
    def run(query, video):
        found = vcd.compare(
            write_video(tmp_path / "query.mp4", query), write_video(tmp_path / "video.mp4", video)
        )
        return sorted(found, key=lambda match: (match.video_start, match.query_start))

    return run
