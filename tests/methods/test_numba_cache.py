import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest

from vcd.methods.numba_cache import ensure_numba_cache


@pytest.mark.parametrize("squatted", [False, True])
def test_without_a_writable_home_the_cache_is_a_private_folder(tmp_path, monkeypatch, squatted):
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions would not stop root
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    usual = tmp_path / f"vcd-numba-{os.getuid()}"
    if squatted:
        usual.mkdir()
        usual.chmod(0o777)
    with patch.dict(os.environ, clear=True):
        ensure_numba_cache()
        cache = Path(os.environ["NUMBA_CACHE_DIR"])
    assert (cache != usual, cache.stat().st_mode & 0o777) == (squatted, 0o700)
