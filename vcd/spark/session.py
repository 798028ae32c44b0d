"""The caller's Spark, spark-submit's, or else a small and quiet local one."""

import logging
import os
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from unittest.mock import patch

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway

from vcd.errors import UsageError, VcdError, one_line
from vcd.settings.run import RunSettings
from vcd.spark.java import check_version, find_java

_TASK_ATTEMPTS = 3

# The JVM only hands out tasks, so it is tuned to start fast and stay small.
_JAVA_OPTIONS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xms128m",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Dlog4j2.disableJmx=true",
    f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}",
]
_LOCAL = {
    "spark.app.name": "vcd",
    "spark.driver.extraJavaOptions": " ".join(_JAVA_OPTIONS),
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.maxResultSize": "0",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.ui.retainedJobs": "10",
    "spark.ui.retainedStages": "10",
    "spark.python.daemon.module": "vcd.spark.daemon",
    "spark.executor.metrics.fileSystemSchemes": "",
    "spark.metrics.staticSources.enabled": "false",
    "spark.metrics.executorMetricsSource.enabled": "false",
    # A laptop that sleeps, or a machine under load, must not lose its one executor.
    "spark.network.timeout": "7d",
}


@contextmanager
def spark_context(settings: RunSettings) -> Iterator[SparkContext]:
    """Whatever this starts it also stops; what was running before is left running."""
    properties = {
        f"spark.{key.removeprefix('spark.')}": str(value) for key, value in settings.spark.items()
    }
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        context = SparkContext._active_spark_context
        if context is None:
            submitted = "PYSPARK_GATEWAY_PORT" in os.environ
            if submitted:
                SparkContext._ensure_initialized()
                conf = SparkConf().setAll(list(properties.items()))
                conf.setIfMissing("spark.app.name", "vcd").setIfMissing("spark.log.level", "WARN")
            else:
                master = f"local[{settings.cores or _cores()},{_TASK_ATTEMPTS}]"
                properties = _LOCAL | {"spark.master": master} | properties
                conf = SparkConf().setAll(list(properties.items()))
                if SparkContext._gateway is None:
                    stack.enter_context(_own_java(conf))
            context = stack.enter_context(_started(conf))
        if str(context.master).startswith("local"):
            # Spark would take the first python3 on the PATH, which need not have vcd.
            stack.enter_context(patch.object(context, "pythonExec", sys.executable))
        yield context


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _started(conf: SparkConf) -> Iterator[SparkContext]:
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        context = SparkContext(conf=conf)
    except (Py4JError, PySparkException) as error:
        cause = getattr(error, "java_exception", error)
        raise VcdError(f"Spark could not start: {one_line(cause)}") from None
    try:
        yield context
    finally:
        # Spark's handler of Ctrl-C would outlive its context.
        if threading.current_thread() is threading.main_thread() and on_interrupt is not None:
            signal.signal(signal.SIGINT, on_interrupt)
        with suppress(Py4JError, OSError):  # the JVM may be what failed
            context.stop()
        SparkContext._active_spark_context = None


@contextmanager
def _own_java(conf: SparkConf) -> Iterator[None]:
    """A JVM that ends with the run, so that its tuning reaches no later session."""
    java = find_java()
    with tempfile.TemporaryFile("w+", errors="replace") as log, _py4j_silenced():
        gateway = _launch(conf, java, log)
        SparkContext._gateway, SparkContext._jvm = gateway, gateway.jvm
        try:
            yield
        finally:
            SparkContext._gateway = SparkContext._jvm = None
            gateway.close()
            gateway.proc.stdin.close()
            gateway.proc.wait()


def _launch(conf: SparkConf, java: str, log: IO[str]) -> Any:
    environment = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LAUNCHER_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "PYSPARK_PYTHON": sys.executable,
        # Workers must find vcd where this process did, installed or not.
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONSAFEPATH": "1",
    }
    try:
        # On a thread, as a launch that Ctrl-C cuts short leaves its JVM running for ever.
        with patch.dict(os.environ, environment), ThreadPoolExecutor(1) as thread:
            return thread.submit(launch_gateway, conf, {"stdout": log, "stderr": log}).result()
    except PySparkException:
        check_version(java)
        log.seek(0)
        said = [line for line in log if not line.startswith(("\t", "WARNING", "OpenJDK"))]
        raise UsageError(f"Spark could not start: {one_line(' '.join(said[:3]))}") from None


@contextmanager
def _py4j_silenced() -> Iterator[None]:
    """py4j logs a traceback to the root logger whenever a call is interrupted."""

    def is_not_py4j(record: logging.LogRecord) -> bool:
        return Path(record.pathname).parent.name != "py4j"

    logging.getLogger().addFilter(is_not_py4j)
    try:
        yield
    finally:
        logging.getLogger().removeFilter(is_not_py4j)
