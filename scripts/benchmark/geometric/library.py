"""The part that each clip of the footage plays in a test."""

import csv
from collections.abc import Collection
from pathlib import Path
from random import Random

from scripts.benchmark.footage import Clip, Stretch
from vcd.errors import UsageError

_ROLES_IN_TURN = ("original", "unrelated", "original", "decoy", "original", "original")


class Library:
    """An `original` is copied, an `unrelated` clip surrounds copies, a `decoy` is searched but
    never copied, and a `same-scene` clip is another take from an original's camera.

    A manifest.tsv beside the clips may give each `file` its `role`, and its `lively` stretches
    ("0-17 20.5-31"). Without one, roles are dealt in turn and any stretch will do.
    """

    def __init__(self, clips: list[Clip]) -> None:
        manifest = clips[0].path.with_name("manifest.tsv")
        lines = manifest.read_text("utf-8-sig").splitlines() if manifest.exists() else []
        rows = {row.get("file"): row for row in csv.DictReader(lines, delimiter="\t")}
        self._clips = clips
        self._roles: dict[Path, str] = {}
        self._lively: list[Stretch] = []
        for number, (path, seconds) in enumerate(clips):
            row = rows.get(path.name, {})
            self._roles[path] = row.get("role") or _ROLES_IN_TURN[number % len(_ROLES_IN_TURN)]
            spans = f"0-{seconds}" if row.get("lively") is None else row["lively"]
            self._lively += [Stretch(path, *map(float, s.split("-"))) for s in spans.split()]

    def clips(self, *roles: str) -> list[Clip]:
        return [clip for clip in self._clips if self._roles[clip.path] in roles]

    def pick(self, rng: Random, role: str, seconds: float, avoid: Collection[Path] = ()) -> Stretch:
        choices = [
            span
            for span in self._lively
            if self._roles[span.path] == role
            and span.path not in avoid
            and span.end - span.start >= seconds
        ]
        if not choices:
            raise UsageError(f"too few clips in the role '{role}' last {seconds:g} s")
        # Long clips are picked more often, but do not crowd out the rest.
        [span] = rng.choices(choices, [(span.end - span.start) ** 0.5 for span in choices])
        start = round(rng.uniform(span.start, span.end - seconds), 2)
        return Stretch(span.path, start, start + seconds)
