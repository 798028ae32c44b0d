import pytest

from vcd.errors import UsageError
from vcd.settings import Settings
from vcd.settings.file import load_settings, parse_assignment


@pytest.fixture
def config(tmp_path):
    return tmp_path / "vcd.toml"


def test_nothing_given_means_the_defaults():
    assert load_settings(None, {}) == Settings()


def test_overrides_win_key_by_key(config):
    config.write_text('method = "minhash"\n[geometric]\npoints = 50\nsample_gap = 1\n')
    settings = load_settings(config, parse_assignment("geometric.points = 60"))
    assert settings.method == "minhash"
    assert (settings.geometric.points, settings.geometric.sample_gap) == (60, 1)


@pytest.mark.parametrize(
    "text",
    [
        '[run.spark]\n"spark.driver.memory" = "2g"',
        '[run.spark]\nspark.driver.memory = "2g"',
        '[run]\nspark.driver.memory = "2g"',
    ],
)
def test_spark_properties_with_or_without_quotes(config, text):
    config.write_text(text)
    assert load_settings(config).run.spark == {"spark.driver.memory": "2g"}
    overridden = load_settings(config, parse_assignment("run.spark.driver.memory=4g"))
    assert overridden.run.spark == {"spark.driver.memory": "4g"}


def test_a_file_saved_by_notepad_reads_the_same(config):
    config.write_bytes(b"\xef\xbb\xbfseed = 7\r\n")
    assert load_settings(config).seed == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min-score = 1", "unknown setting min-score; did you mean min_score?"),
        ("[geometric]\npionts = 50", "did you mean geometric.points?"),
        ("[geometric]\nmin_score = 1", "did you mean min_score?"),
        ("[geometirc]\npoints = 50", "did you mean geometric?"),
        ("min_score = 2", "min_score should be less than or equal to 1, not 2"),
        ("min_score = true", "min_score should be a number"),
        ("min_score = nan", "min_score should be a finite number"),
        ('method = "sift"', "method should be 'geometric', 'minhash' or 'trajectory', not 'sift'"),
        ("geometric = 3", "geometric is a section"),
        ("seed = 1\nmin_score = 0,5", "line 2"),
        ("# caf\xe9", "save it as UTF-8"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file_and_the_cause(config, text, message):
    config.write_text(text, encoding="latin-1")
    with pytest.raises(UsageError) as caught:
        load_settings(config)
    assert message in str(caught.value)
    assert str(caught.value).startswith(str(config))
    assert "\n" not in str(caught.value)


def test_a_bad_override_is_not_blamed_on_the_file(config):
    config.write_text("seed = 1")
    with pytest.raises(UsageError, match=r"^seed should be"):
        load_settings(config, {"seed": -1})


def test_a_missing_file_is_named(config):
    with pytest.raises(UsageError, match=r"vcd\.toml: No such file"):
        load_settings(config)


def test_assignments():
    assert parse_assignment("a.b=[1, 2]") == {"a": {"b": [1, 2]}}
    assert parse_assignment("a=local[2]") == parse_assignment('a="local[2]"') == {"a": "local[2]"}
    assert parse_assignment("a.b.c.d=x=y") == {"a": {"b": {"c.d": "x=y"}}}
    with pytest.raises(UsageError, match="KEY=VALUE"):
        parse_assignment("seed")
