import json
import subprocess
import sys

import pytest

from tests.made_up_scan import match, write_scan
from vcd.cli import main
from vcd.storage.output import read_rows


@pytest.fixture
def vcd(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return (stopped.value.code or 0, *capsys.readouterr())

    return run


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "vcd", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "scan" in done.stdout
    assert "typer" in loaded
    assert not loaded & {"numpy", "pydantic", "pyspark", "pyarrow", "av", "rich"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("scan videos --out out", "--queries"),
        ("scna", "scna"),
        ("scan nowhere --queries nowhere --out out", "nowhere"),
        ("index a --store s --set geometric.pionts=3", "did you mean geometric.points?"),
        ("compare a b --method sift", "not 'sift'"),
        ("compare a.mp4 b.mp4", "a.mp4"),
        ("compare a b --config none.toml", "none.toml"),
        ("report nowhere", "nowhere has no matches table"),
        ("compare ftp://127.0.0.1/a.mp4 b.mp4", "ftp:// is not supported"),
        ("report ftp://127.0.0.1/out", "ftp:// is not supported"),
        ("evaluate ftp://127.0.0.1/out --truth truth.csv", "ftp:// is not supported"),
        ("demo ..", "did not write it"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_code_2(vcd, line, cause):
    code, out, err = vcd(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("command", ["report out", "evaluate out --truth truth.csv"])
@pytest.mark.parametrize(
    ("name", "text", "exit_code", "cause"),
    [
        ("files/files.parquet", "half a table", 1, "out/files/files.parquet is damaged"),
        ("vcd-output.json", '{"format": 3}', 2, "upgrade vcd"),
    ],
)
def test_results_that_cannot_be_read_get_one_line(
    vcd, tmp_path, command, name, text, exit_code, cause
):
    write_scan(tmp_path / "out", [match("/q/a.mp4", "/v/b.mp4")])
    (tmp_path / "out" / name).write_text(text)
    code, out, err = vcd(command)
    assert (code, out, err.count("\n")) == (exit_code, "", 1)
    assert cause in err


def test_the_demo_finds_its_copies_and_every_command_reads_its_folder(vcd, spark, tmp_path):
    code, out, _ = vcd("demo")
    assert code == 0
    assert "6 matches, 6 new" in out
    assert len(list(tmp_path.glob("vcd-demo/out/report/pictures/*/preview.mp4"))) == 5
    assert len(list(tmp_path.glob("vcd-demo/out/report/pictures/*/*.m4a"))) == 12
    rows = read_rows(str(tmp_path / "vcd-demo/out"), "matches")
    assert sorted((row["evidence"], row["sound"]) for row in rows) == [
        *[("both", "same")] * 4,
        ("picture", "different"),
        ("sound", "same"),
    ]

    evaluate = "evaluate vcd-demo/out --truth vcd-demo/truth.csv"
    overall = json.loads(vcd(f"{evaluate} --json")[1])["overall"]
    assert (overall["recall"], overall["false_alarms"]) == (1, 0)
    assert "6/6" in vcd(evaluate)[1]

    assert "; 0 fingerprinted" in vcd("index vcd-demo/archive --store vcd-demo/out/store")[1]

    compare = "compare vcd-demo/queries/advert.mp4 vcd-demo/archive"
    assert "0:00:14-0:00:20" in vcd(f"{compare}/evening-tv.mp4")[1]
    assert json.loads(vcd(f"{compare}/unrelated.mp4 --json")[1]) == []
