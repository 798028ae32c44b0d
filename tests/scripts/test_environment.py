import os
import shutil
import subprocess
from pathlib import Path


def test_compiled_code_is_dropped_only_when_a_source_has_changed(tmp_path):
    source, cache = tmp_path / "vcd/methods/one/called.py", tmp_path / "vcd/methods/one/__pycache__"
    cache.mkdir(parents=True)
    source.touch()
    (tmp_path / "scripts").mkdir()
    script = shutil.copy(Path(__file__).parents[2] / "scripts/environment.sh", tmp_path / "scripts")

    def survivors():
        for name in ("caller.nbi", "caller.1.nbc"):
            (cache / name).touch()
        command = 'source "$1"; drop_stale_compiled_code'
        subprocess.run(["bash", "-euc", command, "bash", script], check=True)
        return len(list(cache.iterdir()))

    assert [survivors(), survivors()] == [0, 2]
    os.utime(source, (0, source.stat().st_mtime + 60))
    assert survivors() == 0
