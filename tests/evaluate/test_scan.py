import pytest

from tests.made_up_scan import file, match, write_scan
from vcd.errors import UsageError
from vcd.evaluate.scan import evaluate_scan


def evaluate(folder, *lines):
    matches = [match("/q/a.mp4", "/v/2025/x.mp4"), match("/q/logo.mp4", "/v/2026/x.mp4")]
    header = "query,query_start,query_end,video,video_start,video_end,label"
    (folder / "truth.csv").write_text("\n".join([header, *lines]))
    out = write_scan(folder / "out", matches, [file("/v/y.mp4")])
    return evaluate_scan(out, folder / "truth.csv")


def test_overall_and_by_label(tmp_path):
    found = r"A.MP4,0,10,D:\archive\2025\x.mp4,0:20,0:30.5,crop"
    result = evaluate(tmp_path, found, found, "a.mp4,,,y.mp4,,,whole", "logo.mp4,,,,,,no copy")
    counts = {name: (a.found, a.copies, a.false_alarms) for name, a in result.by_label.items()}
    assert counts == {"crop": (1, 1, 0), "whole": (0, 1, 0), "no copy": (0, 0, 1)}
    assert (result.overall.recall, result.overall.precision) == (0.5, 0.5)
    assert (result.overall.frame_recall, result.overall.boundary_p90) == (10 / 110.5, 0.5)
    assert result.curve.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.mp4,0,10,x.mp4,20,30", "line 2: x.mp4 may be /v/2025/x.mp4 or /v/2026/x.mp4"),
        ("lgo.mp4,0,10,y.mp4,20,30", "no query named lgo.mp4; did you mean logo.mp4"),
        ("a.mp4,0,10,y.mp4,01:20:00,01:30:00", "reads as 1:30:00, but y.mp4 ends at 0:01:40"),
        ("a.mp4,0,10,,20,30", "needs both a query and a video"),
        ("", "lists no copies"),
    ],
)
def test_truth_that_does_not_fit_the_scan(tmp_path, line, message):
    with pytest.raises(UsageError, match=message):
        evaluate(tmp_path, line)
