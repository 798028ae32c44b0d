import csv
import errno
import json
import tarfile
from datetime import date
from pathlib import Path
from zipfile import ZipFile

import pytest

import vcd
from tests.exporting.made_up_tables import airing, at, write_tables
from tests.made_up_scan import file, match
from vcd.cli import main
from vcd.errors import UnavailableError, UsageError
from vcd.storage.output import SCHEMAS


def run(status, zone):
    return {"status": status, "settings": json.dumps({"clock": {"time_zone": zone}})}


@pytest.fixture
def out(tmp_path, monkeypatch):
    """Each airing's and match's `score` is its place in time order."""
    monkeypatch.chdir(tmp_path)
    queries = "/ads/soap.mp4", "/ads/a/car.mp4", "/ads/b/car.mp4", "/ads/cafe\u0301.v2.mp4"
    return write_tables(
        tmp_path / "out",
        airings=[
            airing("2026-07-01T22:00", score=5),
            airing(None, "/ads/a/car.mp4", "three", booked_at=at("2026-07-01T12:00"), score=3),
            airing("2026-06-30T21:59:59.999", channel="two", score=1),
            airing("2026-07-01T21:59:59.999", "/ads/b/car.mp4", score=4),
            airing("2026-06-30T22:00", booked_at=at("2026-06-30T21:58"), score=2),
        ],
        matches=[
            match("/ads/soap.mp4", "/tv/1.ts", aired_at=at("2026-07-01T12:00"), score=3),
            match("/ads/soap.mp4", "/tv/2.ts", aired_at=at("2026-06-01T12:00"), score=2),
            match("/ads/soap.mp4", "/web/upload.mp4", first_seen=at("2026-03-01T12:00"), score=1),
        ],
        files=[
            *(file(path, "query") for path in queries),
            *(file("/tv/1.ts", channel="one"), file("/tv/2.ts", channel="two")),
        ],
        groups=[],
        runs=[run("ok", "Asia/Tokyo"), run("ok", "Europe/Berlin"), run("failed", "UTC")],
    )


def exported(out, table, **options):
    to = out.parent / "exported.csv"
    count = vcd.export(out, table, to, **options)
    with to.open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.DictReader(lines))
    assert len(rows) == count
    return rows


@pytest.mark.parametrize(
    ("table", "options", "places"),
    [
        ("airings", {}, "12345"),
        ("airings", {"since": "2026-07-01", "until": date(2026, 7, 1)}, "234"),
        ("airings", {"since": "2026-07-01", "time_zone": "UTC"}, "345"),
        ("airings", {"until": "2026-06-30"}, "1"),
        ("airings", {"until": "2026-06-30", "time_zone": "America/Santiago"}, "12"),
        ("airings", {"query": "soap"}, "125"),
        ("airings", {"query": ["/ads/a/car.mp4", "b/car"]}, "34"),
        ("airings", {"query": "soap.mp4", "channel": "one", "since": "2026-07-02"}, "5"),
        ("airings", {"query": "café.v2"}, ""),
        ("airings", {"channel": ["two", "three"]}, "13"),
        ("matches", {}, "123"),
        ("matches", {"channel": "two"}, "2"),
        ("matches", {"until": "2026-06-01"}, "12"),
    ],
)
def test_the_chosen_rows_come_in_time_order(out, table, options, places):
    assert "".join(row["score"] for row in exported(out, table, **options)) == places


def test_a_day_keeps_its_repeated_last_hour(out):
    # In Santiago, 23:00 to midnight comes twice on 4 April 2026.
    write_tables(out, airings=[airing(f"2026-04-05T0{hour}:30") for hour in (2, 3, 4)])
    rows = exported(out, "airings", until="2026-04-04", time_zone="America/Santiago")
    assert [row["aired_at"] for row in rows] == ["2026-04-04T23:30:00.000"] * 2


def test_rows_stay_in_order_across_batches(out, monkeypatch):
    monkeypatch.setattr("vcd.exporting.cells._BATCH_ROWS", 2)
    assert [row["score"] for row in exported(out, "airings")] == list("12345")
    vcd.export(out, "airings", "log.xlsx")
    assert sheet_of("log.xlsx").count("<row ") == 6


def sheet_of(path):
    with ZipFile(path) as book:
        return book.read("xl/worksheets/sheet1.xml").decode()


@pytest.mark.parametrize("table", SCHEMAS)
def test_an_empty_table_has_its_header(out, table):
    write_tables(out, **{table: []})
    assert vcd.export(out, table, "a.csv") == vcd.export(out, table, "a.XLSX") == 0
    (header,) = Path("a.csv").read_text("utf-8-sig").splitlines()
    assert [n for n in header.split(",") if not n.endswith("_zone")] == SCHEMAS[table].names
    assert all(f"<t>{name}</t>" in sheet_of("a.XLSX") for name in header.split(","))


