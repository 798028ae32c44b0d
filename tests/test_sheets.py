import pytest

from vcd.errors import UsageError
from vcd.sheets import read_sheet


def spans(folder, text):
    (folder / "sheet.csv").write_bytes(text.encode())
    return [row.span("a") for row in read_sheet(folder / "sheet.csv", ["a_start", "a_end"])]


@pytest.mark.parametrize(
    "text",
    [
        "a_start,a_end\n1.5,3725\n",
        "\ufeffsep=;\r\nKnown copies;\r\n\r\nA Start;a-end;;\r\n1,5;3.725;;\r\n;;\r\n",
        'a_end\ta_start\n"3,725.0"\t1.5 s',
        "a_start, a_end\n0:01.5, 1:02:05\n",
        "a_start;a_end\n00:00:01,500;62:05\n",
        "a_start,a_end\n12:00:01.5 AM,1:02:05 AM\n",
        "a_start,a_end\n1.500,3 725\n",
        "a_start;a_end\n1,5E+00;3,725E+03\n",
    ],
)
def test_one_row_as_people_save_it(tmp_path, text):
    assert spans(tmp_path, text) == [(1.5, 3725)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a_start;a_end\n1;1.234", "line 2: a_end 1.234 may be a fraction or thousands"),
        ('a_start,a_end\n1,"1,234"', "line 2: a_end 1,234 may be a fraction or thousands"),
        ("a_start,a_end\n1,5,2,5", "line 2: more cells than the header"),
        ("a_start,a_end\n\n1,0:00:10:12", "line 3: a_end should be seconds or h:mm:ss"),
        ("a_start,a_end\nnan,5", "a_start should be seconds"),
        ("a_start,a_end\n5,4", "a_end is not after a_start"),
        ("a_start,a_stop\n1,2", "no column named a_end"),
        ("a_start,a_end,a_end\n1,2,3", "two columns are named a_end"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        spans(tmp_path, text)
