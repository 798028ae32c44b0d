"""Cut an archive with known duplicates from any footage, and measure `vcd dedup` on it."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from scripts.benchmark.footage import clips_in
from scripts.dedup import cost, growth, recall, versions
from scripts.dedup.duplicates import make_duplicates
from vcd.errors import VcdError

parser = argparse.ArgumentParser("python -m scripts.dedup", description=__doc__)
parser.add_argument("what", choices=["recall", "versions", "cost", "growth"])
parser.add_argument("footage", type=Path, help="a folder of videos; subfolders are not read")
parser.add_argument("work", type=Path, help="where the archive and the tables are kept")
parser.add_argument("--unrelated", type=Path, help="more real hours, for growth")
parser.add_argument("--count", type=int, default=100, help="of duplicates, at most")
parser.add_argument("--seconds", type=float, default=20, help="the length of each")
parser.add_argument("--seed", type=int, default=0)
given = parser.parse_args()
top = given.work.absolute()
work = top / f"{given.count}-of-{given.seconds:g}s-seed-{given.seed}"
duplicates = partial(
    make_duplicates, given.footage, work / "archive", given.count, given.seconds, given.seed
)
try:
    if given.what == "recall":
        recall.measure(duplicates(), work / "archive", work / "out", given.seconds)
    elif given.what == "versions":
        versions.measure(given.footage, top / f"versions-seed-{given.seed}", given.seed)
    elif given.what == "cost":
        cost.measure([clip.path for clip in clips_in(given.footage)], top / "cost")
    else:
        made = duplicates()
        with tempfile.TemporaryDirectory(dir=work) as store:
            folders = [work / "archive", *filter(None, [given.unrelated])]
            growth.measure(made, folders, Path(store))
except (VcdError, OSError) as error:
    parser.exit(2, f"{error}\n")
