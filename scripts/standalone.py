"""Run a standalone Spark master and its workers on loopback, from the pyspark package.

    python scripts/standalone.py [--workers 2] [--cores 1]

The workers get folders of their own and a bare environment, as on other machines.
"""

import argparse
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import pyspark

SPARK_HOME = Path(pyspark.__file__).parent
HOST = "127.0.0.1"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def wait_until(is_ready: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if is_ready():
                return
        time.sleep(0.2)
    raise TimeoutError(f"waited {seconds} s for {what}")


@contextmanager
def running(
    command: list[Any], folder: Path, environment: dict[str, str]
) -> Iterator[subprocess.Popen]:
    """A server that logs into its folder, and is ended with all that it started."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "log").open("a") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def standalone(folder: Path, workers: int = 2, cores: int = 1) -> Iterator[str]:
    """Yields the master's URL once every worker has joined."""
    port, *pages = free_ports(2 + workers)
    url = f"spark://{HOST}:{port}"
    environment = {name: os.environ[name] for name in ("JAVA_HOME",) if name in os.environ} | {
        "PATH": os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.environ["PATH"]]),
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
        "-Dspark.master.rest.enabled=false",
    }

    def start(kind: str, name: str, page: int, *arguments: object) -> None:
        program = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{kind.lower()}.{kind}"]
        command = [*program, "--host", HOST, "--webui-port", page, *arguments]
        own = {"SPARK_LOCAL_DIRS": str(folder / name)}
        stack.enter_context(running(command, folder / name, environment | own))

    def joined() -> int:
        with build_opener(ProxyHandler({})).open(f"http://{HOST}:{pages[0]}/json/") as page:
            return json.load(page)["aliveworkers"]

    with ExitStack() as stack:
        start("Master", "master", pages[0], "--port", port)
        wait_until(lambda: joined() == 0, f"the master; see {folder}/master/log")
        for name, page in ((f"worker-{n}", page) for n, page in enumerate(pages[1:], 1)):
            size = "--cores", cores, "--memory", "2g"
            start("Worker", name, page, *size, "--work-dir", folder / name / "work", url)
        wait_until(lambda: joined() == workers, f"the workers; see the logs in {folder}")
        yield url


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--cores", type=int, default=1, help="for each worker")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="vcd-cluster-") as scratch,
        standalone(Path(scratch), options.workers, options.cores) as master,
    ):
        print(f"{master} is up, with its logs in {scratch}. Ctrl-C stops it.", flush=True)
        signal.pause()
