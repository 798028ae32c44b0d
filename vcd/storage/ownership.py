"""Marking a folder as vcd's, with the version of its format, and refusing any other folder."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pyarrow import fs

from vcd.errors import UsageError
from vcd.storage.folder import Folder

Kind = Literal["store", "output"]

FORMAT = 2
MARKERS = {"store": "vcd-store.json", "output": "vcd-output.json"}


def check_ownership(folder: Folder, kind: Kind) -> None:
    """Pass a folder that is missing, empty or vcd's own in a format that it knows."""
    if folder.info().is_file:
        raise UsageError(f"the {kind} must be a folder, and {folder.location} is a file")
    check_format(folder, kind)
    if stranger := _stranger(folder, ""):
        raise UsageError(
            f"{folder.location} holds files that vcd did not write, such as {stranger}: "
            f"name a new or empty folder for the {kind}"
        )


def claim(folder: Folder, kind: Kind) -> None:
    """Mark a checked folder, and bring one of format 1 up to date."""
    if folder.is_local:
        Path(folder.root).mkdir(parents=True, exist_ok=True)
    marker = json.dumps({"format": FORMAT}).encode() + b"\n"
    if folder.read(MARKERS[kind]) != marker:
        folder.write(MARKERS[kind], marker)
    if kind == "store" and folder.info("paths.parquet").is_file:
        with suppress(FileNotFoundError):  # another run was quicker
            folder.move("paths.parquet", "paths/format-1.parquet")


def check_format(folder: Folder, kind: Kind) -> None:
    if (marker := folder.read(MARKERS[kind])) is None:
        return
    try:
        version = int(json.loads(marker)["format"])
    except ValueError, KeyError, TypeError:
        raise UsageError(f"{folder.location}/{MARKERS[kind]} is damaged") from None
    if version > FORMAT:
        raise UsageError(
            f"the {kind} at {folder.location} has format {version}, newer than format {FORMAT} "
            "that this vcd reads: upgrade vcd"
        )


def _stranger(folder: Folder, within: str) -> str | None:
    """A file that lies in no folder of vcd's. Hidden files are the system's, or our locks."""
    children = folder.children(within)
    if any(child.base_name in MARKERS.values() for child in children):
        return None
    for child in children:
        name = f"{within}/{child.base_name}".lstrip("/")
        if child.base_name.startswith(".") or child.base_name == "lost+found":
            continue
        if found := _stranger(folder, name) if child.type == fs.FileType.Directory else name:
            return found
    return None
