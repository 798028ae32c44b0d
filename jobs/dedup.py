"""spark-submit jobs/dedup.py ARCHIVE --out OUT"""

import sys

from vcd.cli import main

if __name__ == "__main__":
    main(["dedup", *sys.argv[1:]])
