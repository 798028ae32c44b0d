import numpy as np
import pytest

from vcd.methods.protocol import Fingerprint
from vcd.storage import batches
from vcd.storage.folder import Folder

LAYOUT = {
    "time": np.dtype("<f8"),
    "picture": np.dtype(("u1", (3, 5))),
    "point": np.dtype([("word", "<u2"), ("bits", "<u8")]),
    "never": np.dtype("<i4"),
}


def fingerprint(rng, number):
    counts = {name: 0 if name == "never" else rng.integers(4) for name in LAYOUT}
    arrays = {n: np.frombuffer(rng.bytes(counts[n] * t.itemsize), t) for n, t in LAYOUT.items()}
    return Fingerprint(number, number + 1, arrays)


def places(folder):
    names = [f"b/{info.base_name}" for info in folder.children("b")]
    return {row["key"]: at for name in names for at, row in batches.describe_batch(folder, name)}


@pytest.mark.parametrize("wanted", [2, 30])
def test_fingerprints_come_back_as_written_also_after_merging(tmp_path, monkeypatch, wanted):
    monkeypatch.setattr(batches, "_GROUP_BYTES", 600)
    rng, folder = np.random.default_rng(0), Folder(str(tmp_path))
    written = [fingerprint(rng, number) for number in range(30)]
    rows = [{"key": str(f.start)} | batches.fingerprint_columns(f, LAYOUT) for f in written]
    for some in (rows[:20], [{"key": "failed"}, *rows[15:]], [{"key": "failed"}]):
        batches.write_batch(folder, "b", some)
    for _ in range(2):
        chosen, where = rng.permutation(30)[:wanted], places(folder)
        read = batches.read_fingerprints(folder, [where[str(n)] for n in chosen], LAYOUT)
        for number, ours in zip(chosen, read, strict=True):
            assert (ours.start, ours.end) == (number, number + 1)
            for name, array in written[number].arrays.items():
                back = ours.arrays[name]
                assert (back.dtype, back.shape, back.tobytes()) == (
                    array.dtype,
                    array.shape,
                    array.tobytes(),
                )
                assert back.flags.aligned and back.flags.writeable
        batches.merge_batches(folder, "b", [f"b/{i.base_name}" for i in folder.children("b")])
    (merged,) = folder.children("b")
    assert folder.parquet(f"b/{merged.base_name}").metadata.num_rows == 31
