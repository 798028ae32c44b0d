"""`vcd scan`: the stages between fingerprinting and publishing."""

from collections.abc import Callable

from vcd.pipeline.aggregate import aggregate
from vcd.pipeline.airings import stage_airings
from vcd.pipeline.fingerprint import Catalogs
from vcd.pipeline.publish import Staged, stage_matches
from vcd.pipeline.run import Run
from vcd.pipeline.search import search
from vcd.pipeline.verify import (
    keep_answers_of_grown,
    programmes,
    verify_search,
    videos_less_ignored,
)
from vcd.results.occurrences import Reporting
from vcd.storage.table import Table


def scan_stages(
    run: Run, catalogs: Catalogs, reporting: Reporting
) -> Callable[[Table], list[Staged]]:
    videos = {}
    for kind, catalog in catalogs.items():
        candidates = search(run, catalog)
        if candidates.files():
            if catalog.inventory.total("has_grown"):
                keep_answers_of_grown(run, catalog)
            verify_search(run, catalog, candidates, "query", programmes(run, catalog, "archive"))
        videos[kind] = videos_less_ignored(run, catalog, candidates, "query")
    occurrences = aggregate(run, catalogs, videos, reporting)
    return lambda files: [
        *stage_matches(run, files, occurrences),
        stage_airings(run, catalogs, files, occurrences, reporting.schedule),
    ]
