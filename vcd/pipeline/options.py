"""What an output remembers from run to run, until it is told otherwise."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Self

from vcd.errors import UsageError, VcdError
from vcd.evaluate.metrics import Copy
from vcd.results.airings.schedule import ScheduleRow
from vcd.storage.folder import Folder

_FILE = "options.json"


@dataclass(frozen=True)
class Options:
    """What was not given is None."""

    ignore: str | None = None
    keep: list[str] | None = None
    verdicts: list[Copy] | None = field(default=None, repr=False)
    schedule: list[ScheduleRow] | None = field(default=None, repr=False)

    def with_remembered(self, out: Folder, forget: Collection[str]) -> Self:
        names = [each.name for each in fields(self)]
        if unknown := set(forget) - set(names):
            raise UsageError(f"--forget takes {', '.join(names)}, not {min(unknown)!r}")
        try:
            saved = vars(out.read_json(_FILE, Options) or Options())
        except VcdError:
            advice = "restore it, or delete it and give --ignore, --verdicts and the like again"
            raise VcdError(f"{out.location}/{_FILE} is damaged: {advice}") from None
        given = {name: value for name, value in vars(self).items() if value is not None}
        return type(self)(**{name: saved[name] for name in names if name not in forget} | given)

    def remember(self, out: Folder) -> None:
        out.write_json(_FILE, self)
