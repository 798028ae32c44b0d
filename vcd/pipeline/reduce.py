"""The reduce step. It has a module of its own, so that its tasks import no decoder."""

from vcd.match import Match
from vcd.results.merge import merge_matches
from vcd.spark.step import Trouble

#: One pair's occurrences, and what kept any of its candidates from being verified.
Merged = tuple[list[Match], Trouble | None]


def merge_pair(number: int, results: list[list[Match] | Trouble]) -> list[tuple[int, Merged]]:
    pieces = [match for result in results if isinstance(result, list) for match in result]
    trouble = next((result for result in results if isinstance(result, Trouble)), None)
    return [(number, (merge_matches(pieces), trouble))]
