import csv
import shutil
from itertools import chain

import av
import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.made_up_scan import TODAY, file, match, verdict_for, write_scan
from vcd.demo.edits import faster
from vcd.demo.scenes import film
from vcd.errors import UsageError
from vcd.media.encoding import write_video
from vcd.media.identity import content_id
from vcd.results.verdicts import read_verdicts
from vcd.review.page import write_report

MATCHES = [
    match("/q/advert.mp4", "/a/monday.mp4", score=0.9),
    match("/q/film.mp4", "/a/monday.mp4", in_video=(50, 60), score=0.8, first_seen=TODAY),
    match("/q/advert.mp4", "/a/tuesday.mp4", score=0.4, mirrored=True, speed=1.25),
]


def show(page, folder, matches, pictures=0, **tables):
    page.goto(write_report(write_scan(folder, matches, **tables), None, pictures).as_uri())


def listed(page):
    return page.locator(".match .name").all_inner_texts()


def export(page, what):
    with page.expect_download() as download:
        page.click(f"#export-{what}")
    return download.value.path()


@pytest.fixture(scope="module")
def real_match(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    query = write_video(folder / "query.mp4", film(1, 5))
    video = write_video(folder / "video.mp4", chain(film(2, 1), faster(film(1, 5), 1.25)))
    box = {"video_left": 0.05, "video_top": 0.05, "video_right": 0.95, "video_bottom": 0.95}
    ids = {"query_id": content_id(query), "video_id": content_id(video)}
    return match(str(query), str(video), (0, 5), (1, 5), **ids, **box)


@pytest.mark.parametrize("backwards", [False, True])
def test_both_sides_show_the_same_moment_and_the_outline(tmp_path, real_match, backwards):
    if backwards:
        query = write_video(tmp_path / "reversed.mp4", reversed(list(film(1, 5))))
        real_match = real_match | {
            "query": str(query),
            "query_id": content_id(query),
            "backwards": True,
        }
    (pictures,) = write_report(write_scan(tmp_path, [real_match]), None, 1).parent.glob(
        "pictures/*"
    )
    stills = [cv2.imread(str(path)) for path in sorted(pictures.glob("*.jpg"))]
    with av.open(pictures / "preview.mp4") as preview:
        moving = [frame.to_ndarray(format="bgr24") for frame in preview.decode(video=0)]
    assert (len(stills), len(moving)) == (3, 36)
    for pairs in (stills, moving[::7]):
        halves = np.array([np.hsplit(pair, 2) for pair in pairs], float)[:, :, 40:-40, 40:-40]
        for number, left in enumerate(halves[:, 0]):
            assert np.abs(halves[:, 1] - left).mean(axis=(1, 2, 3)).argmin() == number
    blue, _, red = stills[0][17, 700:1000].mean(axis=0)
    assert red > blue + 80


def test_a_report_sent_elsewhere_shows_frames_and_plays(page, tmp_path, real_match):
    replaced = real_match | {"video_id": "0" * 32, "score": 0.5}
    write_report(write_scan(tmp_path / "out", [real_match, replaced]), None, 5)
    shutil.move(tmp_path / "out/report", tmp_path / "sent")
    page.goto((tmp_path / "sent/index.html").as_uri())
    expect(page.locator("#still")).to_have_js_property("naturalWidth", 1152)
    page.keyboard.press("Space")
    expect(page.locator("#preview")).to_have_js_property("videoWidth", 768)
    expect(page.locator("#preview")).not_to_have_js_property("currentTime", 0)
    page.keyboard.press("j")
    expect(page.locator("#no-pictures")).to_contain_text("has changed since the scan")


def test_grouping_and_filters(page, tmp_path):
    show(page, tmp_path, MATCHES)
    assert listed(page) == ["monday.mp4", "tuesday.mp4", "monday.mp4"]
    page.select_option("[name=group]", "video")
    assert listed(page) == ["advert.mp4", "film.mp4", "advert.mp4"]
    page.fill("[name=score]", "0.5")
    assert listed(page) == ["advert.mp4", "film.mp4"]
    page.check("[name=fresh]")
    assert listed(page) == ["film.mp4"]
    page.locator("[name=text]").press_sequentially("uncle")
    expect(page.locator("#nothing")).to_have_text("No match passes the filters.")
    expect(page.locator("#export-verdicts")).to_be_disabled()


def test_verdicts_set_by_keyboard_survive_a_reload_and_read_back(page, tmp_path):
    show(page, tmp_path, MATCHES)
    page.keyboard.press("c")
    expect(page.locator("#edit")).to_have_text("mirrored, 1.25 times speed")
    for key in "nlu":
        page.keyboard.press(key)
    page.reload()
    verdicts = read_verdicts(export(page, "verdicts"))
    assert [verdict_for(verdicts, row) for row in MATCHES] == ["confirmed", None, "not a copy"]


def test_file_names_stay_text(page, tmp_path):
    names = ["=1+1.mp4", "</script><b id=bold>{{ 1 }}.mp4", 'a,"b";@c.mp4', "__proto__"]
    show(page, tmp_path, [match("q.mp4", name) for name in names])
    assert listed(page) == names
    with export(page, "matches").open(encoding="utf-8-sig", newline="") as exported:
        videos = [row["video"] for row in csv.DictReader(exported)]
    assert videos == ["'=1+1.mp4", names[1], 'a,"b";\'@c.mp4', names[3]]


def test_ten_thousand_matches_put_only_a_screenful_in_the_page(page, tmp_path):
    show(page, tmp_path, [match(f"q{n // 50}", f"v{n}") for n in range(10_000)], pictures=2)
    assert len(listed(page)) < 50
    expect(page.locator("#limit")).to_contain_text("Pictures are shown for only 2 matches.")
    page.locator("#list").evaluate("list => list.scrollTop = list.scrollHeight")
    page.click("text=v9999")
    expect(page.locator("#video-name")).to_have_text("v9999")


def test_groups_unread_files_and_optional_columns(page, tmp_path):
    facts = {"group": 1, "seconds": 60.0, "width": 640, "height": 360, "covered": 0.97}
    groups = [
        facts
        | {"video": "/a/tuesday.mp4", "keep": False, "kept_as": "/a/monday.mp4", "bytes": 25e8},
        facts | {"video": "/a/monday.mp4", "keep": True, "kept_as": None, "bytes": 4e9},
    ]
    groups[1]["reason"] = "sharper <b>"
    first = MATCHES[0] | {"aired_at": TODAY, "query_covered": 0.8, "verdict": "licensed"}
    broken = file("/a/broken.mp4", status="failed", reason="it is empty")
    show(page, tmp_path, [first, *MATCHES[1:]], files=[broken], groups=groups)
    expect(page.locator("#groups h2")).to_have_text("2.5 GB to be saved")
    expect(page.locator("#groups .entry").last).to_contain_text("97% is in monday.mp4")
    expect(page.locator("#groups .entry").first).to_contain_text("sharper <b>")
    page.click("[data-tab=files]")
    expect(page.locator("#files .entry")).to_contain_text("broken.mp4it is empty")
    page.click("[data-tab=matches]")
    expect(page.locator("#facts")).to_contain_text("80% of the query · aired 2026-03-02 00:00:00")
    assert verdict_for(read_verdicts(export(page, "verdicts")), first) == "licensed"


def test_a_scan_without_matches(page, tmp_path):
    show(page, tmp_path, [])
    expect(page.locator("#nothing")).to_have_text("No copies were found.")


def test_a_strangers_folder_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UsageError, match="did not write it"):
        write_report(write_scan(tmp_path / "out", MATCHES), tmp_path, 0)
    assert (tmp_path / "index.html").read_text() == "mine"
