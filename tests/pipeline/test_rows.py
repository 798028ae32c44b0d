from vcd.match import Match
from vcd.pipeline.fingerprinting import Content
from vcd.pipeline.rows import match_rows
from vcd.settings import Settings
from vcd.storage.batches import Place
from vcd.storage.catalog import Facts
from vcd.storage.listing import VideoFile


def test_identical_files_get_one_row_for_each_copy():
    facts = Facts(5.0, 64, 48, "h264", None, (), Place("batch", 0, 0))
    contents = {
        key: Content(key, [VideoFile(f"/{key}/{n}", 9, 0) for n in range(count)], facts, [])
        for key, count in (("a", 1000), ("b", 30))
    }

    def pairs(*keys):
        found = {keys: [Match(0, 5, 0, 5, 1.0)]}
        rows = match_rows(found, contents, contents, Settings(), once=True)
        return sorted((row["query"], row["video"]) for row in rows)

    assert pairs("a", "a") == sorted((f"/a/{n}", "/a/0") for n in range(1, 1000))
    both = pairs("a", "b")
    assert len(both) == 1029
    assert len({path for pair in both for path in pair}) == 1030
