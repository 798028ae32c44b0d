"""Which pairs have been searched, and what was found, by content and not by path."""

import gzip
import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Self

from vcd.match import Box, Match
from vcd.storage.catalog import ATTEMPTS
from vcd.storage.folder import Folder

_FILE = "state/{}.json.gz"
_SETS = ("pending", "compared", "whole")

Pair = tuple[str, str]  # the keys of a query and a video


@dataclass
class Ledger:
    """Queries are numbered as they arrive, so one number says which of them a video has met.

    Those pairs are done, but for the `pending` ones, whose candidates are yet to be verified.
    """

    recipe: str  # stands for the shelf and the settings that all of this depends on
    name: str
    last_number: int = 0
    queries: dict[str, int] = field(default_factory=dict)
    unsearchable: dict[str, str] = field(default_factory=dict)  # why, by query
    searched_up_to: dict[str, int] = field(default_factory=dict)  # by video
    pending: set[Pair] = field(default_factory=set)
    compared: set[Pair] = field(default_factory=set)  # in a de-duplication, pending or done
    whole: set[Pair] = field(default_factory=set)  # those of them compared from end to end
    crashes: dict[Pair, list[str]] = field(default_factory=dict)  # of pending pairs: why, each run
    matches: dict[Pair, list[Match]] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Folder, recipe: str, name: str) -> Self:
        """An empty ledger, if the saved one was made by another recipe."""
        data = folder.read(_FILE.format(name))
        with folder.parsing(_FILE.format(name)):
            saved = json.loads(gzip.decompress(data)) if data else {}
        if saved.get("recipe") != recipe:
            return cls(recipe, name)
        saved |= {key: set(map(tuple, saved.get(key, []))) for key in _SETS}
        saved["matches"] = {(q, v): list(map(_match, found)) for q, v, found in saved["matches"]}
        saved["crashes"] = {(q, v): reasons for q, v, reasons in saved.get("crashes", [])}
        return cls(**saved)

    def save(self, folder: Folder) -> None:
        matches = [(*pair, list(map(vars, found))) for pair, found in self.matches.items()]
        fields = vars(self) | {"matches": matches}
        fields |= {key: sorted(fields[key]) for key in _SETS}
        fields["crashes"] = [(*pair, reasons) for pair, reasons in self.crashes.items()]
        text = json.dumps(fields, default=lambda scalar: scalar.item())  # one of NumPy's
        folder.write(_FILE.format(self.name), gzip.compress(text.encode(), compresslevel=1))

    def add_query(self, key: str) -> None:
        self.last_number += 1
        self.queries[key] = self.last_number

    def given_up(self) -> dict[Pair, str]:
        """The pairs that crashed too often to be tried again, and why they last did."""
        return {pair: why[-1] for pair, why in self.crashes.items() if len(why) >= ATTEMPTS}

    def keep_only(self, queries: Collection[str], videos: Collection[str]) -> None:
        """Forget what has left. If it comes back, it is searched again."""

        def stays(pair: Pair) -> bool:
            return pair[0] in queries and pair[1] in videos

        self.queries = {key: n for key, n in self.queries.items() if key in queries}
        self.unsearchable = {key: why for key, why in self.unsearchable.items() if key in queries}
        self.searched_up_to = {key: self.searched_up_to.get(key, 0) for key in videos}
        for name in _SETS:
            setattr(self, name, set(filter(stays, getattr(self, name))))
        self.crashes = {pair: reasons for pair, reasons in self.crashes.items() if stays(pair)}
        self.matches = {pair: found for pair, found in self.matches.items() if stays(pair)}


def _match(fields: dict[str, Any]) -> Match:
    boxes = {name: Box(*fields[name]) for name in ("query_box", "video_box") if fields[name]}
    fields |= boxes
    return Match(**fields)
