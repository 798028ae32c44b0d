"""The tabs for claims, airings and repeats."""

import json
import shlex
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.made_up_scan import TODAY, file, match, write_scan, write_table
from vcd.review.content import key_of
from vcd.review.page import write_report

MARKUP = "<b id=bold>&amp;"
CLOCKS_GO_BACK = datetime(2026, 10, 25, 1, tzinfo=UTC)


def show(page, folder, matches, pictures=0, **tables):
    out = write_scan(folder, matches)
    for name, rows in tables.items():
        write_table(folder, name, rows)
    page.goto(write_report(out, None, pictures).as_uri())


def claim(query, video, seconds, **more):
    facts = {"pieces": 2, "query_share": 0.2, "video_share": 0.5, "evidence": "both"}
    return {"query": query, "video": video, "seconds": seconds} | facts | more


def at(seconds):
    return CLOCKS_GO_BACK + timedelta(seconds=seconds)


def airing(query, start, status, **more):
    on_air = {"aired_at": at(start), "seconds": 10.0, "time_source": "name"}
    return {"channel": "one", "query": query, "status": status} | on_air | more


def rows(page):
    return [" ".join(text.split()) for text in page.locator(".row:visible").all_inner_texts()]


def listed(page):
    return page.locator("#list .name").all_inner_texts()


def test_claims_open_into_their_matches_and_count_verdicts(page, tmp_path):
    pieces = [match("film", MARKUP, in_video=(n, n + 10), score=n / 100) for n in (20, 50)]
    others = [match("film", "clip"), match("film", MARKUP, video_programme=2)]
    claims = [
        claim("film", "clip", 10, pieces=1),
        claim("film", MARKUP, 20),
        claim("film", MARKUP, 5, video_programme=2),
    ]
    show(page, tmp_path, pieces + others, pictures=2, claims=claims)
    assert (
        rows(page)[0] == f"film {MARKUP} 0:00:20 2 pieces 20% 50% picture and sound 0 of 2 judged"
    )
    assert set(page.evaluate("content.pictures")) == set(map(key_of, pieces))
    page.keyboard.press("Enter")
    expect(page.locator(".match .quiet")).to_contain_text(["0:00:20", "0:00:50"])
    page.keyboard.press("c")
    expect(page.locator("#opened")).to_contain_text(f"{MARKUP}1 of 2 judged")
    page.keyboard.press("c")
    page.fill("[name=text]", "hides them all")
    for key in ("Escape", "Escape", "n", "j"):
        page.keyboard.press(key)
    assert [row.split("sound ")[1] for row in rows(page)] == [
        "2 of 2 judged: confirmed",
        *["0 of 1 judged"] * 2,
    ]
    page.keyboard.press("Enter")
    assert listed(page) == ["film", "clip"]
    page.click("[data-tab=matches]")
    expect(page.locator(".match")).to_have_count(4)
    expect(page.locator("#back")).to_be_hidden()


