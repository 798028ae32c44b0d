"""spark-submit jobs/index.py ARCHIVE --store STORE"""

import sys

from vcd.cli import main

if __name__ == "__main__":
    main(["index", *sys.argv[1:]])
