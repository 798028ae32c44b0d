import pytest

from tests.made_up_scan import match
from vcd.cli.progress import LogLines
from vcd.cli.results import print_summary
from vcd.match import Box
from vcd.storage import schemas
from vcd.storage.schemas import MATCHES
from vcd.summary import Summary
from vcd.wording import edit_in_words, edit_of


def test_the_summary_keeps_file_names_as_text(capsys):
    name = "[red]:smile:\x1b[2J\n.mp4"
    row = dict.fromkeys(MATCHES.names) | match("/q/a.mp4", name, in_video=(3599.6, 90_000))
    counts = {"read": 5, "partial": 1, "failed": 2, "skipped": 3, "fingerprinted": 4, "matches": 7}
    print_summary(Summary("out", "store", **counts, seconds=1, best=[row], problems=[(name, "?")]))
    printed = capsys.readouterr().out
    assert printed.count(r"[red]:smile:\x1b[2J\n.mp4") == 2
    assert "\x1b" not in printed
    assert "1:00:00-25:00:00" in printed
    assert "5 files read (1 only in part), 2 failed, 3 skipped" in printed


def test_a_log_gets_few_lines_and_the_time_left(capsys):
    seconds = iter(range(101))
    log = LogLines(lambda: next(seconds))
    for done in range(101):
        log("search", done, 100)
    states = [line.split("search: ")[1] for line in capsys.readouterr().err.splitlines()]
    assert states[:2] + states[4:] == ["0%", "30%, 0:01:10 left", "done in 0:01:40"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ((1.25, True, 0, Box(0, 0, 0.8, 0.8), Box()), "mirrored, cropped to 64%, 1.25 times speed"),
        ((1, True, 179.5, Box(), Box(0, 0, 0.5, 0.5)), "flipped top to bottom, inset at 25%"),
        ((1, False, 270, Box(), Box()), "turned 90° left"),
        ((1.01, False, 0.2, Box(0.01), Box()), "same framing and speed"),
        ((1, None, None, None, None), "same speed"),
    ],
)
def test_edits_in_words(edit, words):
    assert edit_in_words(*edit, still=False) == words


def test_a_row_says_played_backwards_and_an_old_proven_one_is_no_still():
    row = dict.fromkeys(schemas.MATCHES.names) | {"speed": 2.0, "score": 0.9}
    assert edit_of(row | {"backwards": True}) == "played backwards, 2 times speed"
    assert edit_of(row | {"still": True}) == "2 times speed"
    assert edit_of(row | {"still": True, "score": 0.5}) == "still picture"
