"""Write the defaults and their comments: python scripts/example_settings.py > conf/vcd.toml"""

import inspect
import json
import textwrap
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import takewhile
from typing import Any

from vcd.settings import Settings


def lines_of(section: Any) -> Iterator[str]:
    source = [line.strip() for line in inspect.getsource(type(section)).splitlines()]
    values = {field.name: getattr(section, field.name) for field in fields(section)}
    for name, value in sorted(values.items(), key=lambda item: is_dataclass(item[1])):
        yield ""
        if is_dataclass(value):
            yield from ("", f"[{name}]", *lines_of(value))
            continue
        at = next(number for number, line in enumerate(source) if line.startswith(f"{name}:"))
        above = list(takewhile(lambda line: line.startswith("#"), source[at - 1 :: -1]))
        comment = " ".join(line.removeprefix("# ") for line in reversed(above))
        yield from (f"# {line}" for line in textwrap.wrap(comment, 98))
        yield f"{name} = {json.dumps(value)}"


if __name__ == "__main__":
    print("# Every setting, at its default. Copy what you change, and pass it with --config FILE.")
    print(*lines_of(Settings()), sep="\n")
