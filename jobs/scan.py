"""spark-submit jobs/scan.py ARCHIVE --queries QUERIES --out OUT"""

import sys

from vcd.cli import main

if __name__ == "__main__":
    main(["scan", *sys.argv[1:]])
