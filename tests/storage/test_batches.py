import os
import pickle

import numpy as np
import pytest

from vcd.errors import FileGoneError
from vcd.methods.protocol import Fingerprint
from vcd.pipeline.mappers.searching import load_evidence
from vcd.storage import batches
from vcd.storage.folder import Folder
from vcd.storage.table import Place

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


def stored(folder, fingerprints):
    table = batches.batch_table(Folder(str(folder)), "b")
    rows = [batches.BatchRow(batches.Description(str(f.start), 0), None, f) for f in fingerprints]
    batches.write_batch(table, LAYOUT, [batches.BatchRow(batches.Description("failed", 0)), *rows])
    return table


def read(table, numbers):
    rows = (row for rows in table.select("key", "place").groups() for row in rows.to_pylist())
    where = {row["key"]: Place(**row["place"]) for row in rows}
    return batches.read_fingerprints(table, LAYOUT, [where[str(number)] for number in numbers])


def plain(fingerprint):
    arrays = {n: (a.dtype, a.shape, a.tobytes()) for n, a in fingerprint.arrays.items()}
    return fingerprint.start, fingerprint.end, arrays


@pytest.mark.parametrize("wanted", [2, 30])
def test_fingerprints_come_back_as_written(tmp_path, monkeypatch, wanted):
    monkeypatch.setattr("vcd.storage.table._GROUP_BYTES", 1500)
    rng = np.random.default_rng(0)
    written = [fingerprint(rng, number) for number in range(30)]
    stored(tmp_path, written[:20])
    chosen = rng.permutation(30)[:wanted]
    back = read(stored(tmp_path, written[15:]), chosen)
    assert list(map(plain, back)) == [plain(written[number]) for number in chosen]
    assert all(a.flags.aligned and a.flags.writeable for f in back for a in f.arrays.values())


def test_a_flipped_byte_changes_nothing_or_has_the_file_set_aside(tmp_path):
    rng = np.random.default_rng(1)
    written = [fingerprint(rng, number) for number in range(5)]
    table = stored(tmp_path, written)
    (file,) = (tmp_path / "b").iterdir()
    good, set_aside = file.read_bytes(), 0
    for at in rng.permutation(len(good))[:300]:
        file.write_bytes(good[:at] + bytes([good[at] ^ 0xFF]) + good[at + 1 :])
        try:
            assert list(map(plain, read(table, range(5)))) == list(map(plain, written))
        except FileGoneError:
            set_aside += 1
            assert not file.exists() and table.set_aside()
    assert set_aside > 30


def test_evidence_holds_only_data():
    anchors = np.ones(3, LAYOUT["point"])
    place, back = load_evidence(pickle.dumps((Place("a", 1, 2), anchors), 5))
    assert place == ("a", 1, 2) and (back == anchors).all()
    with pytest.raises(pickle.UnpicklingError):
        load_evidence(pickle.dumps(os.getpid))
