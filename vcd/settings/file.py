"""Settings from a TOML file, with overrides on top."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from vcd.errors import UsageError
from vcd.settings import Settings


def load_settings(
    config: str | PathLike[str] | None = None, overrides: Mapping[str, Any] | None = None
) -> Settings:
    """The defaults, then the file, then `overrides`, which is nested like the file."""
    from_file = {} if config is None else _read(Path(config))
    overrides = overrides or {}
    values = merged(_with_spark_names(from_file), _with_spark_names(overrides))

    def refuse(key: str, complaint: str) -> UsageError:
        in_file = config is not None and _at(overrides, key) is None
        return UsageError(f"{config}: {complaint}" if in_file else complaint)

    defaults = dict(flattened(Settings()))
    for key, default in defaults.items():
        # pydantic would read `true` as 1.
        if isinstance(_at(values, key), bool) and type(default) in (int, float):
            raise refuse(key, f"{key} should be a number, not true or false")
    try:
        return TypeAdapter(Settings).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "unexpected_keyword_argument":
            complaint = f"unknown setting {key}{_suggestion(key, list(defaults))}"
        elif first["type"] == "dataclass_type":
            complaint = f"{key} is a section: write [{key}], and its settings below"
        elif first["type"] == "value_error":
            complaint = f"{key or 'settings'}: {first['ctx']['error']}"
        else:
            complaint = f"{key} {first['msg'].removeprefix('Input ')}, not {first['input']!r}"
        raise refuse(key, complaint) from None


def parse_assignment(text: str) -> dict[str, Any]:
    """`section.key=value` as an override. Quotes around the value may be left out."""
    key, equals, written = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise UsageError(f"--set takes KEY=VALUE, such as min_score=0.5, not {text!r}")
    value: Any = written
    with suppress(tomllib.TOMLDecodeError):
        parsed = tomllib.loads(f"value = {written}")["value"]
        if isinstance(parsed, str | list | dict):  # the rest is converted by the setting's type
            value = parsed
    # Sections are one deep, so further dots belong to a key, as in Spark's properties.
    for name in reversed(key.split(".", 2)):
        value = {name: value}
    return value


def merged(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in top.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def flattened(section: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every setting under its dotted name."""
    for field in fields(section):
        value = getattr(section, field.name)
        if is_dataclass(value):
            yield from flattened(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, value


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"cannot read the settings file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None


def _with_spark_names(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """TOML splits an unquoted `spark.driver.memory` at its dots; join such names up again."""

    def joined(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in table.items():
            if isinstance(value, Mapping):
                yield from joined(value, f"{prefix}{name}.")
            else:
                yield "spark." + (prefix + name).removeprefix("spark."), value

    if not isinstance(properties := _at(values, "run.spark"), Mapping):
        return values
    return {**values, "run": {**values["run"], "spark": dict(joined(properties, ""))}}


def _at(values: Any, key: str) -> Any:
    for name in key.split("."):
        values = values.get(name) if isinstance(values, Mapping) else None
    return values


def _suggestion(key: str, known: list[str]) -> str:
    key = key.lower().replace("-", "_")
    in_other_sections = [name for name in known if name.split(".")[-1] == key.split(".")[-1]]
    sections = {name.split(".")[0] for name in known}
    near = in_other_sections or get_close_matches(key, {*known, *sections}, 1, cutoff=0.7)
    return f"; did you mean {' or '.join(near)}?" if near else ""
