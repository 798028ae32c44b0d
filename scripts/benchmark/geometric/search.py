"""Searching many stored hours on one core, up to but not including verification."""

import io
from collections.abc import Sequence
from functools import partial
from itertools import count, cycle, islice
from statistics import median

import numpy as np

from scripts.benchmark.cache import cached, digest
from scripts.benchmark.footage import Bench, Clip, Stretch, choose_stretches
from scripts.benchmark.geometric.files import scratch
from scripts.benchmark.geometric.usage import cpu_seconds
from scripts.benchmark.output import print_table
from scripts.benchmark.runner import Runner
from vcd.errors import UsageError
from vcd.media.identity import content_id
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint, Method
from vcd.pipeline.matching import QueryIndex
from vcd.settings import Settings
from vcd.storage.batches import BatchRow, Description
from vcd.storage.folder import Folder
from vcd.storage.store import FingerprintStore
from vcd.storage.table import Place

_QUERIES, _QUERY_SECONDS, _TIMED_ALONE = 100, 30, 7
_BATCH_SECONDS = 3600


def unrelated(bench: Bench) -> list[Clip]:
    if not bench.unrelated:
        raise UsageError("this experiment needs --unrelated")
    return bench.unrelated


def search(bench: Bench) -> None:
    runner = Runner(Settings(), unrelated(bench), bench.work)
    queries = _queries(bench, runner)
    with scratch(bench.work) as folder:
        store = stocked(Folder(str(folder)), runner.method, runner.videos, bench.hours)
        size = sum(path.stat().st_size for path in folder.rglob("*.parquet"))
        places: list[Place] = []
        listing = cpu_seconds(lambda: places.extend(places_in(store)))

        def run(block: list[Fingerprint]) -> None:
            index = QueryIndex(store.method, enumerate(block))
            list(index.search(enumerate(store.read("archive", places))))

        run(queries[:1])  # loads the compiled code
        alone = [[query] for query in queries[:: max(1, len(queries) // _TIMED_ALONE)]]
        rows = []
        for blocks in (alone, [queries] * 3):
            spent = [cpu_seconds(run, block) for block in blocks]
            rows.append([len(blocks[0]), len(spent), min(spent), median(spent), max(spent)])
    print_table(
        f"CPU seconds to index {_QUERY_SECONDS} s queries, read {bench.hours:g} hours and search",
        ["Queries", "Runs", "Fastest", "Median", "Slowest"],
        rows,
    )
    print(
        f"\nThe store repeats the fingerprints of {len(runner.archive)} videos under "
        f"{len(places)} names, in {size / 1e6 / bench.hours:.2f} MB an hour without probes. "
        f"Listing its rows, once for a scan, takes another {listing:.2f} s."
    )


def _queries(bench: Bench, runner: Runner) -> list[Fingerprint]:
    """Stretches of the footage. They overlap only once it has run out."""

    def fingerprint(stretch: Stretch) -> Fingerprint:
        with Video(stretch.path) as video:
            return runner.method.fingerprint(video, stretch.start, stretch.end, "query")

    wanted = bench.stretches or _QUERIES
    draws = (choose_stretches(bench.footage, wanted, _QUERY_SECONDS, s) for s in count(bench.seed))
    return [
        cached(
            runner.folder / f"stretch-{digest(content_id(str(one.path)), one[1:])}.pickle",
            partial(fingerprint, one),
        )
        for one in islice((one for draw in draws for one in draw), wanted)
    ]


def stocked(
    folder: Folder, method: Method, videos: Sequence[Fingerprint], hours: float
) -> FingerprintStore:
    codebook = io.BytesIO()
    np.savez(codebook, allow_pickle=False, **method.codebook)
    store = FingerprintStore(folder, "store", type(method), method.settings, codebook.getvalue())
    supply = enumerate(cycle(videos))
    stored = 0.0
    while stored < 3600 * hours:
        rows: list[BatchRow] = []
        full = min(stored + _BATCH_SECONDS, 3600 * hours)
        # Repeats within a file would compress away.
        while stored < full and len(rows) < len(videos):
            number, video = next(supply)
            rows.append(BatchRow(Description(digest(number), 0.0, part=0), None, video))
            stored += video.end - video.start
        store.write("archive", rows)
    return store


def places_in(store: FingerprintStore) -> list[Place]:
    groups = store.table("archive").select("place").groups()
    return [Place(**place) for rows in groups for place in rows["place"].to_pylist()]
