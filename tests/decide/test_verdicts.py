import pytest

from tests.made_up_scan import match
from vcd.decide.verdicts import COLUMNS, read_verdicts, verdict_for
from vcd.errors import UsageError


def verdicts_of(folder, *lines):
    (folder / "verdicts.csv").write_text("\n".join([",".join(COLUMNS), *lines]))
    return read_verdicts(folder / "verdicts.csv")


def test_a_verdict_follows_content_and_time(tmp_path):
    lines = ["a,b,0,10,20,30,confirmed", "a,b,0,10,30,40,", "a,b,0,10,20,30,Not a copy"]
    verdicts = verdicts_of(tmp_path, *lines)

    def verdict(in_query, in_video, ids="ab"):
        row = match("renamed", "moved", in_query, in_video, query_id=ids[0], video_id=ids[1])
        return verdict_for(verdicts, row)

    assert verdict((0.3, 10), (20.3, 30.2)) == verdict((20, 30), (0, 10), "ba") == "not a copy"
    assert verdict((0, 10), (29.8, 40)) is None  # the next airing
    assert verdict((0, 60), (20, 80)) is None  # far more than was reviewed
    assert verdict((0, 10), (20, 30), "ac") is None


def test_an_unknown_verdict_names_its_line(tmp_path):
    with pytest.raises(UsageError, match="line 2: verdict should be one of"):
        verdicts_of(tmp_path, "a,b,0,10,20,30,maybe")


@pytest.mark.parametrize(("judged", "now"), [("aa", "aa-1f"), ("aa-1f", "aa-1f")])
def test_a_verdict_holds_for_an_id_with_a_digest(tmp_path, judged, now):
    times = {"query_start": 0, "query_end": 5, "video_start": 0, "video_end": 5}
    sheet = tmp_path / "verdicts.csv"
    sheet.write_text(f"query_id,video_id,{','.join(times)},verdict\n{judged},bb,0,5,0,5,licensed\n")
    row = times | {"query_id": now, "video_id": "bb"}
    assert verdict_for(read_verdicts(sheet), row) == "licensed"
