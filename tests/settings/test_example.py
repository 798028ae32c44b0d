import tomllib
from pathlib import Path

from vcd.settings import Settings
from vcd.settings.file import flattened, load_settings

EXAMPLE = Path(__file__).parents[2] / "conf/vcd.toml"
REMEDY = "run: python scripts/example_settings.py > conf/vcd.toml"


def test_the_example_holds_every_default():
    assert load_settings(EXAMPLE) == Settings(), REMEDY
    written = tomllib.loads(EXAMPLE.read_text())
    for key, default in flattened(Settings()):
        section, _, name = key.rpartition(".")
        assert default is None or name in (written.get(section, {}) if section else written), REMEDY
