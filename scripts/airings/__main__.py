"""Make a channel's recordings from any footage, scan them, and judge the airing log."""

import argparse
import random
from pathlib import Path

from scripts.airings.broadcast import Studio, record
from scripts.airings.judging import judge
from scripts.airings.plan import plan
from scripts.benchmark.footage import clips_in
from scripts.benchmark.geometric.usage import VCD, usage_of

parser = argparse.ArgumentParser("python -m scripts.airings", description=__doc__)
parser.add_argument("footage", type=Path, help="a folder of videos to cut the adverts from")
parser.add_argument("unrelated", type=Path, help="another, for the programme between them")
parser.add_argument("work", type=Path, help="where the recordings and the tables are kept")
parser.add_argument("--files", type=int, default=23, help="the day has 23 hours")
parser.add_argument("--minutes", type=int, default=60, help="of each file")
parser.add_argument("--airings", type=int, default=300)
parser.add_argument("--adverts", type=int, default=50)
parser.add_argument("--mpeg2", action="store_true", help="broadcast in 720x576 MPEG-2")
parser.add_argument("--seed", type=int, default=0)
given = parser.parse_args()
work = given.work.absolute()

day = plan(random.Random(given.seed), given.files, 60 * given.minutes, given.airings, given.adverts)
if not (work / "booked.csv").exists():
    clips = clips_in(given.footage), clips_in(given.unrelated)
    record(day, Studio(*clips, work, given.mpeg2, given.seed))
sources = work / "recordings", "--queries", work / "adverts", "--schedule", work / "booked.csv"
usage = usage_of(*VCD, "scan", *sources, "--out", work / "out", "--config", work / "vcd.toml")
judge(day, work / "out")
print(f"The scan took {usage.wall:.0f} s, and {usage.cpu:.0f} CPU s")
