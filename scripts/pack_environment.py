"""Pack vcd and its libraries, exactly as this Python has them, for `spark-submit --archives`.

    python scripts/pack_environment.py environment.tar.gz

Executors need the same operating system, processor family and minor version of Python.
"""

import argparse
import io
import sys
import tarfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import vcd

_FROM_THE_CLUSTER = {"pyspark"}
_PYTHON = """#!/bin/sh
PYTHONPATH="$(cd "$(dirname "$0")/../lib" && pwd):$PYTHONPATH"
export PYTHONPATH
exec "${{VCD_PYTHON:-python{}.{}}}" -s "$@"
""".format(*sys.version_info)


def libraries() -> list[metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    waiting = [metadata.distribution("vcd")]
    while waiting:
        for wanted in map(Requirement, waiting.pop().requires or []):
            is_needed = wanted.marker is None or wanted.marker.evaluate({"extra": ""})
            if is_needed and wanted.name not in {*found, *_FROM_THE_CLUSTER}:
                found[wanted.name] = metadata.distribution(wanted.name)
                waiting.append(found[wanted.name])
    return list(found.values())


def pack(target: Path) -> Path:
    files = {
        str(file): Path(file.locate())
        for library in libraries()
        for file in library.files or []
        if ".." not in file.parts
    }
    with tarfile.open(target, "w:gz", compresslevel=1, dereference=True) as archive:
        archive.add(Path(vcd.__file__).parent, "lib/vcd")
        for name, path in files.items():
            if path.exists():  # compiled files are listed even where they were never written
                archive.add(path, f"lib/{name}")
        python = tarfile.TarInfo("bin/python")
        python.size, python.mode = len(_PYTHON), 0o755
        archive.addfile(python, io.BytesIO(_PYTHON.encode()))
    return target


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path, help="the .tar.gz to write")
    print(pack(parser.parse_args().target))
