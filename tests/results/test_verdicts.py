import pytest

from tests.made_up_scan import match, verdict_for
from vcd.errors import UsageError
from vcd.results.verdicts import COLUMNS, read_verdicts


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


@pytest.mark.parametrize(
    ("judged", "now", "programme", "holds"),
    [
        ("aa", "aa-1f", None, True),
        ("aa-1f", "aa-1f", None, True),
        ("aa-1f", "aa", None, True),
        ("aa-1f", "aa-2e", None, False),
        ("aa-1f#2", "aa-1f", 2, True),
        ("aa-1f#2", "aa-1f", 3, False),
        ("aa", "aa-1f", 3, True),
    ],
)
def test_a_verdict_holds_where_the_ids_do_not_disagree(tmp_path, judged, now, programme, holds):
    verdicts = verdicts_of(tmp_path, f"bb,{judged},0,10,20,30,licensed")
    row = match("query", "video", query_id="bb", video_id=now, video_programme=programme)
    assert verdict_for(verdicts, row) == ("licensed" if holds else None)