def test_lists_are_readable(out):
    dropouts = [{"at": 600, "seconds": 20}, {"at": 3700, "seconds": 0.5}]
    write_tables(out, files=[file("/a.ts", sound_tracks=["en", "de"], dropouts=dropouts)])
    (row,) = exported(out, "files")
    assert (row["sound_tracks"], row["subtitle_tracks"]) == ("en | de", "")
    assert row["dropouts"] == "20 s at 0:10:00 | 0.5 s at 1:01:40"


def test_control_characters_are_kept_and_nan_is_left_empty(out):
    write_tables(out, airings=[airing(None, reason="a\x07b\r\nc;=1", score=float("nan"))])
    (row,) = exported(out, "airings")
    assert (row["reason"], row["score"]) == ("a\x07b\r\nc;'=1", "")
    vcd.export(out, "airings", "log.xlsx")
    assert "a_x0007_b_x000D_\nc;=1" in sheet_of("log.xlsx")


@pytest.mark.parametrize("name", ["format_1", "format_2"])
def test_an_old_output_is_exported_in_utc(tmp_path, name):
    with tarfile.open(Path(__file__).parents[1] / f"storage/{name}.tar.xz") as tar:
        tar.extractall(tmp_path)
    out = tmp_path / "out"
    (row,) = exported(out, "matches", query="opening")
    assert (row["first_seen_zone"], row["evidence"]) == ("UTC", "")
    assert [len(exported(out, table)) for table in ("history", "files", "runs")] == [1, 2, 1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("out airing", "no table named airing; choose from matches"),
        ("out claims", "no claims table; it has matches, files"),
        ("nowhere matches", "name the --out folder"),
        ("out runs --query soap", "no query to filter by"),
        ("out runs --channel one", "no channel to filter by"),
        ("out groups --since 2026-07-01", "no date to filter by"),
        ("out airings --query soap --query Soup", "no query named Soup; did you mean soap?"),
        ("out airings --query oap", "no query named oap"),
        ("out airings --query car", "may be /ads/a/car.mp4 or /ads/b/car.mp4"),
        ("out matches --channel ONE", "no channel named ONE; did you mean one?"),
        ("out airings --since 1.7.2026", "year-month-day"),
        ("out airings --since 2026-07-02 --until 2026-07-01", "is after the last"),
        ("out airings --time-zone Berlin", "not 'Berlin'"),
        ("out airings --to film.mp4", "should end in .csv or .xlsx"),
        ("out airings --to nowhere/a.csv", "no local folder nowhere"),
        ("out airings --to out/matches/a.csv", "a table's folder"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(out, capsys, line, cause):
    before = set(out.parent.rglob("*"))
    with pytest.raises(SystemExit) as stopped:
        main(["export", "--to", "a.csv", *line.split()])
    assert stopped.value.code == 2
    assert cause in capsys.readouterr().err
    assert set(out.parent.rglob("*")) == before


def test_only_a_workbook_has_a_limit_and_it_counts_the_chosen_rows(out, monkeypatch):
    monkeypatch.setattr("vcd.exporting.command.MOST_ROWS", 3)
    with pytest.raises(UsageError, match="holds 3 rows, and this would have 5"):
        vcd.export(out, "airings", "a.xlsx")
    with pytest.raises(UsageError, match="would have 4"):
        vcd.export(out, "airings", "a.xlsx", since="2026-07-01")
    assert vcd.export(out, "airings", "a.xlsx", query="soap") == 3
    assert vcd.export(out, "airings", "a.csv") == 5


def test_a_video_is_never_overwritten(out):
    video = out.parent / "film.csv"
    video.write_bytes(b"video")
    write_tables(out, files=[file(str(video))])
    with pytest.raises(UsageError, match="one of the scanned videos"):
        vcd.export(out, "airings", "film.csv")
    assert video.read_bytes() == b"video"


@pytest.mark.parametrize(
    ("name", "step"), [("a.csv", "os.fsync"), ("a.xlsx", "zipfile.ZipFile.write")]
)
def test_a_full_disk_leaves_the_earlier_file(out, monkeypatch, name, step):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path(name).write_text("earlier")
    monkeypatch.setattr(step, full)
    with pytest.raises(UnavailableError, match=f"cannot write {name}: No space left"):
        vcd.export(out, "airings", name)
    assert {path.name for path in out.parent.iterdir()} == {"out", name}
    assert Path(name).read_text() == "earlier"
