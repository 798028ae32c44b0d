from vcd.storage.batches import HEADER, Description, StoredRow
from vcd.storage.readings import LatestReading
from vcd.storage.table import Place


def test_a_header_that_cannot_be_read_does_not_have_good_fingerprints_made_again():
    rows = [
        Description("a", 1.0, status="ok", part=0, seconds=5.0, cuts=[]),
        Description("a", 1.0, "run", "decoder", "failed", "why", HEADER),
    ]
    reading = LatestReading([StoredRow(row, "", Place("", 0, 0)) for row in rows])
    assert reading.is_sound_so_far and reading.outstanding("next", "decoder") == []
