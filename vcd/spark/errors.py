"""One line in place of Spark's stack traces."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException

from vcd import errors
from vcd.errors import UnavailableError, VcdError, one_line


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (Py4JJavaError, PySparkException) as error:
        trace = str(error)
        if ours := re.search(r"^vcd\.errors\.(\w+): (.*)", trace, re.MULTILINE):
            raise getattr(errors, ours[1])(ours[2]) from None
        if "No space left on device" in trace:
            raise UnavailableError("Spark's scratch disk is full") from None
        if "No module named 'vcd'" in trace:
            advice = "install it there, or ship it with --archives"
            raise VcdError(f"the executors' Python has no vcd: {advice}") from None
        causes = re.findall(r"^[\w.]*(?:Error|Exception): .*", trace, re.MULTILINE)
        raise VcdError(f"Spark failed: {one_line(causes[0] if causes else trace)}") from None
    except Py4JError, ConnectionError:
        raise VcdError("Spark's JVM ended unexpectedly; the next run goes on from here") from None
