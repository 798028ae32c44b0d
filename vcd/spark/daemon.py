"""Spark's daemon of Python workers, started from the installed pyspark.

Spark puts a zip of its sources first on the path, which every worker would compile anew.
"""

import sys


def archives_last(paths: list[str]) -> list[str]:
    return sorted(paths, key=lambda path: path.endswith((".zip", ".jar")))


if __name__ == "__main__":
    sys.path[:] = archives_last(sys.path)

    from pyspark.daemon import manager

    manager()
