import re
from datetime import UTC, datetime, timedelta

import pytest

from vcd.media.timing import Dropout, Timing
from vcd.results.recordings import RecordedFile, channel_expression, recordings
from vcd.results.wall_clock import recording_start
from vcd.settings.clock import ClockSettings

EIGHT = datetime(2026, 7, 1, 20, tzinfo=UTC)


def file(name, minute, seconds=3600, jumps=(), content=None):
    timing = Timing(None, 0, [Dropout(at, lost, True) for at, lost in jumps])
    tagged = EIGHT + timedelta(minutes=minute)
    return RecordedFile(f"/tv/{name}", "tv", content or name, seconds, tagged, timing)


def timed(*files):
    return {each.path[4:]: each for each in recordings(ClockSettings(), files)}


def test_tags_of_a_batch_of_encodings_are_distrusted_and_those_of_a_recorder_are_not():
    found = timed(
        *(file("a", 0, 3620), file("b", 60), file("b again", 60, content="b")),
        *(file("x", 300), file("y", 304), file("z", 308)),
    )
    sources = {name: each.time_source for name, each in found.items()}
    assert sources == dict.fromkeys(["a", "b", "b again"], "tag") | dict.fromkeys(
        "xyz", "distrusted tag"
    )
    assert found["x"].recorded_at is None and "overlap y" in found["x"].note


@pytest.mark.parametrize(
    ("seconds", "jumps", "lost"),
    [
        (3580, [(100, 20)], [(100, 20)]),
        (3600, [(100, 5000)], []),  # another clock, as the next file leaves no room
        (3570, [(100, -900)], [(100, 30)]),  # the clock began again
        (3550, [(100, 20), (200, -900)], [(100, 20), (200, 30)]),
    ],
)
def test_a_jump_is_time_lost_only_if_the_next_file_leaves_room(seconds, jumps, lost):
    found = timed(file("a", 0, seconds, jumps), file("b", 60))["a"]
    assert [each[:2] for each in found.dropouts] == lost
    assert bool(found.note) == bool(lost)


@pytest.mark.parametrize(
    ("header", "timecode", "source", "start"),
    [
        (0, 22 * 3600 + 1.4, "timecode", 1.4),
        (3600, 22 * 3600, "timecode", 0),  # written when the file was closed
        (7260, 23.5 * 3600, "timecode", 5400),  # which was after midnight
        (0, 10 * 3600, "tag", 0),
        (0, 0, "tag", 0),
    ],
)
def test_a_timecode_counts_if_it_is_the_time_of_day(header, timecode, source, start):
    tagged, berlin = EIGHT + timedelta(seconds=header), ClockSettings(time_zone="Europe/Berlin")
    found = recording_start("a.mxf", tagged, berlin, timecode, 3600)
    assert found[:2] == (EIGHT + timedelta(seconds=start), source)


@pytest.mark.parametrize(
    ("setting", "channel"),
    [
        ("{channel}/*", "07"),
        ("{channel}/*/*", "tv (7)"),
        ("{channel}_*", "a.b"),
        ("*_{channel}.ts", "c"),
    ],
)
def test_the_channel_is_read_off_the_path(setting, channel):
    expression = channel_expression(ClockSettings(channel=setting))
    assert re.search(expression, "/rec/tv (7)/07/a.b_2000_c.ts")[1] == channel


def test_a_recorder_that_was_off_for_a_while_has_lost_nothing_within_its_file():
    found = timed(file("a", 0), file("b", 60, jumps=[(100, -900)]), file("c", 150))["b"]
    assert found.dropouts == [] and "may be up to 1800 s early" in found.note
