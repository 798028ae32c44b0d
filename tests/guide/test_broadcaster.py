from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import vcd
from tests.guide.footage import write
from tests.media.footage import ffmpeg
from vcd.cli.results import print_summary
from vcd.settings.file import load_settings
from vcd.storage.output import read_rows

BODY = (1, 0, 12)
CUTS = {"a": [BODY, (2, 0, 3)], "b": [BODY, (3, 0, 3)]}


def test_two_cuts_that_differ_in_their_last_seconds_are_told_apart(tmp_path, spark):
    for name, pieces in CUTS.items():
        write(tmp_path / f"adverts/{name}.mp4", *pieces)
    recording = write(
        tmp_path / "tv_2026-07-01_2000.mp4",
        *[(4, 0, 3), *CUTS["a"], *CUTS["b"], (4, 3, 8), *CUTS["b"], (4, 8, 12), *CUTS["a"]],
        *[(4, 12, 15), BODY, (3, 0, 1.5), (4, 15, 18.5), (1, 0, 8), (4, 19, 22)],
    )
    clock = {"name_pattern": "%Y-%m-%d_%H%M", "time_zone": "Europe/Berlin"}
    out = tmp_path / "out"
    vcd.scan(recording, tmp_path / "adverts", out, settings=load_settings(None, {"clock": clock}))

    rows = [row for row in read_rows(str(out), "matches") if row["best"]]
    rows.sort(key=lambda row: (round(row["video_start"]), row["query"]))
    aired = [("a", 3, 15), ("b", 18, 15), ("b", 38, 15), ("a", 57, 15), ("b", 75, 13.5)]
    aired += [("a", 92, 8), ("b", 92, 8)]
    assert [Path(row["query"]).stem for row in rows] == [cut for cut, _, _ in aired]
    assert [bool(row["tied_with"]) for row in rows] == 5 * [False] + 2 * [True]
    for row, (_, start, seconds) in zip(rows, aired, strict=True):
        assert row["query_covered"] == pytest.approx(seconds / 15, abs=0.03)
        late = row["aired_at"] - datetime(2026, 7, 1, 18, tzinfo=UTC) - timedelta(seconds=start)
        assert abs(late.total_seconds()) < 0.3

    log = read_rows(str(out), "airings")
    assert [(Path(row["query"]).stem, row["status"]) for row in log] == [
        *((cut, "whole") for cut in "abba"),
        *(("b", "cut short"), ("a", "unclear")),
    ]

    vcd.scan(recording, tmp_path / "adverts", out, ignore=write(tmp_path / "body.mp4", BODY))
    rows = read_rows(str(out), "matches")
    assert read_rows(str(out), "runs")[-1]["pairs_searched"] == 1  # the clip, and no advert
    assert sorted(row["video_start"] for row in rows) == pytest.approx(
        [15, 30, 50, 69, 87], abs=0.3
    )


def test_cuts_that_differ_only_in_a_price_are_told_apart(tmp_path, spark):
    cuts = {price: [(1, 0, 5), (2, 0, 3, f"only {price}")] for price in ("199", "249")}
    for price, pieces in cuts.items():
        write(tmp_path / f"adverts/{price}.mp4", *pieces)
    pieces = (4, 0, 2), *cuts["249"], (4, 2, 5), *cuts["199"], (4, 5, 7)
    recording, out = write(tmp_path / "tv.mp4", *pieces, size=(400, 224)), tmp_path / "out"
    for is_first in (True, False):
        stages = set()
        vcd.scan(recording, tmp_path / "adverts", out, progress=lambda s, *_, to=stages: to.add(s))
        best = {
            (round(row["video_start"]), Path(row["query"]).stem, row["tied_with"])
            for row in read_rows(str(out), "matches")
            if row["best"]
        }
        assert best == {(2, "249", None), (13, "199", None)}
        assert ("compare rivals" in stages) == is_first


def test_a_channel_of_several_files_gives_one_log_beside_its_bookings(tmp_path, spark, capsys):
    write(tmp_path / "adverts/spot.mp4", (1, 0, 6))
    write(tmp_path / "tv7/260701200000.ts", (4, 0, 2), (1, 0, 5.75))
    before = write(tmp_path / "before.ts", (1, 5.75, 6), (4, 2, 8)).read_bytes()
    write(tmp_path / "after.ts", (4, 8, 11), (1, 0, 6), (4, 11, 20))
    after = ffmpeg(
        tmp_path, "-copyts -i after.ts -c copy -mpegts_copyts 1 -output_ts_offset 36.25", "late.ts"
    )
    (tmp_path / "tv7/260701200008.ts").write_bytes(before + after.read_bytes())
    booked = (f"TV7;1.7.2026 20:00:{second};Spot\n" for second in ("02", 20, 47, 55))
    (tmp_path / "booked.csv").write_text("channel;time;advert\n" + "".join(booked))
    clock = {"name_pattern": "%y%m%d%H%M%S", "time_zone": "UTC", "booking_tolerance": 3}
    settings, out = load_settings(None, {"clock": clock}), tmp_path / "out"
    summary = vcd.scan(
        tmp_path / "tv7",
        tmp_path / "adverts",
        out,
        schedule=tmp_path / "booked.csv",
        settings=settings,
    )

    log = read_rows(str(out), "airings")
    assert [(row["booked_at"].second, row["status"], row["seconds"]) for row in log] == [
        (2, "whole", pytest.approx(6, abs=0.1)),
        (20, "not recorded", None),
        (47, "whole", pytest.approx(6, abs=0.1)),
        (55, "missed", None),
    ]
    late = log[2]["aired_at"] - log[2]["booked_at"]
    assert late.total_seconds() == pytest.approx(0.25, abs=0.2)
    last = max(row["aired_at"] for row in read_rows(str(out), "matches"))
    assert abs(last - log[2]["aired_at"]) < timedelta(seconds=0.2)
    assert [row["pieces"] for row in read_rows(str(out), "claims")] == [1, 1]
    print_summary(summary)
    printed = capsys.readouterr().out
    assert printed.index("1 not recorded") < printed.index("Score")
    assert "30.0 s were not recorded" in printed
