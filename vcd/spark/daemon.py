"""Spark's daemon of Python workers, started from the installed pyspark.

Spark puts a zip of its sources first on the path, which every worker would compile anew.
"""

import sys

if __name__ == "__main__":
    sys.path[:] = [path for path in sys.path if "/python/lib/" not in path and path[-4:] != ".jar"]

    from pyspark.daemon import manager

    manager()
