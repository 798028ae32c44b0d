"""Finding out, before Spark does, that there is no Java to run it on."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from vcd.errors import UsageError

OLDEST = 17
_ADVICE = f"Spark needs Java {OLDEST} or newer: install it, or point JAVA_HOME at it"


def find_java() -> str:
    """The program that Spark's own scripts will choose."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(Path(home, "bin", "java") if home else "java")
    if java is None:
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise UsageError(f"there is no Java {where}. {_ADVICE}")
    return str(java)


def check_version(java: str) -> None:
    answer = subprocess.run([java, "-version"], capture_output=True, text=True, check=False)
    version = re.search(r'version "(?:1\.)?(\d+)', answer.stderr)
    if version is None:
        raise UsageError(f"{java} does not run. {_ADVICE}")
    if int(version[1]) < OLDEST:
        raise UsageError(f"{java} is Java {version[1]}. {_ADVICE}")
