"""`vcd scan`: fingerprint, search and verify what is new, then publish the whole answer."""

from vcd.pipeline.concluding import conclude
from vcd.pipeline.ignored import Ignored
from vcd.pipeline.request import Request, archive_stock, reporting_run
from vcd.pipeline.rows import match_rows
from vcd.pipeline.sought import Sought
from vcd.progress import Progress
from vcd.settings import Settings
from vcd.summary import Summary


def run_scan(request: Request, settings: Settings, progress: Progress) -> Summary:
    with reporting_run(request, settings, progress) as (run, record):
        shelf = run.open_shelf()
        queries, ignored = Sought(run, shelf, "query"), Ignored(run, shelf)
        stock, videos = archive_stock(run, shelf, queries.ledger)
        found = queries.search(videos)
        ignored.search({video: videos[video] for _, video in found})
        matches = match_rows(ignored.cut_from(found), queries.contents, videos, settings)
        summary = conclude(run, request, matches, stock, [], [queries, *ignored.sought])
        record |= vars(summary)
    return summary
