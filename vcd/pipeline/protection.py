"""The files that `--keep` names, and which of identical files to keep."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from vcd.errors import UsageError
from vcd.pipeline.fingerprinting import Content
from vcd.storage.listing import VideoFile, list_files
from vcd.storage.locations import lies_in, local_path, located, real


def files_to_keep(folders: list[str], archive: str) -> Callable[[str], bool]:
    """Tells the files in these folders under any name, so also those that a link there needs."""
    root, files = real(located(archive, "archive")), set[str]()
    for folder in (located(folder, "folder to keep") for folder in folders):
        try:
            listing = list_files(folder)
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"cannot find the folder to keep: {folder} does not exist") from None
        if listing.unlisted:
            raise OSError("cannot list {}, which is to be kept: {}".format(*listing.unlisted[0]))
        paths = [*(file.path for file in listing.files), *(path for path, _ in listing.skipped)]
        files.update(map(real, paths))
        is_within = lies_in(folder, located(archive, "archive")) or lies_in(real(folder), root)
        if not (is_within or any(lies_in(real(path), root) for path in paths)):
            raise UsageError(f"the folder to keep, {folder}, is no part of the archive")
    return lambda path: bool(files) and real(path) in files


def in_keeping_order(
    content: Content, is_to_keep: Callable[[str], bool], unreadable: Collection[str]
) -> Content:
    """One name for each file, and no link if it has another: a link kept in its stead would die."""

    def precedence(file: VideoFile) -> tuple:
        path = file.path
        return path in unreadable, not is_to_keep(path), _is_link(path), file.modified

    names: dict[str, VideoFile] = {}
    for file in sorted(content.files, key=precedence):
        names.setdefault(real(file.path), file)
    return replace(content, files=list(names.values()))


def _is_link(path: str) -> bool:
    local = local_path(path)
    return local is not None and Path(local).is_symlink()
