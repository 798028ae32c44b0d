"""Both kinds of evidence through a scan."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import vcd
from tests.guide.footage import write
from tests.methods.sound.recordings import OFFER, PRICES, music, part, save, silence, speech
from tests.pipeline import barcode
from vcd.media.identity import content_id, full_id
from vcd.storage.folder import Folder
from vcd.storage.listing import walk
from vcd.storage.ownership import claim
from vcd.storage.store import KnownPath, known_paths

SOFA, BANK, JINGLE, SONG = (1, 0, 8), (3, 0, 6), music(7, 3), music(8, 20)


def table(out, name):
    return pq.read_table(out / name).to_pylist()


@pytest.fixture(scope="module")
def site(tmp_path_factory, spark):
    folder = tmp_path_factory.mktemp("site")
    queries, archive = folder / "queries", folder / "archive"
    offer = speech(folder, OFFER, 5)
    cheap, dear = (np.append(offer, speech(folder, p, 3)) + music(1, 8) / 2 for p in PRICES)
    save(queries / "cheap.mp4", cheap, film=[SOFA])
    save(queries / "dear.mp4", dear, film=[SOFA])
    save(queries / "bank.mp4", music(4, 3), JINGLE, film=[BANK])
    save(queries / "song.mp3", part(SONG, 5, 12))
    save(
        queries / "black.mp4",
        part(SONG, 14, 19),
        options="-vf lut=0:128:128 -c:v h264",
        film=[(1, 0, 5)],
    )
    film = [(2, 0, 2), SOFA, (4, 0, 6), BANK]
    save(archive / "tv.mp4", music(2, 2), dear, music(5, 3), JINGLE, silence(6), film=film)
    save(archive / "radio.flac", SONG, cheap)
    write(archive / "mute.mp4", (5, 0, 3))
    (archive / "empty.mp3").write_bytes(b"not sound at all")
    # As 0.3.0 knew a file of sound: by a sample of its bytes.
    claim(store := Folder(str(folder / "out/store")), "store")
    claim(Folder(str(folder / "out")), "output")
    radio = archive / "radio.flac"
    facts = str(radio), radio.stat().st_size, next(walk(str(radio))).modified, content_id(radio)
    known_paths(store).append_rows([KnownPath(*facts, run="2026")])
    vcd.scan(archive, queries, folder / "out", evidence="picture")
    before = (
        table(folder / "out", "matches"),
        set((folder / "out/store").glob("geometric*/**/*.parquet")),
    )
    vcd.scan(archive, queries, folder / "out")
    return folder / "out", *before


def test_the_rows_and_which_are_best(site):
    rows = {
        (Path(row["query"]).stem, Path(row["video"]).stem, round(row["video_start"])): tuple(
            row[name] for name in ("evidence", "sound", "best")
        )
        for row in table(site[0], "matches")
    }
    assert rows == {
        ("dear", "tv", 2): ("both", "same", True),
        ("cheap", "tv", 2): ("both", "different", False),
        ("bank", "tv", 13): ("sound", "same", False),  # another advert's jingle
        ("bank", "tv", 16): ("picture", "silent", True),
        ("song", "radio", 5): ("sound", "same", True),
        ("black", "radio", 14): ("sound", "same", True),
        ("cheap", "radio", 20): ("sound", "same", True),
        ("dear", "radio", 20): ("sound", "different", False),
    }


def test_a_store_gains_its_sound_and_keeps_its_pictures(site):
    out, earlier, batches = site
    assert set((out / "store").glob("geometric*/**/*.parquet")) == batches
    assert [(row["evidence"], row["sound"]) for row in earlier] == [("picture", None)] * 3
    seen = {row["first_seen"] for row in table(out, "matches") if row["evidence"] != "sound"}
    assert seen == {earlier[0]["first_seen"]}


def test_files_of_sound_have_their_own_status(site):
    files = {Path(row["path"]).name: row for row in table(site[0], "files")}
    assert {name for name, row in files.items() if row["status"] != "ok"} == {"empty.mp3"}
    assert files["empty.mp3"]["status"] == "failed"
    radio = files["radio.flac"]
    assert (radio["seconds"], radio["width"], radio["codec"]) == (28, None, "flac")
    assert radio["sound_tracks"] == ["flac, 1 channel"]
    assert radio["content_id"] == full_id(radio["path"]) != content_id(radio["path"])


def test_a_crash_in_the_sound_never_costs_the_picture(tmp_path, spark, use_method):
    use_method(barcode.Barcode, barcode.CrashingSound)
    query = barcode.write(tmp_path / "query.mp4", (1, 0, 4))
    video = save(tmp_path / "video.mp4", music(1, 4), options=f"-i {query} -c:v copy")
    assert vcd.scan(video, query, tmp_path / "out").matches == 1
    (row,) = [row for row in table(tmp_path / "out", "files") if row["role"] == "archive"]
    assert (row["status"], row["reason"][:30]) == ("ok", "its sound: the decoder crashed")
