import os
import subprocess
import sys

import pytest

from scripts.operations.archives import draw


def index(tmp_path, *options, **environment):
    video = draw(tmp_path / "video.mp4", (1, 2))
    command = [sys.executable, "-m", "vcd", "index", video, "--store", tmp_path / "store", *options]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_no_java_is_one_line(tmp_path):
    run = index(tmp_path, JAVA_HOME=str(tmp_path))
    (line,) = run.stderr.splitlines()
    assert run.returncode == 2 and "there is no Java in JAVA_HOME" in line


def test_an_old_java_is_one_line(tmp_path):
    java = tmp_path / "bin/java"
    java.parent.mkdir()
    java.write_text("#!/bin/sh\necho 'openjdk version \"1.8.0_292\"' >&2\nexit 1\n")
    java.chmod(0o755)
    run = index(tmp_path, JAVA_HOME=str(tmp_path))
    (line,) = run.stderr.splitlines()
    assert run.returncode == 2 and "is Java 8. Spark needs Java 17" in line


@pytest.mark.parametrize("memory", ["lots", "1m"])
def test_a_property_that_spark_refuses_is_one_line(tmp_path, memory):
    run = index(tmp_path, "--set", f"run.spark.driver.memory={memory}")
    (line,) = run.stderr.splitlines()
    assert run.returncode == 2 and "Spark could not start" in line and "heap" in line
