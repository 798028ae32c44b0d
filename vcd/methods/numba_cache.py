"""A place for compiled code when neither the package's folder nor the home folder is writable."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path


def ensure_numba_cache() -> None:
    """Numba refuses to import code that it cannot cache, as on many executors."""
    usual = Path(__file__).parent, Path(os.environ.get("HOME", "/"))
    if "NUMBA_CACHE_DIR" in os.environ or any(os.access(folder, os.W_OK) for folder in usual):
        return
    folder = Path(tempfile.gettempdir(), f"vcd-numba-{os.getuid()}")
    with suppress(FileExistsError):
        folder.mkdir(0o700)
    # The cache is code, so a folder that someone else could have filled will not do.
    status = folder.lstat()
    is_private = status.st_uid == os.getuid() and status.st_mode == stat.S_IFDIR | 0o700
    os.environ["NUMBA_CACHE_DIR"] = str(folder) if is_private else tempfile.mkdtemp("vcd-numba")
