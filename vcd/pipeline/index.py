"""`vcd index`: fingerprints into the store, and nothing else."""

from vcd.pipeline.rows import file_rows, require_usable, tally
from vcd.pipeline.run import begin
from vcd.progress import Progress
from vcd.settings import Settings
from vcd.summary import Summary


def run_index(archive: str, store: str, settings: Settings, progress: Progress) -> Summary:
    with begin({"archive": archive}, {"store": store}, settings, progress) as run:
        stock = run.fingerprint(run.open_shelf(), "archive")
        files = file_rows(stock, {})
        require_usable(stock, files)
        run.compact(stock)
        return Summary(
            None, run.folders["store"].location, seconds=run.elapsed, **tally(files, [stock])
        )
