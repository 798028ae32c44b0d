"""An advert as a channel airs it: under a logo and a ticker, and across two files."""

import cv2
import numpy as np
import pytest

from tests.guide.footage import FPS, frames_of, write
from vcd.differences.alteration import alteration
from vcd.differences.continuation import continuation
from vcd.match import Match
from vcd.media.encoding import write_video
from vcd.media.video import Video


def advert(price):
    return (1, 0, 3), (2, 0, 3, price)


def graphics(number, frame):
    logo = cv2.putText(frame.copy(), "TV7", (260, 28), 0, 0.8, (255, 255, 255), 2)
    frame = cv2.rectangle(
        cv2.addWeighted(frame, 0.4, logo, 0.6, 0), (0, 160), (320, 180), (90, 0, 0), -1
    )
    return cv2.putText(
        frame, "Rain at times +++ " * 9, (-4 * number % 300 - 300, 175), 0, 0.5, (255,) * 3
    )


@pytest.mark.parametrize(
    ("price", "has_graphics", "differs"),
    [
        ("only 19.99", slice(None), None),
        ("only 99.99", slice(None), (3, 6)),
        ("", slice(None), (3, 6)),
        ("only 19.99", slice(12 * FPS, 18 * FPS), (0, 6)),  # so they are not the channel's
    ],
)
def test_only_what_is_not_over_the_programme_too_is_an_alteration(
    tmp_path, price, has_graphics, differs
):
    frames = list(frames_of((3, 0, 12), *advert(price), (4, 0, 12)))
    frames[has_graphics] = [graphics(*each) for each in enumerate(frames[has_graphics])]
    with (
        Video(write(tmp_path / "advert.mp4", *advert("only 19.99"))) as query,
        Video(write_video(tmp_path / "tv.mp4", frames, FPS)) as video,
    ):
        found = alteration(query, video, Match(0, 6, 12.05, 18.05, 1))
    assert (found and found.span) == differs
    if differs == (3, 6):
        assert 0.3 < found.box.left < found.box.right < 0.8
        assert 0.4 < found.box.top < found.box.bottom < 0.7


@pytest.mark.parametrize(
    ("beginning", "expected"),
    [
        ((1, 5.75, 6), (5.75, 6)),
        ((1, 4.5, 6), (4.5, 6)),  # the files overlap
        ((1, 5.25, 5.5), (5.25, 5.5)),  # and it is cut off after all
        ((2, 0, 2), None),
    ],
)
def test_a_fraction_of_a_second_is_found_in_the_next_file(tmp_path, beginning, expected):
    frames = (graphics(*each) for each in enumerate(frames_of(beginning, (3, 0, 3))))
    with (
        Video(write(tmp_path / "advert.mp4", (1, 0, 6))) as query,
        Video(write_video(tmp_path / "next.mp4", frames, FPS)) as video,
    ):
        line, shifts = Match(0, 5.25, -5.25, 0, 1), np.arange(-2, 2, 0.02).tolist()
        found = continuation(query, video, line, 1, (0, video.probe.seconds), shifts)
    assert (found and found.spans[0]) == (expected and pytest.approx(expected, abs=0.05))


def test_the_adverts_own_strap_is_not_taken_for_the_ticker(tmp_path):
    def with_strap(words):
        for frame in frames_of((1, 0, 6)):
            frame = cv2.rectangle(frame, (0, 160), (320, 180), (0, 0, 60), -1)
            yield cv2.putText(frame, words, (6, 175), 0, 0.5, (255,) * 3)

    programme = [graphics(*each) for each in enumerate(frames_of((3, 0, 12)))]
    aired = [*programme, *with_strap("Ring 0900 987 654 today, just 99.99")]
    with (
        Video(
            write_video(tmp_path / "a.mp4", with_strap("Call 0800 111 222 now - only 19.99"), FPS)
        ) as query,
        Video(write_video(tmp_path / "tv.mp4", aired, FPS)) as video,
    ):
        assert alteration(query, video, Match(0, 6, 12, 18, 1)).box.top > 0.8


def test_an_outlined_clock_is_the_channels_over_dark_and_light_pictures(tmp_path):
    def with_clock(frame, shade):
        frame[:40] = shade
        for colour, thickness in ((0, 0, 0), 4), ((200, 200, 200), 1):
            cv2.putText(frame, "20:15", (10, 26), 0, 0.6, colour, thickness)
        return frame

    spot = [
        cv2.rectangle(frame, (0, 0), (320, 39), (230,) * 3, -1) for frame in frames_of((1, 0, 6))
    ]
    aired = [with_clock(frame, 0) for frame in frames_of((3, 0, 12))]
    aired += [with_clock(frame.copy(), 230) for frame in spot]
    with (
        Video(write_video(tmp_path / "a.mp4", spot, FPS)) as query,
        Video(write_video(tmp_path / "tv.mp4", aired, FPS)) as video,
    ):
        assert alteration(query, video, Match(0, 6, 12, 18, 1)) is None
