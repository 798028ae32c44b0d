"""The caller's Spark, spark-submit's, or else a small and quiet local one."""

import atexit
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from vcd.errors import UsageError, VcdError, one_line
from vcd.settings.run import RunSettings
from vcd.spark.java import check_version, find_java

_TASK_ATTEMPTS = 3

# Most runs are short, so the JVM is tuned to start fast and stay small.
_JAVA_OPTIONS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xms512m",
    "-XX:MetaspaceSize=256m",
    "-XX:ReservedCodeCacheSize=128m",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Dlog4j2.disableJmx=true",
    f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}",
]
_OWN = {
    "spark.app.name": "vcd",
    "spark.driver.extraJavaOptions": " ".join(_JAVA_OPTIONS),
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.ui.retainedJobs": "10",
    "spark.ui.retainedStages": "10",
    "spark.sql.maxPlanStringLength": "1k",
    "spark.executor.metrics.fileSystemSchemes": "",
    "spark.metrics.staticSources.enabled": "false",
    "spark.metrics.executorMetricsSource.enabled": "false",
    # A laptop that sleeps, or a machine under load, must not lose its one executor.
    "spark.network.timeout": "7d",
}
# A run is many small queries, so what each one costs at least is what counts.
_ANY_MASTER = {
    "spark.sql.ui.retainedExecutions": "10",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.shuffle.sort.bypassMergeThreshold": "0",
}
_ONE_MACHINE = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.broadcast.compress": "false",
    "spark.python.unix.domain.socket.enabled": "true",
    "spark.python.unix.domain.socket.dir": "/tmp",  # the path of a socket must be short
    "spark.python.daemon.module": "vcd.spark.daemon",
}
# Spark cannot know the size of what Python reads, takes it for tiny, and would broadcast it.
_SQL = {"spark.sql.autoBroadcastJoinThreshold": "-1"}


@contextmanager
def spark_session(settings: RunSettings) -> Iterator[SparkSession]:
    """A session that this starts it also stops; the caller's is left as it was."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        try:
            session = SparkSession.active()
        except PySparkException:
            session = stack.enter_context(_new_session(settings))
        for name, value in _SQL.items():
            stack.callback(_set_quietly, session, name, session.conf.get(name))
            session.conf.set(name, value)
        if (context := context_of(session)) and str(context.master).startswith("local"):
            # Spark would take the first python3 on the PATH, which need not have vcd.
            stack.callback(setattr, context, "pythonExec", context.pythonExec)
            context.pythonExec = sys.executable
        yield session


def context_of(session: SparkSession) -> SparkContext | None:
    """Spark Connect has none."""
    try:
        return session.sparkContext
    except PySparkException:
        return None


def _set_quietly(session: SparkSession, name: str, value: Any) -> None:
    with suppress(Py4JError, OSError):  # the JVM may be what failed
        session.conf.set(name, value)


@contextmanager
def _new_session(settings: RunSettings) -> Iterator[SparkSession]:
    properties = {
        f"spark.{key.removeprefix('spark.')}": str(value) for key, value in settings.spark.items()
    }
    cores = settings.cores or _cores()
    with _py4j_silenced():
        if "PYSPARK_GATEWAY_PORT" in os.environ:  # under spark-submit
            gateway = launch_gateway()
            submitted = gateway.jvm.System.getProperty
            is_local = submitted("spark.master", "").startswith("local")
            ours = {"spark.log.level": "WARN"} | _ANY_MASTER | (_local(cores) if is_local else {})
            properties = {k: submitted(k, value) for k, value in ours.items()} | properties
        else:
            master = {"spark.master": f"local[{cores},{_TASK_ATTEMPTS}]"}
            properties = _OWN | master | _ANY_MASTER | _local(cores) | properties
            gateway = _java({k: v for k, v in properties.items() if _is_for_java(k)})
        with _started(SparkConf().setAll(list(properties.items())), gateway) as session:
            yield session


def _local(cores: int) -> dict[str, str]:
    return _ONE_MACHINE | {
        "spark.sql.shuffle.partitions": str(8 * cores),
        "spark.python.factory.idleWorkerMaxPoolSize": str(cores),  # each keeps a child process
        # Workers must find vcd where this process did, installed or not.
        "spark.executorEnv.PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "spark.executorEnv.PYTHONSAFEPATH": "1",
    }


def _is_for_java(name: str) -> bool:
    """Whether it is needed at launch. Any other would linger, and reach the caller's sessions."""
    return name.startswith(("spark.driver.memory", "spark.driver.extra", "spark.jars"))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _started(conf: SparkConf, gateway: Any) -> Iterator[SparkSession]:
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        SparkContext(conf=conf, gateway=gateway)
    except (Py4JError, PySparkException) as error:
        cause = getattr(error, "java_exception", error)
        raise VcdError(f"Spark could not start: {one_line(cause)}") from None
    except ValueError:  # the caller has a SparkContext, though no session
        yield SparkSession.builder.getOrCreate()
        return
    session = SparkSession.builder.getOrCreate()
    try:
        yield session
    finally:
        # Spark's handler of Ctrl-C would outlive its context.
        if threading.current_thread() is threading.main_thread() and on_interrupt is not None:
            signal.signal(signal.SIGINT, on_interrupt)
        with suppress(Py4JError, OSError):  # the JVM may be what failed
            session.stop()


_gateways: list[Any] = []  # PySpark keeps to the first JVM for as long as the process lives


def _java(properties: Mapping[str, str]) -> Any:
    if _gateways:
        return _gateways[0]
    java, conf = find_java(), SparkConf().setAll(list(properties.items()))
    environment = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LAUNCHER_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            # On a thread, as a launch that Ctrl-C cuts short leaves its JVM running for ever.
            with _variables(environment), ThreadPoolExecutor(1) as thread:
                launch = thread.submit(launch_gateway, conf, {"stdout": log, "stderr": log})
                _gateways.append(launch.result())
        except PySparkException:
            check_version(java)
            log.seek(0)
            said = [line for line in log if not line.startswith(("\t", "WARNING", "OpenJDK"))]
            raise UsageError(f"Spark could not start: {one_line(' '.join(said[:3]))}") from None
    atexit.register(_end_java, _gateways[0].proc)
    return _gateways[0]


def _end_java(process: subprocess.Popen) -> None:
    """So that no process of a command outlives it."""
    assert process.stdin
    process.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(10)


@contextmanager
def _variables(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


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
