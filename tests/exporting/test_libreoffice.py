"""What LibreOffice Calc makes of the files, in English and in German."""

import shutil
import subprocess
from datetime import datetime
from xml.etree import ElementTree

import pytest

import vcd
from tests.exporting.made_up_tables import airing, write_tables

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")

FORMULAS = ["=1+1", "+49", "-1", "@SUM(1)", " =1+1", "{=1+1}"]
VALUES = [
    *("007", "1e5", "1.234", "1,5", "50%", "$5", "5 €", "(5)", "TRUE", "wahr", "12:30", "1:30 PM"),
    *("2026-07-01", "2026-07-01T20:00:05", "1.7.2026", "7/1", "March 1", "1. Mai", "1. Okt 2026"),
]
PLAIN = [
    *("3sat", "Channel 4", "März", "東京 🎬", 'a,"b";c', "two\nlines", "<b>&amp;", "_x0041_"),
    *("{=SUM(A1)}", "http://example.com/", "#N/A"),
]
CONTROL = "bell\x07 escape\x1b"
NUMBERS = [1.234, -0.5, 0.0, 30.0, 0.000001, 1.05, 86399.96]
LOCALE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item></oor:items>"""
OFFICE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
EACH_FILE = pytest.mark.parametrize("name", ["book", "plain", "eager"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calc")
    rows = [
        # Summer time ends between these two.
        *(airing(f"2026-10-25T0{hour}:30:05.250") for hour in (0, 1)),
        *(airing(None, seconds=number) for number in NUMBERS),
        *(airing(None, reason=text) for text in [*FORMULAS, *VALUES, *PLAIN, CONTROL]),
    ]
    out = write_tables(folder / "out", airings=rows)
    for name in ("book.xlsx", "plain.csv", "eager.csv"):
        vcd.export(out, "airings", folder / name, time_zone="Europe/Berlin")
    return folder


@pytest.fixture(scope="module", params=["en-US", "de-DE"])
def opened(request, folder):
    """The cells of each file by column. `eager` is opened with "Detect special numbers"."""
    profile = folder / "profile"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user/registrymodifications.xcu").write_text(LOCALE.format(request.param))
    saved = folder / request.param
    calc = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    for special, files in (("false", ["book.xlsx", "plain.csv"]), ("true", ["eager.csv"])):
        # The import dialog's choices: commas, quotes, UTF-8, and quoted cells not taken for text.
        options = f"--infilter=CSV:44,34,76,1,,0,false,{special}"
        command = [*calc, options, "--convert-to", "fods", "--outdir", saved, *files]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
    sheets = {path.stem: columns_of(path) for path in saved.glob("*.fods")}
    shown = text_of(sheets["book"]["seconds"][0])
    assert shown == {"en-US": "1.234", "de-DE": "1,234"}[request.param], "the locale is not in use"
    return sheets


def columns_of(path):
    """Without the empty cells."""
    header, *rows = (
        [c for c in row for _ in range(int(c.get(f"{TABLE}number-columns-repeated", 1)))]
        for row in ElementTree.parse(path).iter(f"{TABLE}table-row")
    )
    return {
        text_of(name): [row[column] for row in rows if row[column].get(f"{OFFICE}value-type")]
        for column, name in enumerate(header)
        if len(name)
    }


def text_of(cell):
    for space in cell.iter(f"{TEXT}s"):
        space.text = " " * int(space.get(f"{TEXT}c", 1))
    return "\n".join("".join(line.itertext()) for line in cell)


@EACH_FILE
def test_times_open_as_times_and_the_repeated_hour_is_told_apart(opened, name):
    times = [cell.get(f"{OFFICE}date-value") for cell in opened[name]["aired_at"]]
    assert [*map(datetime.fromisoformat, times)] == [datetime(2026, 10, 25, 2, 30, 5, 250_000)] * 2
    zones = [text_of(cell) for cell in opened[name]["aired_at_zone"]]
    assert zones == ["Europe/Berlin (UTC+02:00)", "Europe/Berlin (UTC+01:00)"]


@EACH_FILE
def test_numbers_open_as_numbers(opened, name):
    assert [float(cell.get(f"{OFFICE}value")) for cell in opened[name]["seconds"]] == NUMBERS


@EACH_FILE
def test_text_stays_text(opened, name):
    cells = opened[name]["reason"]
    kinds = {(cell.get(f"{OFFICE}value-type"), cell.get(f"{TABLE}formula")) for cell in cells}
    assert kinds == {("string", None)}
    guard = "" if name == "book" else "'"
    # The format that Calc saves for this test cannot hold control characters.
    expected = [*(guard + text for text in FORMULAS + VALUES), *PLAIN, "bell escape"]
    assert [text_of(cell) for cell in cells] == expected
