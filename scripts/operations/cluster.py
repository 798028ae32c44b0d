"""Submit a scan to two standalone workers with a packed environment; it must equal a local one."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import vcd
from scripts.operations.archives import draw_copy, draw_queries
from scripts.operations.processes import agree, judge, scan_arguments, table
from scripts.operations.s3_server import BUCKET, S3Server
from scripts.pack_environment import pack
from scripts.standalone import HOST, SPARK_HOME, standalone
from vcd.storage.output import read_rows

_PROJECT = Path(__file__).parents[2]


def check(work: Path, method: str, s3: bool = True, packed: bool = True) -> bool:
    archive, queries = work / "archive", draw_queries(work / "queries")
    for number in range(6):
        draw_copy(archive / f"{number}.mp4", number)
    vcd.scan(archive, queries, work / "local", method=method)

    python = "./environment/bin/python" if packed else sys.executable
    properties = {
        "spark.driver.host": HOST,
        "spark.driver.bindAddress": HOST,
        "spark.ui.enabled": "false",
        "spark.executor.cores": "1",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
        "spark.pyspark.driver.python": sys.executable,
        "spark.pyspark.python": python,
    }
    if packed:
        properties["spark.archives"] = f"{pack(work / 'environment.tar.gz')}#environment"
    with ExitStack() as stack:
        secrets, locations = [], ["archive", "queries", "out"]  # relative to the driver alone
        if s3:
            server = stack.enter_context(S3Server(work / "s3"))
            stack.enter_context(patch.dict(os.environ, server.environment))
            uploads = server.upload(archive, "archive"), server.upload(queries, "queries")
            secrets, locations = [server.key, server.secret], [*uploads, f"s3://{BUCKET}/out"]
        command = [
            *(
                SPARK_HOME / "bin/spark-submit",
                "--master",
                stack.enter_context(standalone(work / "spark")),
            ),
            *("--properties-file", _PROJECT / "conf/spark-defaults.conf"),
            *(
                "--driver-java-options",
                f"-Dlog4j2.configurationFile={_PROJECT}/conf/log4j2.properties",
            ),
            *(f"--conf={key}={value}" for key, value in properties.items()),
            *(
                _PROJECT / "jobs/scan.py",
                *scan_arguments(locations[0], locations[1], locations[2], method),
            ),
        ]
        environment = os.environ | {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": HOST}
        job = subprocess.run(
            list(map(str, command)),
            cwd=work,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        print(job.stderr, job.stdout)
        if not judge(f"spark-submit ended with code {job.returncode}", job.returncode == 0):
            return False
        found = read_rows(locations[2] if s3 else str(work / "out"), "matches")

    logs = [path.read_text() for path in work.glob("spark/worker-*/work/*/*/stderr")]
    said = "".join([job.stdout, job.stderr, *logs, *map(Path.read_text, work.glob("spark/*/log"))])
    same = agree(found, table(work / "local", "matches"))
    results = [
        judge(f"{len(logs)} executors started", len(logs) == 2),
        judge(f"{len(found)} matches, as in a local run", same and len(found) >= 6),
    ]
    if secrets:
        results.append(judge("no credentials in any log", not any(s in said for s in secrets)))
    return all(results)
