"""The paper's queries (section V.A, Table I), and its recall and precision (eq. 19, 20)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scripts.benchmark.footage import Bench, Stretch, choose_stretches
from scripts.benchmark.output import print_table
from scripts.benchmark.render import Edit, render
from scripts.benchmark.runner import Found
from vcd.settings import Settings
from vcd.settings.minhash import MinhashSettings

STRETCHES, SECONDS = 31, 30.0
#: The paper's 320x240, but in the picture's own shape.
_FORMAT = "scale=w='2*round(sqrt(320*240*dar)/2)':h='2*round(sqrt(320*240/dar)/2)'"
EDITS = {
    "Brightness": Edit("lutyuv=y='clip(16+1.2*(val-16),16,235)'"),
    "Compression": Edit(crf=33),
    "Noise": Edit("noise=c0s=51:c0f=t+u", crf=27),  # evenly spread within 10% of the range
    "Resolution": Edit("scale=w='2*round(iw*3/16)':h='2*round(ih*3/16)',setsar=1"),
    "Cropping": Edit("drawbox=h=ih/10:t=fill,drawbox=y=ih*0.9:h=ih/10+1:t=fill"),
    "Zoom-in": Edit("scale=w=iw*1.1:h=ih*1.1,crop='2*round(iw/2.2)':'2*round(ih/2.2)'"),
    "Slow motion": Edit("setpts=2*PTS,fps=30"),
    "Fast forward": Edit("setpts=PTS/2,fps=30"),
}
#: The pairs of section V.B.2.
G_FOR_K = {10: 4, 20: 4, 30: 5, 40: 5, 50: 6, 60: 6, 70: 7, 80: 7, 90: 7, 100: 8}


class Query(NamedTuple):
    path: Path
    edit: str
    source: Stretch


class Accuracy(NamedTuple):
    recall: float
    precision: float

    def __str__(self) -> str:
        return f"{self.recall:.2f} / {self.precision:.2f}"


def minhash_with(**changes: Any) -> Settings:
    return Settings(method="minhash", minhash=MinhashSettings(**changes))


def make_queries(bench: Bench) -> list[Query]:
    stretches = choose_stretches(bench.footage, bench.stretches or STRETCHES, SECONDS, bench.seed)
    return [
        Query(path, edit, stretch)
        for stretch in stretches
        for edit, path in render([stretch], EDITS, bench.work / "queries", _FORMAT).items()
    ]


def is_right(found: Found, source: Stretch) -> bool:
    """Whether the match covers half of the source, and lies at least half inside it."""
    start, end = found.match.video_start, found.match.video_end
    shared = min(end, source.end) - max(start, source.start)
    return found.video == source.path and 2 * shared >= max(source.end - source.start, end - start)


def accuracy(queries: Sequence[Query], found: Iterable[Found]) -> dict[str, Accuracy]:
    """By edit, and their mean. Every match but a query's first right one is a false positive."""
    by_path = {query.path: query for query in queries}
    reported = [(by_path[one.query], one) for one in found]
    hits = {query for query, one in reported if is_right(one, query.source)}
    table = {}
    for edit in EDITS:
        true_positives = sum(query.edit == edit for query in hits)
        table[edit] = Accuracy(
            true_positives / sum(query.edit == edit for query in queries),
            true_positives / max(1, sum(query.edit == edit for query, _ in reported)),
        )
    columns = zip(*table.values(), strict=True)
    return table | {"Mean": Accuracy(*(sum(column) / len(EDITS) for column in columns))}


def print_errors(name: str, queries: Sequence[Query], found: Sequence[Found]) -> None:
    """Which stretches the errors come from."""
    sources = {query.path: query.source for query in queries}
    hits = {one.query for one in found if is_right(one, sources[one.query])}
    misses = Counter(query.source for query in queries if query.path not in hits)
    false = Counter(sources[one.query] for one in found) - Counter(sources[path] for path in hits)
    print_table(
        f"Errors of {name}",
        ["Video", "Start", "Missed", "False"],
        [[s.path.name, s.start, misses[s], false[s]] for s in sorted(misses | false)],
    )
