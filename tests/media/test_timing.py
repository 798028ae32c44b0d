from datetime import UTC, datetime

import pytest

from tests.media.footage import ffmpeg
from vcd.media.timing import timing_of
from vcd.media.video import Video

SOURCE = "-f lavfi -i testsrc=s=64x48:r=25"


@pytest.mark.parametrize(
    ("lost", "dropout"),
    [(0, None), (4, (20, 4, False)), (20, (20, 20, True)), (900, (20, 900, True))],
)
def test_timestamps_tell_what_a_recorder_missed(tmp_path, lost, dropout):
    coding = f"{SOURCE} -t 20 -c:v libx264 -preset superfast -g 25 -output_ts_offset"
    parts = [ffmpeg(tmp_path, f"{coding} {at}", "part.ts").read_bytes() for at in (5, 25 + lost)]
    (tmp_path / "tv.ts").write_bytes(b"".join(parts))
    with Video(tmp_path / "tv.ts") as video:
        found = timing_of(video.probe).dropouts
    assert found == ([pytest.approx(dropout, abs=0.1)] if dropout else [])


def test_an_mxf_has_a_date_and_a_timecode(tmp_path):
    tags = "-timecode 20:15:30:10 -metadata creation_time=2026-07-01T18:15:30Z"
    with Video(ffmpeg(tmp_path, f"{SOURCE} -t 1 {tags}", "tv.mxf")) as video:
        assert video.probe.recorded_at == datetime(2026, 7, 1, 18, 15, 30, tzinfo=UTC)
        assert timing_of(video.probe).timecode == pytest.approx(72930.4)
