"""The reduce step. It has a module of its own, so that its tasks import no decoder."""

from vcd.match import Match
from vcd.merge import merge_matches
from vcd.spark.step import Trouble


def merge_pair(results: list[list[Match] | Trouble]) -> tuple[list[Match], Trouble | None]:
    """One pair's occurrences, and what kept any of its candidates from being verified."""
    pieces = [match for result in results if isinstance(result, list) for match in result]
    return merge_matches(pieces), next((r for r in results if isinstance(r, Trouble)), None)