def test_airings_in_time_order_open_into_the_matches_on_air_then(page, tmp_path):
    matches = [
        match("rival", "early", in_video=(94, 100), aired_at=at(-6), score=0.99),
        match("advert", "early", in_video=(94, 100), aired_at=at(-6), score=0.6),
        match("advert", "late", in_video=(0, 4), aired_at=at(0), score=0.5),
        match("next", "late", in_video=(3.7, 13.7), aired_at=at(3.7)),
        match("advert", "elsewhere", aired_at=at(-6)),
        match("advert", "early", aired_at=at(-6), video_programme=2),
    ]
    channels = {"early": "one", "late": "one", "elsewhere": "two"}
    settings = json.dumps({"clock": {"time_zone": "Europe/Berlin"}})
    show(
        page,
        tmp_path,
        matches,
        pictures=1,
        files=[file(path, channel=channel) for path, channel in channels.items()],
        runs=[{"started": TODAY, "finished": TODAY, "settings": settings}],
        claims=[claim("next", "late", 10)],
        airings=[
            airing("next", 3.7, "whole"),
            {"channel": "one", "query": "lost", "status": "missed", "booked_at": at(0)},
            airing("advert", -6, "altered", reason=MARKUP, booked_at=at(-10), query_seconds=10),
        ],
    )
    assert rows(page) == [
        f"2026-10-25 02:59:54 CEST one advert {MARKUP} 10.0 of 10.0 s altered "
        "2026-10-25 02:59:50 CEST",
        "\N{EN DASH} one lost missed 2026-10-25 02:00:00 CET",
        "2026-10-25 02:00:03 CET one next 10.0 s whole not booked",
    ]
    assert list(page.evaluate("content.pictures")) == [key_of(matches[1])]
    page.click(".row >> text=advert")
    assert listed(page) == ["advert", "early", "late", "rival", "early"]
    expect(page.locator("#opened")).to_contain_text(MARKUP)
    page.click("#back")
    page.click("button[data-status=missed]")
    page.keyboard.press("Enter")
    expect(page.locator("#nothing")).to_have_text("There is no match to show.")
    page.keyboard.press("Escape")
    assert len(rows(page)) == 1
    page.fill("#airings input", "NEXT one")
    assert rows(page) == []
    counts = page.locator("#airings button").all_inner_texts()
    assert counts == ["all 1", "whole 1", "altered 0", "missed 0"]


def test_without_a_schedule_nothing_is_called_unbooked(page, tmp_path):
    show(page, tmp_path, [], airings=[airing("advert", 0, "whole")])
    assert rows(page) == ["2026-10-25 01:00:00 UTC one advert 10.0 s whole"]
    page.keyboard.press("Enter")
    expect(page.locator("#opened")).to_contain_text("time from the file's name")
    expect(page.locator("#opened")).not_to_contain_text("booked")


def test_ten_thousand_claims_put_a_screenful_in_the_page_and_keep_the_place(page, tmp_path):
    claims = [claim("film", f"v{n}", 10_000 - n) for n in range(10_000)]
    show(page, tmp_path, [match("film", "v9999")], claims=claims)
    assert 0 < len(rows(page)) < 50
    page.locator("#claims .scroller").evaluate("list => list.scrollTop = list.scrollHeight")
    page.click(".row >> text=v9999")
    expect(page.locator("#video-name")).to_have_text("v9999")
    confirm = page.locator("#verdicts button").first.bounding_box()
    page.keyboard.press("Escape")
    expect(page.locator(".row[aria-current=true]")).to_be_in_viewport()
    expect(page.locator(".row[aria-current=true]")).to_contain_text("v9999")
    # The last row lies where a verdict's button will be.
    page.mouse.dblclick(confirm["x"] + 9, confirm["y"] + 3)
    expect(page.locator("#opened")).to_contain_text("0 of 1 judged")


def test_each_repeat_is_listed_once_with_its_command(page, tmp_path):
    out = tmp_path / "Ann's results"
    repeats = [
        {"repeat": number, "seconds": 8, "video": MARKUP, "video_start": n, "video_end": n + 8}
        for number, count in ((2, 2), (1, 7))
        for n in range(0, 60 * count, 60)
    ]
    show(page, out, [], repeats=repeats)
    first = page.locator("#repeats section").first
    expect(page.locator("#repeats h3")).to_have_text(
        ["Repeat 1 · 8.0 s · 7 occurrences", "Repeat 2 · 8.0 s · 2 occurrences"]
    )
    command = shlex.split(first.locator("code").inner_text())
    assert command == ["vcd", "clip", str(out), "1", "--to", "repeat-1.mp4"]
    first.get_by_text("Show more (2 left)").click()
    expect(first.locator(".entry")).to_have_count(7)
    expect(first.locator(".entry").last).to_have_text(f"{MARKUP}0:06:00 \N{EN DASH} 0:06:08")
    show(page, out, [], groups=[{"group": 1, "video": "a", "keep": True, "seconds": 9, "bytes": 9}])
    expect(page.locator("#groups")).to_be_visible()
