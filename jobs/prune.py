"""spark-submit jobs/prune.py STORE"""

import sys

from vcd.cli import main

if __name__ == "__main__":
    main(["prune", *sys.argv[1:]])
