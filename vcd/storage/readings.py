"""What the store's rows say of one programme of one content."""

from collections.abc import Sequence

from vcd.media.streams import Streams
from vcd.storage.batches import HEADER, StoredRow

#: A crash or a hang may be the machine's fault, so this many runs of one release try.
ATTEMPTS = 3


class LatestReading:
    """A file that read badly is read again once it is touched, and the latest reading counts."""

    def __init__(self, rows: Sequence[StoredRow]) -> None:
        self.modified = max(row.description.modified for row in rows)
        # Of rows that repeat each other the earliest counts, so that the keys stay put.
        self.rows = sorted(
            (row for row in rows if row.description.modified == self.modified),
            key=lambda row: (row.description.status == "crashed", row.description.run or ""),
        )
        self.facts = next((row for row in self.rows if row.description.seconds is not None), None)
        self.part_count = len(self.facts.description.cuts or ()) + 1 if self.facts else 0
        streams = next(filter(None, (row.description.streams for row in self.rows)), None)
        self.streams = Streams.from_json(streams) if streams else None
        self.timing = next(filter(None, (row.description.timing for row in self.rows)), None)
        #: How each part ended. The part None is the opening of the file.
        self.outcomes = {r.description.part: r for r in self.rows[::-1] if r.description.status}
        parts = (self.outcomes.get(part) for part in range(self.part_count))
        #: Those that have fingerprints, in time order.
        self.stretches = [row for row in parts if row and row.description.status == "ok"]

    def outstanding(self, run: str, decoder: str) -> list[int | None]:
        """The parts that this run should read."""
        parts: list[int | None] = list(range(self.part_count)) or [None]
        parts += [HEADER] if self.facts and not (self.streams and self.timing) else []

        def may_succeed(part: int | None) -> bool:
            tries = [row.description for row in self.rows if row.description.part == part]
            runs = {each.run for each in tries if each.status and each.decoder == decoder}
            if part == HEADER and all(each.status == "ok" for each in tries):
                return True  # it was written before there was a `timing`
            is_crashed = self.outcomes[part].description.status == "crashed"
            return is_crashed and run not in runs and len(runs) < ATTEMPTS

        return [part for part in parts if part not in self.outcomes or may_succeed(part)]

    @property
    def is_complete(self) -> bool:
        return all(part in self.outcomes for part in range(self.part_count))

    @property
    def is_sound_so_far(self) -> bool:
        outcomes = (row.description for part, row in self.outcomes.items() if part != HEADER)
        return all(each.status == "ok" and not each.damage for each in outcomes)

    @property
    def is_flawless(self) -> bool:
        return 0 < self.part_count == sum(not row.description.damage for row in self.stretches)

    @property
    def unsearchable(self) -> str | None:
        header = self.outcomes.get(HEADER)
        whys = [row.description.unsearchable for row in ([header] if header else self.stretches)]
        return whys[0] if whys and all(whys) else None

    def status(self) -> tuple[str, str | None]:
        """With its reason, as `files` shows them."""
        if self.unsearchable:
            return "skipped", self.unsearchable
        if self.is_flawless:
            return "ok", None
        parts = [self.outcomes[part].description for part in range(self.part_count) or [None]]
        faults = [each for each in parts if each.status != "ok"]
        if not self.stretches:
            return "skipped" if faults[0].status == "skipped" else "failed", faults[0].reason
        edges = [edge for each in parts for edge in each.damage or []]
        lost = f"{sum(edges[1::2]) - sum(edges[::2]):.1f} s could not be read"
        reason = f"{lost}, the first at {min(edges):.1f} s"
        return "partial", f"{reason}: {faults[0].reason}" if faults else reason
